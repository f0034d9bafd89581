"""A trace that contradicts itself cannot pass, and what only looks like that can."""

import unittest

from harness import FAIL, INCONCLUSIVE, PASS
from recorded import RecordedCase
from tables import CELLS, EDGES, FORMAT_1, MEMORY, SLOTS, cell_row, load, path_of, range_row, save, view_row

READ, WRITE, WRITE_SOME = 0, 1, 4
LABELS, INSTANCES = "task_labels.csv", "func_instances.csv"


def region(task, access, cell, offset, shape, tensor=(8, 8)):
    return ("region", 0, task, access, *tensor, cell, cell, *offset, *shape)


class Contradictions(RecordedCase):
    def test_two_operators_with_one_id(self):
        run = self.typed({MEMORY: [range_row(1, "W", 0, 8), range_row(1, "R", 0, 8)]})
        save(path_of(run, "op_info.csv"), [["seqNo", "taskId", "opName"], [0, 1, "add"], [1, 1, "add"]])
        self.assert_found(run, PASS)
        save(path_of(run, "op_info.csv"), [["seqNo", "taskId", "opName"], [0, 1, "add"], [0, 1, "mul"]])
        self.assert_found(run, INCONCLUSIVE, "duplicate_launch?")

    def test_a_host_task_that_is_launched_too(self):
        run = self.play(("host_task", 0, 1), ("range", 0, 1, WRITE, 0, 8), ("stream_launch", 5, 0, 1))
        self.assertIn("duplicate_launch", [row["rule"] for row in self.check(run).findings])

    def test_one_id_for_two_functions(self):
        for tasks, rules in ((0, 0), ["duplicate_launch?"]), ((0, 1), []):
            run = self.typed({CELLS: [cell_row(task, "W", cell) for cell, task in enumerate(tasks)]})
            save(path_of(run, INSTANCES), [["seqNo", "funcIdx", "funcKey"], [0, 0, 7], [0, 0, 8], [0, 0, 7]])
            self.assert_found(run, INCONCLUSIVE if rules else PASS, *rules)

    def test_two_grids_neither_hide_a_race_nor_fake_one(self):
        overlapping = region(0, WRITE, 2, (4, 4), (2, 2)), region(1, READ, 4, (4, 4), (4, 4))
        said = self.assert_found(self.play(*overlapping), INCONCLUSIVE, "incomplete_trace?").stdout
        self.assertIn("slot 0 is given two different grids", said)
        apart = region(0, WRITE, 2, (0, 2), (2, 2)), region(1, READ, 4, (0, 4), (4, 4))
        self.assert_found(self.play(*apart), INCONCLUSIVE, "incomplete_trace?", "read_before_write?")

    def test_two_tensor_shapes_with_as_many_cells(self):
        calls = region(0, WRITE, 2, (2, 0), (2, 2), (4, 8)), region(1, READ, 2, (2, 0), (2, 2), (8, 4))
        self.assert_found(self.play(*calls), INCONCLUSIVE, "incomplete_trace?")

    def test_one_grid_many_times(self):
        self.assert_found(self.play(*(region(task, WRITE, 2, (2 * task, 0), (2, 2)) for task in range(4))), PASS)

    def test_two_roles_matter_only_to_a_read_before_any_write(self):
        for roles, access, rules in (
            (("INTERNAL", "INPUT"), "R", ["unwritten_read?"]),
            (("INTERNAL", "INPUT"), "W", []),
            (("INPUT", "OUTPUT"), "R", []),
            (("INHERITED",), "R", ["unwritten_read?"]),
            (("INHERITED", "INOUT"), "R", []),
        ):
            run = self.typed({CELLS: [cell_row(0, access, 0)], SLOTS: [f"0,{role},t" for role in roles]})
            self.assert_found(run, INCONCLUSIVE if rules else PASS, *rules)

    def test_a_bad_row_of_instances_or_operators_hides_no_race(self):
        for name, header in (INSTANCES, "seqNo,funcIdx,funcKey"), ("op_info.csv", "seqNo,taskId,opName"):
            for cell, verdict, rules in (1, INCONCLUSIVE, []), (0, FAIL, ["read_before_write"]):
                run = self.typed({CELLS: [cell_row(0, "W", 0), cell_row(1, "R", cell)]})
                path_of(run, name).write_text(f"{header}\n0,x,1\n")
                self.assertIn(f"{name}:2: column", self.assert_found(run, verdict, "incomplete_trace?", *rules).stdout)

    def test_a_region_on_an_empty_grid(self):
        race = ("range", 0, 0, WRITE, 0, 8), ("range", 0, 1, READ, 0, 8)
        run = self.play(region(0, WRITE, 2, (0, 0), (2, 2), (0, 8)), *race)
        self.assert_found(run, FAIL, "out_of_bounds", "read_before_write")


class Rows(RecordedCase):
    def test_elements_that_are_no_whole_number_of_bytes(self):
        """Elements, bytes, the first element written and how many, and the bytes that this comes to."""
        views = (100, 150, 50, 50, 75, 150), (3, 10, 2, 1, 6, 10), (101, 51, 99, 1, 49, 50), (100, 60, 90, 5, 54, 57)
        for elements, size, first, count, begin, end in views:
            write = view_row(0, "W", 1000, 1000 + size, first, count, elements)
            for byte in begin - 1, begin, end - 1, end:
                with self.subTest(elements=elements, size=size, byte=byte):
                    result = self.check(self.typed({MEMORY: [write, range_row(1, "R", 1000 + byte, 1)]}))
                    self.assertEqual(result.returncode, FAIL if begin <= byte < end else PASS)

    def test_a_column_of_elements_of_12_bits(self):
        write = view_row(0, "W", 0, 18, "0;1", "4;1", "4;3")
        touched = [
            byte for byte in range(18) if self.check(self.typed({MEMORY: [write, range_row(1, "R", byte, 1)]})).findings
        ]
        self.assertEqual(touched, [1, 2, 6, 7, 10, 11, 15, 16])

    def test_some_cells_of_several_runs(self):
        for read, verdict, rules in (
            ((1, 5, 9), FAIL, {"read_before_write"}),
            ((9, 0, 1, 2, 5), FAIL, {"read_before_write"}),
            ((1, 5), INCONCLUSIVE, {"unknown_region"}),
            ((2, 3, 4), PASS, set()),
        ):
            result = self.check(self.play(("cells", 0, 0, WRITE_SOME, 0, 1, 5, 9), ("cells", 0, 1, READ, 0, *read)))
            worst = {row["rule"] for row in result.findings if row["level"] == "error" or verdict != FAIL}
            self.assertEqual((result.returncode, worst), (verdict, rules), read)

    def test_a_row_of_totals_is_refused_by_name(self):
        for label in "Total", "Grand Total", "SUM", "合计":
            run = self.copy(FORMAT_1)
            header, *rows = load(path_of(run, EDGES))
            save(path_of(run, EDGES), [header, *rows, [label, *["3"] * (len(header) - 1)]])
            self.assert_refused(self.check(run), f"{EDGES}:{len(rows) + 2}: column stitchKind: '{label}'", "sums up")

    def test_a_nul_is_refused_in_any_field(self):
        fields = cell_row(0, "R", 0).split(",")
        for place in range(len(fields)):
            row = ",".join([*fields[:place], fields[place] + "\0W", *fields[place + 1 :]])
            self.assert_refused(self.check(self.typed({CELLS: [row]})), f"{CELLS}:2: column", "NUL byte")

    def test_bad_names_change_no_verdict(self):
        damages = (
            b"seqNo,taskId,label\n0,x,bad\n0,65536,reader\n",
            b'seqNo,taskId,label\n0,0,b"d\n0,65536,reader\n',
            b"no header\nat all\n",
            "seqNo,taskId,label\n".encode("utf-16"),
        )
        for damage in damages:
            for edges, verdict in (["0,65536,0"], PASS), ([], FAIL):
                run = self.typed({CELLS: [cell_row(0, "W", 0), cell_row(65536, "R", 0)], EDGES: edges})
                path_of(run, LABELS).write_bytes(damage)
                result = self.check(run)
                self.assertEqual(result.returncode, verdict, damage)
            self.assertIn(f"some names are missing: {path_of(run, LABELS)}:", result.stdout + result.stderr)
            self.assertEqual("reader" in result.stdout, b"reader" in damage)

    def test_the_later_name_holds_however_the_rows_are_sorted(self):
        race = ("range", 0, 1, WRITE, 0, 8), ("range", 0, 2, READ, 0, 8)
        run = self.play(
            ("name_function", 1, "alpha"), ("name_function", 1, "omega"), ("name_function", 1, "mid"), *race
        )
        header, *rows = load(path_of(run, "func_names.csv"))
        for order in rows, rows[::-1]:
            save(path_of(run, "func_names.csv"), [header, *order])
            self.assertIn("mid[1]", self.check(run).stdout)

    def test_a_file_under_another_ending_is_not_passed_over(self):
        for name in "dyn_slot_access.CSV", "dyn_slot_access.txt", "Dyn_Slot_Access.csv", "dyn_slot_access.csv.txt":
            run = self.typed({CELLS: [cell_row(0, "W", 0), cell_row(1, "R", 0)], MEMORY: [range_row(0, "W", 0, 8)]})
            path_of(run, CELLS).rename(path_of(run, name))
            self.assert_refused(self.check(run), name, f"only under the name {CELLS}")


class Allocations(RecordedCase):
    def test_an_access_that_straddles_two_meets_those_of_each(self):
        start = "task n on host; alloc n a 0 64 data; alloc n b 64 128 data; task w on s; W w addr 32 160"
        for begin, verdict in (0, PASS), (32, FAIL), (120, FAIL), (152, FAIL), (160, PASS):
            run = self.record(f"{start}; task r on t; R r addr {begin} {begin + 8}")
            self.assertEqual(self.check(run).returncode, verdict, begin)

    def test_an_access_before_any_allocation_meets_those_of_the_first(self):
        later = "task n on t; alloc n a 0 64; W n addr 0 64"
        self.assert_found(self.record(f"task w on s; W w addr 0 8; {later}"), FAIL, "write_after_write")
        self.assert_found(self.record(f"task w on t; R w addr 0 8; {later}"), PASS)

    def test_and_cannot_race_unseen_with_those_of_the_second(self):
        reuse = "task n on t; alloc n a 0 64; task f on t; free f a; task m on t; alloc m b 0 64; W m addr 0 64"
        self.assert_found(self.record(f"task w on s; W w addr 0 8; {reuse}"), FAIL, "use_after_free")


if __name__ == "__main__":
    unittest.main()
