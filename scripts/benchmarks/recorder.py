"""The cost of the recorder's calls."""

from benchmarks.measure import Bench, row, table, words_of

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
    table("Every call", "mode of `record_bench`", "1,000 rounds (ns each)", "1,000,000 rounds (ns each)")
    for mode in words_of("record_bench"):
        costs = [
            min(bench.nanoseconds("record_bench", rows, 1, 4, mode) for _ in range(bench.rounds))
            for rows in (1000, 1_000_000)
        ]
        row(mode, *(f"{cost:.1f}" if cost < 10 else f"{cost:.0f}" for cost in costs))


PARTS = [recorder]
