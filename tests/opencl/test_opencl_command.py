"""What `run --opencl` says: the places of a finding, and why nothing could be checked."""

import shutil
import subprocess
import unittest

import running
from harness import BUILD, FAIL, PASS, SOURCE, UNUSABLE
from running import DEFAULT, EXACT

DEMO = BUILD / "depverify-demo-opencl"


def line_of(text):
    lines = (SOURCE / "tools" / "demo-opencl" / "main.c").read_text().splitlines()
    return next(f"main.c:{number}" for number, line in enumerate(lines, 1) if text in line)


class Command(running.Case):
    def test_the_demo_names_calls_queues_and_lines(self):
        for mode in DEFAULT, EXACT:
            self.expect(self.run_opencl(mode, DEMO), PASS)
            result = self.run_opencl(mode, DEMO, "--drop-wait")
            self.expect(result, FAIL)
            (finding,) = result.findings
            self.assertEqual(finding["tensor"], "buffer 1")
            places = map(line_of, ["clEnqueueWriteBuffer", "clEnqueueNDRangeKernel", "CL_MEM_READ_ONLY"])
            words = ["clEnqueueWriteBuffer", "kernel square", "argument 0 (in)", "queue 1", "queue 2", "bytes 0-4095"]
            for expected in [*places, *words, "add the first command's event to the second's wait list"]:
                self.assertIn(expected, finding["message"])

    def test_without_debug_information_a_place_is_an_offset(self):
        stripped = self.scratch / "stripped"
        subprocess.run(["strip", "-o", stripped, DEMO], check=True)
        result = self.run_opencl(DEFAULT, stripped, "--drop-wait")
        self.assertRegex(result.findings[0]["message"], r"stripped\+0x[0-9a-f]+")
        stripped.unlink()
        self.assertEqual(self.check(result.traces).findings[0]["message"], result.findings[0]["message"])

    def test_a_pasted_row_silences_its_finding(self):
        self.check(self.run_opencl(DEFAULT, DEMO, "--drop-wait").traces)
        accepted = shutil.copy(self.scratch / "report.csv", self.scratch / "accepted.csv")
        self.expect(self.check(self.run_opencl(DEFAULT, DEMO, "--drop-wait").traces, "--suppress", accepted), PASS)

    def test_a_program_without_opencl(self):
        for mode in DEFAULT, EXACT:
            result = self.run_opencl(mode, "true")
            self.expect(result, UNUSABLE)
            self.assertIn("true made no OpenCL call", result.stderr)
            self.assertEqual(list(result.traces.iterdir()), [])

    def test_a_loader_without_layers(self):
        loader = self.scratch / "libOpenCL.so.1"
        source = "int clGetPlatformIDs(void) { return 0; }"
        subprocess.run(["cc", "-shared", "-fPIC", "-o", loader, "-xc", "-"], input=source, text=True, check=True)
        result = self.run_opencl(DEFAULT, "true", environment={"LD_LIBRARY_PATH": str(self.scratch)})
        self.expect(result, UNUSABLE)
        self.assertIn(f"{loader} has no layers", result.stderr)

    def test_exact_mode_without_oclgrind(self):
        result = self.run_opencl(EXACT, DEMO, environment={"PATH": str(self.scratch)})
        self.expect(result, UNUSABLE)
        self.assertIn("needs Oclgrind", result.stderr)
        self.assertEqual(result.stdout, "")


if __name__ == "__main__":
    unittest.main()
