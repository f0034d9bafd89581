"""Each file of a trace is deleted, and cut after each of its rows. No fault then passes, and nothing sound fails."""

import unittest

from harness import FAIL, INCONCLUSIVE, PASS, depverify
from recorded import RecordedCase, set_info
from tables import EDGES, FORMAT_1, FORMAT_2, INFO, load, path_of, save

JOB = """rank 0 of 2; share buf 0 64
task put on s; W put addr 0 64; add put job.ready 1; task again on s; {} W again addr 0 64
rank 1 of 2; share buf 512 576
task sum on s; await sum job.ready 1; R sum addr 512 576; add sum job.done 1"""

# Each has one fault, which other files than those of the accesses bear on.
FAULTY = {
    "race": "task a on s; W a addr 0 8; task b on s; W b addr 8 16; task c on t; R c addr 0 16",
    "cycle": "task a; task b; W a addr 0 8; edge a b; edge b a",
    "unwritten cell": "task a; W a x cells 0; R a x cells 1",
    "unwritten bytes": "task a on s; alloc a x 0 8; W a addr 0 4; task b on s; R b addr 0 8",
    "use after free": "task a on s; alloc a x 0 8 data; task b on s; free b x; task c on s; R c addr 0 8",
    "stale address": "task a on s; alloc a x 0 8 data; task b on s; free b x; task c on s; uses c x; R c addr 64 72",
    "deadlock": "task a on s; W a addr 0 8; await a n 1; task b on s; add b n 1",
    "lost signal": "task a; W a addr 0 8; set a f; task b; set b f; task c; take c f; task d; take d f",
    "race of ranks": JOB.format(""),
    "deadlock of ranks": """rank 0 of 2; task a on s; meet a x 2; task b on s; meet b y 2; W b addr 0 8
                            rank 1 of 2; task a on s; meet a y 2; task b on s; meet b x 2; W b addr 0 8""",
}
SOUND = {
    "streams": "task a on s; W a x cells 0; record e s; wait t e; task b on t; R b x cells 0",
    "reuse": """task a on s; alloc a x 0 8; W a addr 0 8; task b on s; free b x
                task c on t; alloc c y 0 8 guarded; W c addr 0 8; task d on t; R d addr 0 8""",
    "counter": "task a; W a addr 0 8; add a n 1; task b; await b n 1; R b addr 0 8",
    "lock": "task a; holds a l; W a addr 0 8; task b; holds b l; W b addr 0 8",
    "job": JOB.format("await again job.done 1;"),
}


class Losses(RecordedCase):
    def verdicts_after_losses(self, folder):
        """Yields each loss with the verdict that it leads to."""
        for path in sorted(folder.rglob("dep_verify_dump/*.csv")):
            original, rows = path.read_bytes(), load(path)
            for kept in range(len(rows)):
                save(path, rows[:kept])
                yield f"{path.name} cut to {kept} lines", self.check(folder).returncode
            path.unlink()
            yield f"{path.name} deleted", self.check(folder).returncode
            path.write_bytes(original)

    def assert_verdicts(self, folder, whole, allowed):
        self.assertEqual(self.check(folder).returncode, whole)
        self.assertEqual([loss for loss in self.verdicts_after_losses(folder) if loss[1] not in allowed], [])

    def test_no_fault_passes(self):
        for name, program in FAULTY.items():
            with self.subTest(name):
                self.assert_verdicts(self.record(program), FAIL, {FAIL, INCONCLUSIVE})

    def test_no_fixture_passes(self):
        for fixture in FORMAT_1, FORMAT_2:
            self.assert_verdicts(self.copy(fixture), FAIL, {FAIL, INCONCLUSIVE})

    def test_nothing_sound_fails(self):
        for name, program in SOUND.items():
            with self.subTest(name):
                self.assert_verdicts(self.record(program), PASS, {PASS, INCONCLUSIVE})

    def test_no_warning_passes(self):
        grids = [("region", 0, task, 1, 8, 8, size, size, 0, 0, 8, 8) for task, size in enumerate((2, 4))]
        launches = [("stream_launch", 1, 0, 0), ("range", 0, 0, 1, 0, 8), ("stream_launch", 2, 0, 0)]
        doubt = [("range", 0, 0, 1, 0, 8), ("range", 0, 1, 1, 0, 8), ("uncertain_edge", 0, 0, 0, 1)]
        gap = self.record("task a; W a addr 0 8; gap order")
        for run in gap, self.play(*grids, ("edge", 0, 0, 0, 1)), self.play(*launches), self.play(*doubt):
            self.assert_verdicts(run, INCONCLUSIVE, {INCONCLUSIVE})

    def test_lost_edges_are_named_unless_their_count_is_deleted(self):
        run = self.record(SOUND["streams"])
        path_of(run, EDGES).unlink()
        said = self.assert_found(run, INCONCLUSIVE, "incomplete_trace?", "read_before_write?").stdout
        self.assertIn(f"{EDGES} has 0 of the 1 rows", said)
        self.assertIn("delete edgeRows", said)
        set_info(run, "edgeRows")
        self.assert_found(run, FAIL, "read_before_write")

    def test_a_cut_within_the_last_edge(self):
        """The edge of batch 12 must not come to order batch 1."""
        accesses = [("range", batch, task, 1, 0, 8) for batch in (1, 12) for task in (0, 1)]
        run = self.play(*accesses[:2], accesses[2], ("edge", 12, 0, 12, 1))
        path = path_of(run, EDGES)
        original = path.read_bytes()
        self.assertEqual(self.check(run).returncode, FAIL)
        for size in range(len(original)):
            path.write_bytes(original[:size])
            self.assertNotEqual(self.check(run).returncode, PASS, original[:size])

    def test_a_crashed_trace_without_its_info(self):
        run = self.play(("range", 0, 0, 1, 0, 8), ("kill",))
        path_of(run, INFO).unlink()
        self.assertIn("was not closed", self.assert_found(run, INCONCLUSIVE, "incomplete_trace?").stdout)

    def test_damage_that_a_failed_write_left(self):
        run = self.record(SOUND["streams"])
        path = path_of(run, EDGES)
        header, row = path.read_bytes().splitlines(keepends=True)
        path.write_bytes(header + bytes(4096) + row + row)
        self.assert_refused(depverify("check", run), f"{EDGES}:2: column stitchKind", "NUL byte")
        set_info(run, "droppedRows", 1)
        self.assert_found(run, INCONCLUSIVE, "incomplete_trace?")


if __name__ == "__main__":
    unittest.main()
