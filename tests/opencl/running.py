"""Runs a program under `depverify run --opencl`."""

import os
import shutil
from pathlib import Path

import harness
from harness import BUILD

DEFAULT, EXACT = "--opencl", "--opencl=exact"
CASES = BUILD / "tests" / "opencl_cases"

for part in [CASES, BUILD / "libdepverify-oclgrind.so", Path("/etc/OpenCL/vendors/pocl.icd")]:
    if not part.exists():
        harness.skip_without(part)
for command in ["clang", "oclgrind"]:
    if not shutil.which(command):
        harness.skip_without(command)

# The drivers keep their compiled kernels there too.
os.environ["XDG_CACHE_HOME"] = str(BUILD / "tests" / "opencl-cache")
os.environ["OCL_ICD_VENDORS"] = "pocl.icd"
# Drivers leak, and Oclgrind deletes an image as a buffer. A sanitizer's usual exit status would read as FAIL.
os.environ["ASAN_OPTIONS"] = "detect_leaks=0:new_delete_type_mismatch=0:exitcode=70"
os.environ["UBSAN_OPTIONS"] = "exitcode=70"


class Case(harness.Case):
    def run_opencl(self, mode, *command, environment=None, **options):
        """The result also has the report's rows as `findings`, and the folder of the traces as `traces`."""
        traces, report = self.fresh(), self.fresh() / "report.csv"
        environment = {**os.environ, **(environment or {})}
        arguments = ["run", mode, "--dir", traces, "--report", report, "--", *command]
        result = harness.depverify(*arguments, env=environment, timeout=300, **options)
        result.findings = harness.read_rows(report) if report.exists() else []
        result.traces = traces
        return result

    def expect(self, result, *statuses):
        self.assertIn(result.returncode, statuses, result.stdout[-3000:] + result.stderr[-3000:])
