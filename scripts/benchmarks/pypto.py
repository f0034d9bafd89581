"""The cost of checking PyPTO's runs: models with their whole run directories, and large traces without."""

import csv
import shutil
import subprocess
from pathlib import Path

from benchmarks.measure import CHECK_COLUMNS, SHARED, SOURCE, Bench, table

FIRST_SUCCESSOR = 11


def drop_all_edges(run: Path) -> None:
    """The compiled graph goes too, so that the findings are hazards and not one for each edge."""
    for path in run.rglob("dyn_topo.txt"):
        with path.open(newline="") as file:
            header, *rows = csv.reader(file)
        with path.open("w", newline="") as file:
            csv.writer(file).writerows([header, *([*row[: FIRST_SUCCESSOR - 1], 0] for row in rows)])
        (path.parent / "dep_verify_dump/static_topo.csv").unlink()


def pypto_models(bench: Bench) -> None:
    table("Checking models' whole run directories", "run", *CHECK_COLUMNS)
    for archive in sorted((SHARED / "pypto-runs").glob("model_*.tar.xz")):
        subprocess.run(["tar", "-xf", archive, "-C", bench.scratch], check=True)
        run = bench.scratch / archive.name.removesuffix(".tar.xz")
        subprocess.run(["chmod", "-R", "u+w", run], check=True)
        bench.print_check(run.name, run, statuses=(0,))
        drop_all_edges(run)
        bench.print_check(f"{run.name}, with no edges", run, statuses=(1,))
        shutil.rmtree(run)


def pypto_traces(bench: Bench) -> None:
    runs = bench.real_traces()
    table("Checking PyPTO's CSVs alone, with no option", "trace", *CHECK_COLUMNS)
    for run in runs:
        bench.print_check(run.name, run, rounds=4 * bench.rounds)
    (tiny,) = bench.race(bench.check(SOURCE / "fixtures/pypto/two_stage"), rounds=100)
    print(f"\nA tiny trace, `fixtures/pypto/two_stage`, takes {tiny.seconds * 1e3:.1f} ms.")


PARTS = pypto_models, pypto_traces
