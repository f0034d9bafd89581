"""The cost of checking real traces and hard shapes."""

import subprocess
from pathlib import Path

from benchmarks.measure import BUILD, CHECK_COLUMNS, SOURCE, TASKS, Bench, row, table


def print_family(bench: Bench, family: str, tasks: int, stream_counts: tuple[int, ...]) -> None:
    """Each cell has the clean shape's figure and then the faulty one's."""
    columns = "files (MiB)", "`check` (ms)", "ratio to `csv_floor`", "peak / (files + 16)", "ratio to a tenth"
    table(f"Checking the {family} shapes at {tasks:,} tasks, clean / faulty", "shape", *columns)
    for line in subprocess.check_output([BUILD / "hard_shapes"], text=True).splitlines():
        own_family, name, most = line.split()
        for streams in sorted({min(count, int(most)) for count in stream_counts}) if own_family == family else ():
            halves = []
            for variant, statuses in (("clean", [0]), ("fault", [1, 3])):
                (tenth,) = bench.race(bench.check(bench.shape(name, tasks // 10, variant, streams or 2)))
                size, floor, ours = bench.against_floor(bench.shape(name, tasks, variant, streams or 2), statuses)
                ratio, growth = ours.seconds / floor.seconds, ours.seconds / tenth.seconds
                peak = ours.mebibytes / (size + 16)
                halves.append(
                    (f"{size:.0f}", f"{ours.seconds * 1e3:.0f}", f"{ratio:.1f}", f"{peak:.2f}", f"{growth:.1f}")
                )
            row(f"{name}, {streams} streams" if streams else name, *map(" / ".join, zip(*halves, strict=True)))


def graphs(bench: Bench) -> None:
    print_family(bench, "graphs", TASKS, (8,))


def workloads(bench: Bench) -> None:
    print_family(bench, "workloads", TASKS // 5, (2, 30, 1000))


def further(bench: Bench) -> None:
    print_family(bench, "further", TASKS // 5, (2, 1000))


def commands(bench: Bench) -> None:
    program, output = BUILD / "depverify", bench.output
    columns = "`--json`", "`--html`", "`--junit`", "`explain`", "`stats`", "`export --dot`", "`export --xlsx`"
    runs = [SOURCE / "fixtures/pypto/fault_rt_two_stage_partial", *bench.real_traces()]
    table("Other commands, as a multiple of `check`", "trace", *columns, "workbook's peak / `check`'s")

    def measure(name: str, run: Path) -> None:
        plain, *others = bench.race(
            bench.check(run),
            *(bench.check(run, f"--{kind}", output / kind) for kind in ("json", "html", "junit")),
            [program, "explain", run, "0", "65536"],
            [program, "stats", run, "--edges", output / "edges.csv"],
            [program, "export", run, "--dot", output / "dot", "--task", "0"],
        )
        (workbook,) = bench.race([program, "export", run, "--xlsx", output / "run.xlsx"], rounds=1)
        ratios = (f"{cost.seconds / plain.seconds:.1f}x" for cost in (*others, workbook))
        row(name, *ratios, f"{workbook.mebibytes / plain.mebibytes:.1f}x")

    for run in runs:
        measure(run.name, run)
    for name, variant in (("far_reads", "fault"), ("allocator", "clean"), ("one_cell", "fault")):
        measure(f"{name}, {variant}, 200,000 tasks", bench.shape(name, 200_000, variant))

    demo, environment = BUILD / "depverify-demo", ["/usr/bin/env", "DEPVERIFY=1", f"DEPVERIFY_DIR={output}"]
    alone, supervised = bench.race([*environment, demo], [*environment, program, "run", "--", demo], rounds=20)
    print(f"\n`run` adds {(supervised.seconds - alone.seconds) * 1e3:.1f} ms to the demo, with its check.")


def huge(bench: Bench) -> None:
    table("A trace of 2 GB", "shape", *CHECK_COLUMNS)
    bench.print_check("far_reads, 14 million tasks", bench.shape("far_reads", 14 * TASKS), [0], rounds=1)


PARTS = [graphs, workloads, further, commands, huge]
