"""The cost of checking lifetimes, signals and jobs of many ranks."""

import shutil
import subprocess
from pathlib import Path

from benchmarks.measure import BUILD, CHECK_COLUMNS, TASKS, Bench, table

STREAMS = 8
RANKS = 64
TASKS_PER_RANK = 20_000
VARIANTS = (("clean", [0]), ("fault", [1]))


def shapes_of(kind: str) -> list[str]:
    lines = subprocess.check_output([BUILD / "device_shapes"], text=True).splitlines()
    return [name for own, name in map(str.split, lines) if own == kind]


def record(bench: Bench, name: str, tasks: int, variant: str, width: int) -> Path:
    run = bench.scratch / "shape"
    shutil.rmtree(run, ignore_errors=True)
    subprocess.run([BUILD / "device_shapes", name, str(tasks), variant, run, str(width)], check=True)
    return run


def device(bench: Bench) -> None:
    table(f"Checking lifetimes and signals at {TASKS:,} tasks", "shape", *CHECK_COLUMNS)
    for name in shapes_of("process"):
        for variant, statuses in VARIANTS:
            bench.print_check(f"{name}, {variant}", record(bench, name, TASKS, variant, STREAMS), statuses)


def ranks(bench: Bench) -> None:
    table(f"Checking jobs of {TASKS_PER_RANK:,} tasks for each rank", "shape", *CHECK_COLUMNS)
    for name in shapes_of("job"):
        for variant, statuses in VARIANTS:
            run = record(bench, name, TASKS_PER_RANK, variant, RANKS)
            bench.print_check(f"{name}, {RANKS} ranks, {variant}", run, statuses)
    run = record(bench, "collectives", TASKS_PER_RANK, "clean", 10 * RANKS)
    bench.print_check(f"collectives, {10 * RANKS} ranks, clean", run, [0], rounds=1)


PARTS = [device, ranks]
