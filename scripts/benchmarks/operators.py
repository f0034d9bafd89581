"""The cost of operator records, dumps and imports."""

import subprocess

from benchmarks.measure import BUILD, Bench, row, table


def operators(bench: Bench) -> None:
    table("Operators", "work", "figure")
    for line in subprocess.check_output([BUILD / "ops_bench", bench.empty_output()], text=True).splitlines():
        name, value, unit = line.split("\t")
        row(name, f"{value} {unit}")


PARTS = [operators]
