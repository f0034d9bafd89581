"""The cost of checking a job of many ranks."""

import shutil
import subprocess
from pathlib import Path

from benchmarks.measure import BUILD, CHECK_COLUMNS, Bench, table


def record(bench: Bench, ranks: int, tasks: int, variant: str) -> Path:
    job = bench.scratch / "shape"
    shutil.rmtree(job, ignore_errors=True)
    subprocess.run([BUILD / "job_shapes", str(ranks), str(tasks), variant, job], check=True)
    return job


def jobs(bench: Bench) -> None:
    table("Checking a job with a collective every 20 tasks", "job", *CHECK_COLUMNS)
    for ranks, tasks, variant in (
        (64, 20_000, "clean"),
        (64, 20_000, "fault"),
        (100, 2000, "clean"),
        (1000, 2000, "clean"),
    ):
        name = f"{ranks:,} ranks of {tasks:,} tasks, {variant}"
        bench.print_check(name, record(bench, ranks, tasks, variant), [int(variant == "fault")])


PARTS = [jobs]
