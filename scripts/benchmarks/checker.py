"""The cost of checking real traces and hard shapes."""

from pathlib import Path

from benchmarks.measure import BUILD, CHECK_COLUMNS, SOURCE, TASKS, Bench, row, table, words_of


def real(bench: Bench) -> None:
    runs = bench.real_traces()
    table("Checking PyPTO's traces", "trace", *CHECK_COLUMNS)
    for run in runs:
        bench.print_check(run.name, run, rounds=4 * bench.rounds)
    (tiny,) = bench.race(bench.check(SOURCE / "fixtures/pypto/two_stage"), rounds=100)
    print(f"\nA tiny trace, `fixtures/pypto/two_stage`, takes {tiny.seconds * 1e3:.1f} ms.")


def shapes(bench: Bench) -> None:
    table("Checking hard shapes of a million tasks", "shape", *CHECK_COLUMNS)
    for name in words_of("hard_shapes"):
        for variant, status in (("clean", 0), ("fault", 1)):
            bench.print_check(f"{name}, {variant}", bench.shape(name, variant=variant), [status])


def growth(bench: Bench) -> None:
    table("Ten times the trace", "shape", "100,000 tasks (ms)", "1,000,000 tasks (ms)", "ratio")
    for name in words_of("hard_shapes"):
        small, large = (bench.race(bench.check(bench.shape(name, tasks)))[0].seconds for tasks in (TASKS // 10, TASKS))
        row(name, f"{small * 1e3:.0f}", f"{large * 1e3:.0f}", f"{large / small:.1f}x")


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


PARTS = [real, shapes, growth, commands, huge]
