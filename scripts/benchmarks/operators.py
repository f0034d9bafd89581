"""The cost of operator records, dumps and imports."""

import subprocess

from benchmarks.measure import BUILD, Bench, row, table


def operators(bench: Bench) -> None:
    table("Operators", "work", "figure")
    for line in subprocess.check_output([BUILD / "ops_bench", bench.empty_output()], text=True).splitlines():
        name, value, unit = line.split("\t")
        row(name, f"{value} {unit}")
        if "depv_record_op" in name:
            cell_row = min(bench.nanoseconds("record_bench", 1_000_000, 1, 4) for _ in range(bench.rounds))
            row("the same, against a row of 4 cells", f"{float(value) / cell_row:.1f}x")


PARTS = [operators]
