"""PyPTO's real traces cut down to their CSVs, as they are and edited to show what they do not happen to contain."""

import re
import unittest

from harness import FAIL, INCONCLUSIVE, PASS, UNUSABLE, Case, read_rows, shared
from pypto_run import (
    CELLS,
    FIRST_SUCCESSOR,
    MEMORY,
    STATIC_COUNT,
    WORKSPACES,
    edit,
    load,
    save,
    summary,
    without_successor,
)

TRACES = shared("pypto")
EXPECTED = read_rows(TRACES / "expected.csv")
VERDICTS = {"PASS": PASS, "FAIL": FAIL, "INCONCLUSIVE": INCONCLUSIVE}
IN_TURN = "--parallel-batches", "none"


class Pypto(Case):
    def trace(self, name):
        return self.copy(TRACES / name)

    def of_an_old_release(self, name):
        run = self.trace(name)
        for file in MEMORY, WORKSPACES:
            (run / file).unlink(missing_ok=True)
        return run

    def test_expected_verdicts(self):
        self.assertGreater(len(EXPECTED), 60)
        for row in EXPECTED:
            with self.subTest(row["trace"]):
                result = self.check(self.trace(row["trace"]), *IN_TURN)
                self.assertEqual(result.returncode, VERDICTS[row["verdict"]], result.stdout + result.stderr)
                self.assertTrue(result.stdout.splitlines()[-1].startswith(row["verdict"]))
                self.assertLessEqual({finding["rule"] for finding in result.findings}, set(row["rules"].split()))

    def test_planted_faults_are_named(self):
        for run in TRACES.glob("fault_rt_*"):
            edge = re.search(r"producer task (\d+).*consumer task (\d+)", (run / "ORIGIN.txt").read_text()).groups()
            self.assertIn(edge, [(f["firstTaskId"], f["secondTaskId"]) for f in self.check(run).findings], run.name)

    def test_without_memory_rows_no_correct_trace_fails(self):
        for row in EXPECTED:
            if row["verdict"] != "FAIL":
                with self.subTest(row["trace"]):
                    result = self.check(self.of_an_old_release(row["trace"]))
                    self.assertIn(result.returncode, (PASS, INCONCLUSIVE), result.stdout)
                    if result.returncode == PASS:
                        self.assertIn("only stitched tensors", result.stdout)

    def test_without_memory_rows_a_lost_stitch_is_found(self):
        for name in ("fault_rt_two_stage_partial", "fault_rt_stencil_partial"):
            run = self.of_an_old_release(name)
            self.assertEqual(summary(self.check(run)), (FAIL, {("read_before_write", "error")}), name)

    def test_an_edge_lost_by_the_second_launch_alone(self):
        run = self.trace("relaunch_same_shape")
        topo = load(run / "dyn_topo.txt")
        second_start = [i for i, row in enumerate(topo) if row[1] == "0"][1]
        topo[second_start] = without_successor(topo[second_start], FIRST_SUCCESSOR)
        save(run / "dyn_topo.txt", topo)
        (finding,) = self.check(run).findings
        self.assertEqual((finding["level"], finding["launch"], finding["firstTaskId"]), ("error", "2", "0"))
        self.assertIn("launch 2", finding["message"])

    def test_files_that_disagree_on_launches(self):
        for name in ("dyn_topo.txt", MEMORY, CELLS):
            for key in (lambda row: row[3:], lambda row: [int(field) for field in row[:3]]):
                run = self.trace("relaunch_same_shape")
                header, *rows = load(run / name)
                save(run / name, [header, *sorted(rows, key=key)])
                self.assertEqual(self.check(run).returncode, INCONCLUSIVE, name)

    def test_declared_atomics(self):
        self.assertEqual(self.check(TRACES / "splitk_atomic", "--atomic", 3).returncode, PASS)
        other_slot = self.check(TRACES / "splitk_atomic", "--atomic", 2)
        self.assertEqual(other_slot.returncode, INCONCLUSIVE)
        self.assertIn("--atomic 2 matches no", other_slot.stdout)
        faulty = self.check(TRACES / "fault_rt_splitk_atomic", "--atomic", 3)
        self.assertEqual(summary(faulty), (FAIL, {("read_before_write", "error")}))
        racing = self.check(TRACES / "fault_user_same_output", "--atomic", "none")
        self.assertEqual(summary(racing), (FAIL, {("write_after_write", "error")}))

        run = self.trace("splitk_atomic")
        edit(run / "dep_verify_dump/slot_mapping.csv", lambda row: [*row[:3], f"tensor{row[1]}", ""])
        self.assertEqual(self.check(run, "--atomic", "tensor3").returncode, PASS)

    def test_each_warning_gives_the_option_that_settles_it(self):
        for row in EXPECTED:
            if row["verdict"] == "INCONCLUSIVE" and row["rules"] != "incomplete_trace":
                run, options = self.trace(row["trace"]), set()
                for finding in self.check(run, *IN_TURN).findings:
                    options.add(re.search(r"--(atomic|suppress) (?!none)\w+", finding["message"])[0].replace(" ", "="))
                pasted = (self.scratch / "report.csv").rename(self.scratch / "pasted.csv")
                options = [option.replace("=FILE", f"={pasted}") for option in options]
                self.assertEqual(self.check(run, *IN_TURN, *options).returncode, PASS, row["trace"])

    def test_parallel_batches(self):
        run = self.trace("fault_user_parallel_carry")
        self.assertRegex(self.check(run).stdout, r"(?s)controlFlow_host.*--parallel-batches none.*\nINCONCLUSIVE")
        declared = self.check(run, "--parallel-batches", "1-4:2")
        self.assertEqual(summary(declared), (FAIL, {("read_before_write", "error")}))
        self.assertEqual(self.check(TRACES / "two_stage_parallel", "--parallel-batches", "0-9:1").returncode, PASS)

        overview = run / "dep_verify_dump/mem_overview.txt"
        overview.write_text("[runtime]\nparallelism=2\n")
        self.assertEqual(summary(self.check(run)), (INCONCLUSIVE, {("incomplete_trace", "warning")}))
        self.assertEqual(self.check(run, "--parallel-batches", "none").returncode, PASS)
        overview.write_text("[runtime]\nparallelism=1\n")
        self.assertEqual(self.check(run).returncode, PASS)

    def test_with_no_option_batches_that_conflict_neither_pass_nor_fail(self):
        doubted = set()
        for row in EXPECTED:
            result = self.check(self.trace(row["trace"]))
            if result.returncode != VERDICTS[row["verdict"]]:
                self.assertEqual((row["verdict"], result.returncode), ("PASS", INCONCLUSIVE), row["trace"])
                self.assertIn("--parallel-batches none", result.stdout)
                doubted.add(row["trace"])
        self.assertLessEqual({"fault_user_parallel_carry", "fault_user_parallel_same_output"}, doubted)

    def test_no_lost_file_or_row_lets_an_unwritten_read_pass(self):
        for name in "fault_user_unwritten_read", "fault_user_unwritten_read_multiseq":
            for original in (TRACES / name).glob("dep_verify_dump/*"):
                run = self.trace(name)
                path = run / "dep_verify_dump" / original.name
                lines = path.read_text().splitlines(keepends=True)
                for kept in range(len(lines)):
                    path.write_text("".join(lines[:kept]))
                    self.assertIn(self.check(run, *IN_TURN).returncode, (FAIL, INCONCLUSIVE), (name, path.name, kept))
                path.unlink()
                self.assertIn(self.check(run, *IN_TURN).returncode, (FAIL, INCONCLUSIVE), (name, path.name))

    def test_an_unwritten_read_of_a_tensor_whose_shape_is_dynamic(self):
        run = self.trace("ragged_dynamic")
        edit(run / MEMORY, lambda row: [*row[:9], "[8;64]", *row[10:]] if row[3] == "0" and row[5] == "W" else row)
        self.assertEqual(summary(self.check(run)), (FAIL, {("unwritten_read", "error")}))

    def test_a_total_under_a_table_is_skipped_or_refused(self):
        for original in TRACES.glob("two_stage/**/*.*"):
            run = self.trace("two_stage")
            path = run / original.relative_to(TRACES / "two_stage")
            header, *rows = load(path)
            save(path, [header, *rows, ["Total", *["7"] * (len(header) - 1)]])
            result = self.check(run)
            if result.returncode == UNUSABLE:
                self.assertRegex(result.stderr, f"{path.name}:{len(rows) + 2}: .*Total")
            else:
                self.assertEqual(result.stdout, self.check(TRACES / "two_stage").stdout, path.name)

    def test_older_headers(self):
        def shifted(task, width):
            return str(int(task) >> 16 << width | int(task) & 0xFFFF)

        for name, verdict in (("stencil", PASS), ("fault_rt_stencil_partial", FAIL), ("scratch_reuse", PASS)):
            for kept_columns, width in ((STATIC_COUNT, 16), (STATIC_COUNT - 1, 20)):
                run = self.trace(name)
                header, *rows = load(run / "dyn_topo.txt")
                rows = [
                    [row[0], shifted(row[1], width), *row[2:kept_columns], ""]
                    + [shifted(task, width) for task in row[FIRST_SUCCESSOR:]]
                    for row in rows
                ]
                save(run / "dyn_topo.txt", [[*header[:kept_columns], "successors"], *rows])
                for path, i in ((MEMORY, 3), (CELLS, 4)):
                    edit(run / path, lambda row, i=i, w=width: [*row[:i], shifted(row[i], w), *row[i + 1 :]])
                self.assertEqual(self.check(run).returncode, verdict, (name, width))

    def test_hazards_beside_an_ai_cpu_task_are_warnings(self):
        run = self.trace("fault_rt_two_stage_partial")
        edit(run / "dyn_topo.txt", lambda row: [*row[:7], "3" if row[1] == "1" else row[7], *row[8:]])
        self.assertEqual(summary(self.check(run)), (INCONCLUSIVE, {("read_before_write", "warning")}))

    def test_missing_rows_leave_hazards_errors_and_lower_unwritten_reads(self):
        for name, verdict, finding in (
            ("fault_rt_two_stage_partial", FAIL, ("read_before_write", "error")),
            ("fault_user_unwritten_read", INCONCLUSIVE, ("unwritten_read", "warning")),
        ):
            run = self.trace(name)
            edit(run / MEMORY, lambda row: row[3] != "1" and row)
            status, findings = summary(self.check(run))
            self.assertEqual(status, verdict)
            self.assertLessEqual({finding, ("incomplete_trace", "warning")}, findings)

    def test_unknown_regions(self):
        run = self.trace("index_put_empty_write")
        edit(run / "dyn_topo.txt", lambda row: row[:FIRST_SUCCESSOR])
        self.assertIn(("unknown_region", "warning"), summary(self.check(run))[1])
        run = self.trace("fault_user_same_output")
        edit(run / MEMORY, lambda row: [*row[:6], "0", "4096", *row[8:]] if row[5] == "W" else row)
        self.assertEqual(summary(self.check(run)), (INCONCLUSIVE, {("unknown_region", "warning")}))

    def test_a_view_past_its_tensor(self):
        run = self.trace("tiny_add")
        edit(run / MEMORY, lambda row: [*row[:8], "[4000;0]", *row[9:]] if row[5] == "R" else row)
        self.assertEqual(summary(self.check(run)), (FAIL, {("out_of_bounds", "error")}))

    def test_a_compiled_graph_without_a_run_is_unusable(self):
        run = self.trace("two_stage")
        (run / "dyn_topo.txt").unlink()
        result = self.check(run)
        self.assertEqual(result.returncode, UNUSABLE)
        self.assertIn("dyn_topo.txt", result.stderr)


if __name__ == "__main__":
    unittest.main()
