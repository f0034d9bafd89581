"""Runs the manual's conftest.py under pytest. A stand-in for PyPTO leaves a real run when its process exits."""

import importlib.util
import os
import re
import subprocess
import sys
import unittest

from harness import BUILD, FIXTURES, SOURCE, Case, skip_without

TESTS = f"""
import atexit, os, shutil, pytest

def launch(run):
    atexit.register(shutil.copytree, "{FIXTURES}/" + run, os.path.abspath("output/output_1"))

@pytest.mark.depverify
@pytest.mark.parametrize("run", ["pypto/two_stage", "pypto-runs/race_par_two_loops", "pypto/splitk_atomic"])
def test_kernel(run):
    launch(run)

class TestGroup:
    @pytest.mark.depverify
    def test_wrong_numbers(self):
        launch("pypto/two_stage")
        assert 1 + 1 == 3

@pytest.mark.depverify
def test_verify_mode_is_off():
    pass

def test_unmarked():
    pass
"""


class Recipe(Case):
    def test_a_marked_test_passes_only_if_its_run_does(self):
        if not importlib.util.find_spec("pytest"):
            skip_without("pytest")
        (conftest,) = re.findall(r"(?s)```python\n(# conftest.py.*?)```", (SOURCE / "docs/pypto.md").read_text())
        (self.scratch / "conftest.py").write_text(conftest)
        (self.scratch / "test_kernels.py").write_text(TESTS)
        result = subprocess.run(
            [sys.executable, "-m", "pytest", "-v", "--strict-markers", "--basetemp", self.scratch / "temporary"],
            cwd=self.scratch,
            env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"},
            capture_output=True,
            text=True,
        )
        self.assertEqual(
            dict(re.findall(r"(?m)^test_kernels.py::(\S+) (PASSED|FAILED)", result.stdout)),
            {
                "test_kernel[pypto/two_stage]": "PASSED",
                "test_kernel[pypto-runs/race_par_two_loops]": "FAILED",
                "test_kernel[pypto/splitk_atomic]": "FAILED",
                "TestGroup::test_wrong_numbers": "FAILED",
                "test_verify_mode_is_off": "FAILED",
                "test_unmarked": "PASSED",
            },
            result.stdout,
        )
        self.assertIn("q1.py:54, iteration 0 of the parallel loop", result.stdout)
        self.assertIn("assert (1 + 1) == 3", result.stdout)


if __name__ == "__main__":
    unittest.main()
