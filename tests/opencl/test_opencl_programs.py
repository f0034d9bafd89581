"""Other people's programs: the shared samples, and Debian's pyopencl, CLBlast and clFFT."""

import shutil
import subprocess
import sys
import unittest
from pathlib import Path

import harness
import running
from harness import FAIL, PASS
from running import DEFAULT, EXACT

PYOPENCL_TESTS = Path("/usr/share/doc/python-pyopencl-doc/examples")


def installed(command):
    return shutil.which(command) or harness.skip_without(command)


class Programs(running.Case):
    def test_shared_samples(self):
        folder, program = harness.shared("opencl"), self.scratch / "programs"
        subprocess.run(["cc", "-g", "-w", "-o", program, folder / "programs.c", "-lOpenCL"], check=True)
        for row in harness.read_rows(folder / "expected.csv"):
            for mode, verdicts in [(DEFAULT, row["default"].split()), (EXACT, row["exact"].split())]:
                with self.subTest(program=row["program"], mode=mode):
                    if verdicts:
                        result = self.run_opencl(mode, program, row["program"])
                        self.expect(result, *(getattr(harness, verdict) for verdict in verdicts))
                    if "FAIL" in verdicts:
                        self.expect(self.run_opencl(mode, program, row["program"], "fix"), PASS)

    def run_pytest(self, choice, *files):
        if not (PYOPENCL_TESTS / files[0]).exists():
            harness.skip_without(PYOPENCL_TESTS)
        paths = [PYOPENCL_TESTS / file for file in files]
        command = sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-k", choice, *paths
        return self.run_opencl(DEFAULT, *command, cwd=self.scratch)

    def test_pyopencl_frees_svm_while_an_unmap_is_pending(self):
        result = self.run_pytest("coarse_grain_svm", "test_wrapper.py")
        self.expect(result, FAIL)
        self.assertRegex(result.stdout, r"(?m)^\d+ passed")
        self.assertEqual({row["rule"] for row in result.findings}, {"use_after_free"})
        self.assertRegex(" ".join(row["message"] for row in result.findings), "clEnqueueSVMUnmap.*clSVMFree")

    def test_pyopencl_arrays_on_out_of_order_queues(self):
        self.expect(self.run_pytest("outoforder or event_management", "test_array.py", "test_clmath.py"), PASS)

    def test_clblast(self):
        self.expect(self.run_opencl(DEFAULT, installed("clblast_test_xaxpy")), PASS)

    def test_clfft(self):
        self.expect(
            self.run_opencl(DEFAULT, installed("clFFT-client"), "-c", "-x", "1024", "-y", "64", "-p", "20"), PASS
        )


if __name__ == "__main__":
    unittest.main()
