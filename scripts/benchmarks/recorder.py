"""The cost of the recorder's calls."""

import subprocess

from benchmarks.measure import BUILD, Bench, row, table, words_of

ROWS = 2_000_000


def recorder(bench: Bench) -> None:
    table("Recording a row", "row", "`ofstream_writer` (ns)", "recorder (ns)", "speed-up")
    for cells, threads in ((4, 1), (4, 2), (64, 1)):
        arguments = ROWS // (1 + cells // 16), threads, cells
        best = [
            min(bench.nanoseconds(program, *arguments) for _ in range(2 * bench.rounds))
            for program in ("ofstream_writer", "record_bench")
        ]
        name = f"{cells} cells, {threads} thread{'s' * (threads > 1)}"
        row(name, f"{best[0]:.0f}", f"{best[1]:.1f}", f"{best[0] / best[1]:.1f}x")
    every_call(bench)


def every_call(bench: Bench) -> None:
    def cost(mode: str, rounds: int) -> float:
        return min(bench.nanoseconds("record_bench", rounds, 1, 4, mode) for _ in range(bench.rounds))

    def cost_while_off(mode: str) -> float:
        return float(subprocess.check_output([BUILD / "record_bench", "off", "10000000", "1", "4", mode]))

    rounds = "1,000 rounds (ns each)", "1,000,000 rounds (ns each)"
    table("Every call", "mode of `record_bench`", *rounds, "against `range`", "while off (ns)")
    costs = {mode: (cost(mode, 1000), cost(mode, 1_000_000)) for mode in words_of("record_bench")}
    for mode, (few, many) in costs.items():
        row(mode, f"{few:.0f}", f"{many:.0f}", f"{many / costs['range'][1]:.1f}x", f"{cost_while_off(mode):.1f}")


PARTS = [recorder]
