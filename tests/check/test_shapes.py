"""The hard shapes, cut into many pieces: each verdict, a report that is no flood, and the same one for any --jobs."""

import os
import subprocess
import unittest
from unittest import mock

from harness import BUILD, FAIL, INCONCLUSIVE, PASS, Case

# ThreadSanitizer takes far longer to start a thread than these checks take to run.
WATCHES_THREADS = "thread" in os.environ["DEPVERIFY_SANITIZE"]


class Shapes(Case):
    def check_all(self, tasks, streams, thresholds):
        shapes = [line.split() for line in subprocess.check_output([BUILD / "hard_shapes"], text=True).splitlines()]
        self.assertGreater(len(shapes), 40)
        self.enterContext(mock.patch.dict(os.environ, DEPVERIFY_THRESHOLDS=thresholds))
        for _, shape, most in shapes[:: 3 if WATCHES_THREADS else 1]:
            for variant, verdict in (("clean", PASS), ("fault", INCONCLUSIVE if shape == "scatter" else FAIL)):
                with self.subTest(shape=shape, variant=variant):
                    run, count = self.fresh(), max(2, min(streams, int(most)))
                    subprocess.run([BUILD / "hard_shapes", shape, str(tasks), variant, run, str(count)], check=True)
                    alone, together = (self.check(run, "--jobs", jobs) for jobs in (1, 5))
                    self.assertEqual(alone.returncode, verdict, alone.stdout)
                    self.assertLess(len(alone.findings), 10 * tasks)
                    self.assertTrue((alone.stdout, alone.findings) == (together.stdout, together.findings))

    def test_more_streams_than_one_sweep_has_targets(self):
        self.check_all(6000, 300, "piece_accesses=256,threaded_steps=1000,landmark_debt=200")

    @unittest.skipIf(WATCHES_THREADS, "it starts threads for every few rows")
    def test_lowest_thresholds(self):
        self.check_all(4500, 3, "lowest")


if __name__ == "__main__":
    unittest.main()
