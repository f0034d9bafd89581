"""The hard shapes, at a size that takes every path of the search: each verdict, and the same report for any --jobs."""

import subprocess
import unittest

from harness import BUILD, FAIL, PASS, Case

TASKS = 90000


class Shapes(Case):
    def test_verdicts_and_reports(self):
        shapes = subprocess.check_output([BUILD / "hard_shapes"], text=True).split()
        self.assertGreater(len(shapes), 10)
        for shape in shapes:
            for variant, verdict in (("clean", PASS), ("fault", FAIL)):
                with self.subTest(shape=shape, variant=variant):
                    run = self.fresh()
                    subprocess.run([BUILD / "hard_shapes", shape, str(TASKS), variant, run], check=True)
                    alone, together = (self.check(run, "--jobs", jobs) for jobs in (1, 5))
                    self.assertEqual(alone.returncode, verdict, alone.stdout)
                    self.assertLess(len(alone.findings), TASKS)
                    self.assertTrue((alone.stdout, alone.findings) == (together.stdout, together.findings))


if __name__ == "__main__":
    unittest.main()
