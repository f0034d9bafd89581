"""Traces that cannot settle the question say so, and lower just the findings that they cannot vouch for."""

import unittest

from harness import FAIL, INCONCLUSIVE, PASS
from tables import (
    CELLS,
    EDGES,
    GRIDS,
    INFO,
    MEMORY,
    PYPTO,
    SLOTS,
    STATIC,
    TOPO,
    TraceCase,
    cell_row,
    drop_column,
    map_columns,
    path_of,
    range_row,
    rules_of,
)

CLOSED = ["format,1", "closed,1", "droppedRows,0"]
UNCLOSED = ["format,1", "closed,0", "droppedRows,0"]
PAIRS = [cell_row(task, access, 0, batch) for batch in (0, 1) for task, access in enumerate("WR")]
ORDER = ["0,1,0", "0,1,1"]
INCOMPLETE = ("incomplete_trace", "warning")
ERROR, WARNING = ("read_before_write", "error"), ("read_before_write", "warning")


class Unsettled(TraceCase):
    def assert_found(self, run, verdict, *rules):
        result = self.check(run)
        self.assertEqual((result.returncode, rules_of(result)), (verdict, sorted(rules)), result.stderr)
        return result

    def test_a_closed_trace_and_one_without_info_are_whole(self):
        for info in {INFO: CLOSED}, {}:
            self.assert_found(self.typed({**info, CELLS: PAIRS, EDGES: ORDER}), PASS)
            self.assert_found(self.typed({**info, CELLS: PAIRS}), FAIL, ERROR, ERROR)

    def test_an_unclosed_trace_lowers_its_last_batch(self):
        for info in UNCLOSED, ["format,1"], ["closed,", "droppedRows,0"], []:
            result = self.assert_found(self.typed({INFO: info, CELLS: PAIRS}), FAIL, INCOMPLETE, ERROR, WARNING)
            self.assertEqual([row["seqNo"] for row in result.findings if row["level"] == "error"], ["0"])

    def test_malformed_lines_are_skipped_only_at_the_end_of_an_unclosed_trace(self):
        for tear in ['?"0,0,2,2,W,[0'], ["2,W,[0],1"], ["1,0,0,", "", ";4],1"], ['?"0,0,2,2,W,[0],1', *[""] * 600_000]:
            with self.subTest(tear[:3]):
                self.assert_found(
                    self.typed({INFO: UNCLOSED, CELLS: PAIRS + tear, EDGES: [*ORDER, ""]}), INCONCLUSIVE, INCOMPLETE
                )
                self.assert_refused(self.check(self.typed({INFO: CLOSED, CELLS: PAIRS + tear})), f"{CELLS}:6:")
                self.assert_refused(self.check(self.typed({INFO: UNCLOSED, CELLS: tear[:3] + PAIRS})), f"{CELLS}:2:")

    def test_a_crash_leaves_errors_in_batches_after_the_last_edge(self):
        cells = [*PAIRS, cell_row(0, "R", 0, batch=2), ""]
        self.assert_found(self.typed({INFO: UNCLOSED, CELLS: cells, EDGES: ["0,1,0", ""]}), FAIL, INCOMPLETE, ERROR)

    def test_rows_past_the_padding_of_a_running_program_are_not_read(self):
        cells = [*PAIRS, *[""] * 300_000, ",W,[0],1", cell_row(5, "W", 0, batch=9)]
        run = self.typed({INFO: UNCLOSED, CELLS: cells, EDGES: [*ORDER, ""]})
        self.assertIn("2 batches", self.assert_found(run, INCONCLUSIVE, INCOMPLETE).stdout)

    def test_dropped_rows_lower_every_batch(self):
        run = self.typed({INFO: ["closed,1", "droppedRows,3"], CELLS: PAIRS})
        self.assertIn("dropped 3 rows", self.assert_found(run, INCONCLUSIVE, INCOMPLETE, WARNING, WARNING).stdout)

    def test_a_lost_count_of_dropped_rows_is_no_zero(self):
        for info in ["closed,1"], ["closed,1", "droppedRows,"]:
            self.assert_found(self.typed({INFO: info, CELLS: PAIRS, EDGES: ORDER}), INCONCLUSIVE, INCOMPLETE)

    def test_an_access_file_that_is_short_or_gone(self):
        for count, message in ("cellRows,5", "has 4 of the 5 rows"), ("memoryRows,5", "has 0 of the 5 rows"):
            run = self.typed({INFO: [*CLOSED, count], CELLS: PAIRS, EDGES: ORDER})
            self.assertIn(message, self.assert_found(run, INCONCLUSIVE, INCOMPLETE).stdout)

    def test_a_lost_write_is_no_unwritten_read(self):
        run = self.typed({INFO: [*CLOSED, "cellRows,2"], CELLS: PAIRS[1:2], SLOTS: ["0,INTERNAL,t"]})
        self.assert_found(run, INCONCLUSIVE, INCOMPLETE, ("unwritten_read", "warning"))

    def test_a_file_that_a_failed_save_left_empty(self):
        for name in MEMORY, SLOTS, GRIDS, EDGES:
            with self.subTest(name):
                run = self.typed({INFO: [*CLOSED, "edgeRows,2"], CELLS: PAIRS, EDGES: ORDER})
                path_of(run, name).write_text("")
                self.assert_found(run, INCONCLUSIVE, INCOMPLETE, *[WARNING, WARNING] * (name == EDGES))

    def test_edges_past_the_last_row_of_a_spreadsheet(self):
        run = self.typed({INFO: [*CLOSED, f"edgeRows,{2**20}"], CELLS: PAIRS, EDGES: ORDER[:1] * (2**20 - 1)})
        self.assert_found(run, INCONCLUSIVE, INCOMPLETE, WARNING)

    def test_no_accesses(self):
        self.assert_found(self.typed({INFO: CLOSED, EDGES: ORDER}), INCONCLUSIVE, INCOMPLETE)

    def test_edges_without_a_batch(self):
        cases = [(PAIRS[:2], "0,1,0", PASS, []), (PAIRS, "0,1,0", INCONCLUSIVE, [INCOMPLETE])]
        for cells, edge, verdict, rules in [*cases, (PAIRS, "0,2,0", FAIL, [INCOMPLETE, ERROR, ERROR])]:
            run = self.typed({CELLS: cells, EDGES: [edge, edge]})
            map_columns(path_of(run, EDGES), ["seqNo"], lambda _: "")
            self.assert_found(run, verdict, *rules)
            drop_column(path_of(run, EDGES), "seqNo")
            self.assert_found(run, verdict, *rules)

    def test_a_grid_of_no_cells_is_unknown_only_for_pypto(self):
        self.assert_found(self.typed({CELLS: PAIRS[:1], GRIDS: ["0,partial,0"]}), FAIL, ("out_of_bounds", "error"))
        run = self.copy(PYPTO / "two_stage")
        map_columns(path_of(run, GRIDS), ["cellCount"], lambda _: "0")
        self.assert_found(run, PASS)

    def test_a_graph_of_pyptos_that_lost_its_last_tasks(self):
        topo, static = ["0,0,0,0,-1,1,1", "0,1,0,4,-1,0"], ["0,0,[],[0],1", "0,1,[],[0]"]
        files = {STATIC: static, MEMORY: [range_row(0, "W", 4096, 64)]}
        self.assert_found(self.typed({**files, TOPO: topo}), PASS)
        self.assert_found(self.typed({**files, TOPO: topo[:1]}), INCONCLUSIVE, INCOMPLETE, ("dangling_edge", "warning"))

    def test_a_wrap_of_which_no_member_has_rows(self):
        topo = ["0,0,0,0,-1,0", "0,1,0,1,7,0", "0,2,0,0,7,0"]
        rows = [range_row(0, "R", 4096, 64), range_row(2, "R", 4096, 64)]
        self.assert_found(self.typed({TOPO: topo, MEMORY: rows}), PASS)
        self.assert_found(self.typed({TOPO: topo, MEMORY: rows[:1]}), INCONCLUSIVE, INCOMPLETE)

    def test_an_update_that_was_cut_between_its_read_and_its_write(self):
        topo = [f"0,{task},0,0,-1,0" for task in range(3)]
        rows = [range_row(task, access, 4096, 64) for task in range(2) for access in "RW"]
        self.assert_found(self.typed({TOPO: topo, MEMORY: rows[:3]}), INCONCLUSIVE, INCOMPLETE)
        self.assert_found(self.typed({TOPO: topo, MEMORY: rows[1:3]}), FAIL, INCOMPLETE, ERROR)

    def test_cuts_that_would_hide_an_unwritten_read(self):
        files = {
            TOPO: ["0,0,0,0,-1,0"],
            MEMORY: [range_row(0, "R", 4096, 64)],
            CELLS: [cell_row(0, "R", 0)],
            SLOTS: ["1,INPUT,x", "0,INTERNAL,t"],
            GRIDS: ["0,partial,8"],
        }
        self.assert_found(self.typed(files), FAIL, ("unwritten_read", "error"))
        for name in CELLS, SLOTS, GRIDS:
            with self.subTest(name):
                run = self.typed({**files, name: files[name][:-1]})
                path_of(run, name).write_text(path_of(run, name).read_text().rstrip())
                self.assert_found(run, INCONCLUSIVE, INCOMPLETE)


if __name__ == "__main__":
    unittest.main()
