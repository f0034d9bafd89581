"""The benchmark's shapes get their verdicts, at a size that takes many rounds of each."""

import subprocess
import unittest

from harness import BUILD, FAIL, PASS, Case


class Shapes(Case):
    def test_each_passes_and_fails_with_its_fault(self):
        program = BUILD / "device_shapes"
        for kind, name in map(str.split, subprocess.check_output([program], text=True).splitlines()):
            for variant, verdict in (("clean", PASS), ("fault", FAIL)):
                with self.subTest(shape=name, variant=variant):
                    run = self.scratch / f"{name}_{variant}"
                    subprocess.run([program, name, "2000" if kind == "job" else "30000", variant, run, "6"], check=True)
                    result = self.check(run)
                    self.assertEqual(result.returncode, verdict, result.stdout)
                    self.assertNotIn("too costly", result.stdout)


if __name__ == "__main__":
    unittest.main()
