"""What `run --opencl` adds to a program's CPU time, the check included, with the driver's cache and ours warm."""

import os
import shutil
from pathlib import Path

from benchmarks.measure import BUILD, Bench, Command, row, table

CASES = BUILD / "tests" / "opencl_cases"
EMPTY_KERNELS = "20,000 empty kernels", [str(CASES), "empty_kernels"]
CLBLAST = "CLBlast's `xaxpy` test", ["clblast_test_xaxpy"]
CLFFT = "clFFT, 20 transforms of 1024 x 64", ["clFFT-client", "-c", "-x", "1024", "-y", "64", "-p", "20"]
SMALL_CLFFT = "clFFT, 2 transforms of 256 x 32", ["clFFT-client", "-c", "-x", "256", "-y", "32", "-p", "2"]


def least_cpu_seconds(bench: Bench, *commands: Command) -> list[float]:
    """The first round fills the caches."""
    rounds = [[bench.run_once(command, [0]).cpu_seconds for command in commands] for _ in range(bench.rounds + 1)]
    return [min(times) for times in zip(*rounds[1:], strict=True)]


def compare(bench: Bench, mode: str, runner: list[str], programs: list[tuple[str, list[str]]]) -> None:
    for name, (program, *arguments) in programs:
        path = shutil.which(program)
        if not path:
            print(f"({Path(program).name} is missing, so it is not measured.)")
            continue
        checked: Command = [BUILD / "depverify", "run", mode, "--dir", bench.output, "--", path, *arguments]
        alone, ours = least_cpu_seconds(bench, [*runner, path, *arguments], checked)
        row(name, f"{alone * 1e3:.0f}", f"{ours * 1e3:.0f}", f"{ours / alone:.2f}x")


def opencl(bench: Bench) -> None:
    os.environ["XDG_CACHE_HOME"] = str(bench.scratch / "opencl-cache")
    table("OpenCL", "program", "alone (CPU ms)", "`run --opencl` (CPU ms)", "ratio")
    compare(bench, "--opencl", [], [CLBLAST, CLFFT, EMPTY_KERNELS])
    oclgrind = shutil.which("oclgrind")
    if oclgrind:
        table("OpenCL, exact", "program", "on Oclgrind (CPU ms)", "`run --opencl=exact` (CPU ms)", "ratio")
        compare(bench, "--opencl=exact", [oclgrind], [SMALL_CLFFT, EMPTY_KERNELS])


PARTS = [opencl]
