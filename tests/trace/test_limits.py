"""Cost follows the size of the input, not the size of its numbers. Work that grows faster outlasts the test's limit."""

import resource
import subprocess
import unittest

from harness import BUILD, FAIL, INCONCLUSIVE, PASS, UNUSABLE, depverify
from tables import (
    CELLS,
    EDGES,
    FORMAT_1,
    GRIDS,
    MEMORY,
    SLOTS,
    STATIC,
    TOPO,
    TraceCase,
    cell_row,
    path_of,
    range_row,
    save,
    view_row,
)

MIB = 1 << 20
LAST_TASK = 2**48 - 1
MANY = 300_000


def limited(kind, size):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (size, size))}


class Limits(TraceCase):
    def check_within(self, size, run, *options):
        return depverify("check", run, "--report", "/dev/null", *options, **limited(resource.RLIMIT_AS, size))

    def assert_fails_cheaply(self, files, *parts):
        result = self.check_within(1024 * MIB, self.typed(files))
        self.assertEqual(result.returncode, FAIL, result.stderr)
        for part in [*parts, "FAIL: 1 error in"]:
            self.assertIn(part, result.stdout)

    def record(self, shape, tasks, kind):
        run = self.fresh() / shape
        subprocess.run([BUILD / "hard_shapes", shape, str(tasks), kind, run], check=True)
        return run

    def test_the_largest_ids(self):
        place = {"batch": 2**32 - 1, "slot": 2**31 - 1}
        cells = [cell_row(0, "W", f"0;4000000000;{2**32 - 1}", **place), cell_row(LAST_TASK, "R", 4000000000, **place)]
        files = {
            CELLS: [cell_row(0, "R", 0), *cells],
            SLOTS: [f"{2**31 - 1},INTERNAL,t"],
            GRIDS: [f"{2**31 - 1},partial,{2**32}"],
        }
        self.assert_fails_cheaply(files, "cell 4000000000, in batch 4294967295", f"0 -> {LAST_TASK}")

    def test_the_highest_addresses(self):
        rows = [range_row(0, "W", 2**63, 2**63 - 1), range_row(1, "R", 2**64 - 2, 1)]
        self.assert_fails_cheaply({MEMORY: rows}, "bytes 0xfffffffffffffffe-0xfffffffffffffffe")

    def test_views_of_2_to_the_40_elements(self):
        def columns(task, access, first, count):
            return view_row(task, access, 2**63, 2**63 + 2**43, f"0;{first}", f"{2**30};{count}", f"{2**30};2048")

        rows = [columns(0, "W", 0, 1024), columns(1, "W", 1024, 1024), columns(2, "R", 2047, 1)]
        self.assert_fails_cheaply({MEMORY: rows}, "1 -> 2")

    def test_20_million_cells_in_a_row(self):
        for step in 1, 2:
            with self.subTest(step=step):
                cells = range(0, 20_000_000 * step, step)
                listed = ";".join(";".join(map(str, cells[i : i + MIB])) for i in range(0, len(cells), MIB))
                result = self.check(self.typed({CELLS: [cell_row(0, "W", listed), cell_row(1, "R", cells[-1])]}))
                self.assertEqual([row["cell"] for row in result.findings], [f"[{cells[-1]}]"])

    def test_a_field_past_the_limit(self):
        run = self.typed({CELLS: [cell_row(0, "W", 0)]})
        with open(path_of(run, CELLS), "ab") as file:
            file.writelines(b"1" * MIB for _ in range(260))
            file.truncate(1 << 36)
        self.assert_refused(self.check_within(1024 * MIB, run), f"{CELLS}:3: column seqNo", "limit of 256 MiB")

    def test_a_chain_of_10_million_tasks(self):
        result = depverify("check", self.record("chain", 10_000_000, "fault"), **limited(resource.RLIMIT_STACK, MIB))
        self.assertEqual(result.returncode, FAIL, result.stderr)
        self.assertIn("10000000 tasks", result.stdout)

    def test_running_out_of_memory(self):
        smallest = next(
            size for size in range(MIB, 64 * MIB, MIB) if self.check_within(size, FORMAT_1).returncode == FAIL
        )
        for run in self.record("layered", 50_000, "fault"), self.record("tiles_streams", 50_000, "clean"):
            expected, outcomes = self.check(run), set()
            for size in [*range(smallest, smallest + 24 * MIB, MIB // 3), 1024 * MIB]:
                result = self.check_within(size, run, "--jobs", 1 + size % 3)
                outcomes.add(result.returncode)
                if result.returncode == UNUSABLE:
                    self.assertRegex(result.stderr, "out of memory|Cannot allocate memory")
                else:
                    self.assertEqual((result.returncode, result.stdout), (expected.returncode, expected.stdout))
            self.assertEqual(outcomes, {UNUSABLE, expected.returncode})

    def test_slots_that_differ_only_in_their_high_bits(self):
        slots = [slot << 15 for slot in range(1 << 16)]
        run = self.typed(
            {
                SLOTS: [f"{slot},INTERNAL," for slot in slots],
                CELLS: [cell_row(0, "W", 0, slot=slot) for slot in slots] * 10,
            }
        )
        self.assertEqual(self.check(run).returncode, PASS)

    def test_many_kinds_of_edge(self):
        run = self.typed({CELLS: [cell_row(0, "W", 0), cell_row(MANY, "R", 0)]})
        edges = [[f"kind{task}", task, task + 1] for task in range(MANY)]
        save(path_of(run, EDGES), [["stitchKind", "producerTaskId", "consumerTaskId"], *edges])
        self.assertEqual(self.check(run).returncode, PASS)

    def test_as_many_suppressions_as_findings(self):
        run = self.typed({CELLS: [cell_row(task, "W", 0, slot=slot) for slot in range(MANY) for task in (0, 1)]})
        save(
            run / "accepted.csv", [["rule", "slot", "tensor", "func"], *(["", slot, "", ""] for slot in range(1, MANY))]
        )
        self.assertIn(f"1 error ({MANY - 1} suppressed)", self.check(run, "--suppress", run / "accepted.csv").stdout)

    def test_edges_without_a_batch_in_many_batches(self):
        cells = [cell_row(0, "W", 0, batch) for batch in range(MANY)]
        self.assertEqual(self.check(self.typed({CELLS: cells, EDGES: ["0,1,"] * MANY})).returncode, INCONCLUSIVE)
        run = self.typed({CELLS: cells, EDGES: [f"{task},{task + 1}," for task in range(MANY)]})
        self.assert_refused(self.check(run), f"{EDGES}:1: column seqNo", "past the limit of 100000000")

    def test_long_rows_and_many_rows_of_one_task_of_pyptos(self):
        cells = ";".join(map(str, range(0, 2 * MANY, 2)))
        stored = range_row(0, "W", 4096, 64).replace("INCAST", "OUTCAST")
        updates = [range_row(2, access, 8192 + 64 * i, 64) for i in range(MANY) for access in "RW"]
        run = self.typed(
            {
                TOPO: ["0,0,0,0,-1,0", f"0,1,0,0,-1,{MANY}" + ",2" * MANY, "0,2,0,0,-1,0"],
                STATIC: ["0,0,[],[0]", "0,1,[0],[]" + ",2" * MANY, "0,2,[],[]"],
                CELLS: [cell_row(0, "W", cells), cell_row(1, "R", cells)],
                MEMORY: [stored, range_row(1, "R", 4096, 64), *updates],
            }
        )
        self.assertEqual([(row["rule"], row["slot"]) for row in self.check(run).findings], [("read_before_write", "0")])


if __name__ == "__main__":
    unittest.main()
