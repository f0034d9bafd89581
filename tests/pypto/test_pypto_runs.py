"""PyPTO's whole run directories with no option, as they are and edited into the faults that they do not have."""

import itertools
import json
import re
import shutil
import unittest
from pathlib import Path

from harness import FAIL, INCONCLUSIVE, PASS, Case, read_rows, shared
from pypto_run import (
    CELLS,
    FIRST_SUCCESSOR,
    MEMORY,
    TOPO,
    WORKSPACES,
    control_flow_of,
    edit,
    edit_operations,
    load,
    make_only_conflict,
    save,
    summary,
)

RUNS = shared("pypto-runs")
EXPECTED = read_rows(RUNS / "expected.csv")
VERDICTS = {"PASS": PASS, "FAIL": FAIL, "INCONCLUSIVE": INCONCLUSIVE}
ON_CORE = "RUNTIME_GetTensorDataInt32Dim1"


def scheduled_iterations(run):
    """By batch, the loop and the iteration that the scheduler logged. A batch that it leaves out goes on the last."""
    logged = re.findall(r"task (\d+), forid=(\d+), iterid=(\d+)", (run / "scheduler_log.txt").read_text())
    known = {int(batch): (int(loop), int(iteration)) for batch, loop, iteration in logged}
    batch_count = int(load(run / TOPO)[-1][0]) + 1
    return [known[max(batch for batch in known if batch <= seq)] for seq in range(batch_count)]


def replace_in(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def launch_again(run, is_kept=lambda row: True):
    """Puts a launch, of the rows that are kept, before the run's own."""
    for path in filter(Path.exists, (run / TOPO, run / MEMORY, run / CELLS, run / WORKSPACES)):
        header, *rows = load(path)
        save(path, [header, *(row for row in rows if is_kept(dict(zip(header, row, strict=False)))), *rows])


class Runs(Case):
    def run_of(self, name):
        return self.copy(RUNS / name)

    def with_stores(self, name, line, change):
        """A copy in which `change` has been called with each store on that line."""
        run = self.run_of(name)
        edit_operations(run, lambda _, op: op["opcode"] == "COPY_OUT" and op.get("line") == line and change(op))
        return run

    def test_expected_verdicts_and_names(self):
        self.assertGreater(len(EXPECTED), 50)
        for row in EXPECTED:
            with self.subTest(row["trace"]):
                run = self.run_of(row["trace"])
                reports = {kind: self.scratch / f"report.{kind}" for kind in ("json", "junit", "html")}
                result = self.check(run, *(f"--{kind}={path}" for kind, path in reports.items()))
                self.assertIn(result.returncode, map(VERDICTS.get, row["verdicts"].split()), result.stdout)
                texts = [result.stdout, str(result.findings), *(path.read_text() for path in reports.values())]
                for name, text in itertools.product(row["names"].split(), texts):
                    self.assertIn(name, text)
                tensors = {name for name in row["names"].split() if ":" not in name}
                if tensors:
                    self.assertEqual({finding["tensor"] for finding in result.findings}, tensors)
                self.assertNotIn("add the edge", result.stdout)
                shutil.rmtree(run)

    def test_overlap_agrees_with_the_scheduler(self):
        outcomes = []
        for row in (row for row in EXPECTED if "_par_" in row["trace"]):
            run = self.run_of(row["trace"])
            if not (run / "scheduler_log.txt").exists():
                continue
            iterations = scheduled_iterations(run)
            (run / "program.json").unlink()
            # The scheduler also waits at a barrier within an iteration, which parallel=True does not promise.
            has_inner_barrier = row["trace"] == "ok_par_split_iteration"
            for first, second in itertools.combinations(range(len(iterations)), 2):
                loops = {loop for loop, _ in iterations[first : second + 1]}
                overlaps = len(loops) == 1 and loops != {0} and iterations[first] != iterations[second]
                if has_inner_barrier:
                    self.assertFalse(overlaps and first // 2 == second // 2)
                    overlaps = first // 2 != second // 2
                make_only_conflict(run, (first, second))
                outcomes.append(self.check(run, "--atomic", "none").returncode)
                self.assertEqual(outcomes[-1], FAIL if overlaps else PASS, (row["trace"], first, second))
        self.assertGreater(min(outcomes.count(PASS), outcomes.count(FAIL)), 50)

    def test_cut_down_to_the_csvs_no_verdict_turns_over(self):
        # Only program.json shows that the core places this read.
        for row in (row for row in EXPECTED if not row["trace"].startswith(("model_", "value_dependent_read"))):
            run = self.run_of(row["trace"])
            for path in [*run.rglob("program.json"), *run.rglob("controlFlow_host_*")]:
                path.unlink()
            allowed = {INCONCLUSIVE, *map(VERDICTS.get, row["verdicts"].split())}
            self.assertIn(self.check(run).returncode, allowed, row["trace"])

    def test_sorted_rows_give_the_same_findings(self):
        for row in (row for row in EXPECTED if (RUNS / row["trace"] / MEMORY).exists()):
            run = self.run_of(row["trace"])
            header, *rows = load(run / MEMORY)
            save(run / MEMORY, [header, *sorted(rows, key=lambda row: row[6:], reverse=True)])
            messages = [[f["message"] for f in self.check(each).findings] for each in (run, RUNS / row["trace"])]
            self.assertEqual(*messages, row["trace"])

    def test_a_second_launch_changes_no_verdict(self):
        for row in (row for row in EXPECTED if not row["trace"].startswith("model_")):
            run = self.run_of(row["trace"])
            once = self.check(run)
            for topo in run.rglob(TOPO):
                if (topo.parent / MEMORY).exists():
                    launch_again(topo.parent)
            twice = self.check(run)
            self.assertEqual((summary(twice), len(twice.findings)), (summary(once), 2 * len(once.findings)), run.name)

    def test_a_launch_of_one_task_is_told_from_the_next(self):
        for name, verdict in ("aliased_args_same_tile", PASS), ("race_same_output", FAIL):
            run = self.run_of(name)
            control_flow_of(run).write_text(
                re.sub(r", 0, \d+, 1\)", ", 0, CSE_sd[0], 1)", control_flow_of(run).read_text())
            )
            launch_again(run, lambda row: row.get("taskId", row.get("funcIdx")) == "0")
            result = self.check(run)
            self.assertEqual(result.returncode, verdict, result.stdout)
            self.assertIn("over 2 launches", result.stdout)
            self.assertLessEqual({(f["level"], f["launch"]) for f in result.findings}, {("error", "2")})

    def test_a_launch_that_stops_between_two_batches_is_no_pass(self):
        for name, batches in ("ok_par_rows", 7), ("unwritten_after_barrier", 1), ("race_par_two_loops", 4):
            run = self.run_of(name)
            for file in TOPO, MEMORY, CELLS, WORKSPACES:
                edit(run / file, lambda row, batches=batches: int(row[0]) < batches and row)
            result = self.check(run)
            self.assertEqual(summary(result), (INCONCLUSIVE, {("incomplete_trace", "warning")}), name)
            self.assertIn("stops before the kernel's loops end", result.stdout)

    def test_each_tile_that_a_task_reads_of_a_tensor_has_its_own_line(self):
        def move_second_read(_, op):
            if op["opcode"] == "COPY_IN" and op["in_param_loc"] == [1]:
                op["line"] = 225

        run = self.run_of("race_par_shared_scratch")
        edit_operations(run, move_second_read)
        reads = {re.search(r"rows (\d+).*?q1.py:(22[45])", f["message"]).groups() for f in self.check(run).findings}
        self.assertEqual(reads, {("32", "224"), ("0", "225")})

    def test_each_tile_that_a_task_stores_to_a_tensor_is_atomic_or_not(self):
        run = self.run_of("transpose_concat")
        edit(
            run / MEMORY,
            lambda row: [*row[:8], "[4;0;64]", *row[9:]] if row[5:9:3] == ["W", "[0;0;64]"] and row[3] == "1" else row,
        )
        for place, races in (0, False), (1, True):

            def make_atomic(function, op, place=place):
                places = sorted(o["out_param_loc"] for o in function["operations"] if "out_param_loc" in o)
                if len(places) > 1 and "out_param_loc" in op:
                    op["op_attr"]["op_attr_atomic_add"] = int(op["out_param_loc"] == places[place])

            edit_operations(run, make_atomic)
            self.assertEqual(("write_after_write", "error") in summary(self.check(run))[1], races)

    def test_an_atomic_add_that_races_with_the_zeros_is_not_told_to_be_atomic(self):
        run = self.run_of("ok_zero_then_atomic")
        edit(run / TOPO, lambda row: row[:FIRST_SUCCESSOR])
        self.assertIn("lasts; put submit_before_loop=True on the loop at line 150", self.check(run).stdout)

    def test_no_lost_file_turns_a_verdict_over(self):
        for row in (row for row in EXPECTED if "_par_" in row["trace"]):
            run = self.run_of(row["trace"])
            allowed = {INCONCLUSIVE, *map(VERDICTS.get, row["verdicts"].split())}
            for path in list(run.glob("dep_verify_dump/*")):
                kept = path.rename(self.scratch / "lost")
                self.assertIn(self.check(run).returncode, allowed, (row["trace"], path.name))
                kept.rename(path)

    def test_index_put_is_atomic_if_it_accumulates(self):
        for accumulates, verdict in (True, PASS), (False, INCONCLUSIVE):
            changes = {"opcode": "INDEX_PUT", "op_attr": {"accumulate": accumulates}}
            run = self.with_stores("race_same_output", 140, lambda op, changes=changes: op.update(changes))
            self.assertEqual(self.check(run).returncode, verdict)

    def test_atomics_commute_only_with_their_own_kind(self):
        def make(kind):
            return lambda op: op["op_attr"].update({"op_attr_atomic_add": 0, f"op_attr_atomic_{kind}": 1})

        for kind in "add", "min", "max":
            self.assertEqual(self.check(self.with_stores("race_same_output", 140, make(kind))).returncode, PASS)
        run = self.with_stores("race_par_shared_scratch", 222, make("max"))
        self.assertNotIn("write_after_write", {finding["rule"] for finding in self.check(run).findings})

        for kinds, verdict in (("max", "max"), PASS), (("max", "min"), FAIL):
            run = self.with_stores("race_par_two_loops", 52, make(kinds[0]))
            edit_operations(
                run, lambda _, op, k=kinds[1]: op["opcode"] == "COPY_OUT" and op["line"] == 54 and make(k)(op)
            )
            mid, x = (next(row[6:8] for row in load(run / MEMORY) if row[5] == kind) for kind in "WR")
            edit(run / MEMORY, lambda row, mid=mid, x=x: [*row[:6], *(mid if row[5] == "W" else x), *row[8:]])
            self.assertEqual(self.check(run).returncode, verdict, kinds)

    def test_an_atomic_add_that_turns_plain_is_a_race(self):
        run = self.run_of("ok_splitk_atomic")
        edit_operations(run, lambda _, op: op.get("op_attr", {}).pop("op_attr_atomic_add", None))
        edit(run / TOPO, lambda row: row[: FIRST_SUCCESSOR + int(row[FIRST_SUCCESSOR - 1])])
        self.assertIn(("write_after_write", "error"), summary(self.check(run))[1])

    def test_a_scatter_or_a_store_that_the_core_places_is_only_a_warning(self):
        for change in (lambda op: op.update(opcode="INDEX_OUTCAST")), (lambda op: op["attr"].append([[ON_CORE]])):
            result = self.check(self.with_stores("race_same_output", 140, change))
            self.assertEqual(summary(result), (INCONCLUSIVE, {("unknown_region", "warning")}))
            self.assertIn("comes from a tensor's data", result.stdout)

    def test_the_logged_offset_of_such_a_store_is_not_out_of_bounds(self):
        run = self.with_stores("store_past_the_end", 203, lambda op: op["attr"].append(ON_CORE))
        self.assertEqual(summary(self.check(run)), (INCONCLUSIVE, {("unknown_region", "warning")}))

    def test_a_gather_from_a_tensor_that_is_partly_written_is_a_warning(self):
        run = self.run_of("gather_from_intermediate")
        edit(run / MEMORY, lambda row: [*row[:9], "[8;64]", *row[10:]] if row[3] == "0" and row[5] == "W" else row)
        self.assertEqual(summary(self.check(run)), (INCONCLUSIVE, {("unwritten_read", "warning")}))

    def test_an_unwritten_read_through_a_reshape(self):
        run = self.run_of("inplace_reshape_view")
        edit(run / MEMORY, lambda row: [*row[:9], "[16;64]", *row[10:]] if row[3] == "0" and row[5] == "W" else row)
        (finding,) = self.check(run).findings
        self.assertIn("unwritten read of tensor 'mid', elements [1:2, 0:16, 0:64]", finding["message"])

    def test_a_task_that_reads_and_then_stores_reads_first(self):
        run = self.run_of("unwritten_after_barrier")
        mid = next(row[6:8] for row in load(run / MEMORY) if row[5] == "W")
        edit(run / MEMORY, lambda row: [*row[:6], *mid, *row[8:]] if row[5] == "W" else row)
        self.assertEqual(summary(self.check(run)), (FAIL, {("unwritten_read", "error")}))

    def test_scratch_that_is_declared_inside_the_loop_is_each_iterations_own(self):
        run, mark = self.run_of("race_par_shared_scratch"), "RUNTIME_SlotMarkNeedAlloc(0);\n"
        replace_in(control_flow_of(run), mark, "")
        replace_in(control_flow_of(run), "entry parallel for loop \n", "\n" + mark)
        self.assertEqual(self.check(run).returncode, PASS)
        edit(
            run / MEMORY,
            lambda row: [*row[:9], "[8;64]", *row[10:]] if row[:4] == list("2000") and row[5] == "W" else row,
        )
        (finding,) = self.check(run).findings
        self.assertRegex(finding["message"], "unwritten read of tensor 'tmp', rows 8-31.*iteration 2 of the parallel")

    def test_a_value_that_one_iteration_hands_to_the_next(self):
        run = self.run_of("ok_par_rows")
        earlier = next(row[6:8] for row in load(run / MEMORY) if row[5] == "W")
        edit(
            run / MEMORY, lambda row: [*row[:6], *earlier, *row[8:]] if row[:2] == ["1", "1"] and row[5] == "R" else row
        )
        self.assertEqual(summary(self.check(run)), (FAIL, {("read_before_write", "error")}))

    def test_a_race_across_an_unknown_boundary_is_a_warning(self):
        run = self.run_of("race_par_two_loops")
        flow = control_flow_of(run)
        flow.write_text(
            re.sub(r"(RUNTIME_RootStitch\(\d+ULL\);)", r"LOOP(VAR_j, 0, CSE_sd[0], 1) {\n\1\n}", flow.read_text())
        )
        (run / "program.json").unlink()
        make_only_conflict(run, (1, 2))
        result = self.check(run, "--atomic", "none")
        self.assertEqual(summary(result), (INCONCLUSIVE, {("write_after_write", "warning")}))
        self.assertIn("where an iteration ends", result.stdout)
        for begins, verdict in ((512, 512), PASS), ((512, 4096), FAIL):
            edit(run / WORKSPACES, lambda row, begins=begins: [*row[:3], *[begins[row[0] == "2"]] * 2])
            self.assertEqual(self.check(run, "--atomic", "none").returncode, verdict)

    def test_a_wrap_passes_once_the_member_that_stores_has_the_edge(self):
        run = self.run_of("mix_cube_edge")
        topo = load(run / TOPO)
        successors = {row[9]: row[FIRST_SUCCESSOR:] for row in topo[1:] if row[FIRST_SUCCESSOR:]}
        edit(
            run / TOPO,
            lambda row: (
                [*row[:FIRST_SUCCESSOR], *(successors[row[9]] if row[7] == "0" else [])] if row[9] != "-1" else row
            ),
        )
        self.assertEqual(self.check(run).returncode, PASS)

    def test_runs_go_by_their_kernels(self):
        result = self.check(self.run_of("two_kernels_one_racy"), "--json", self.scratch / "report.json")
        self.assertEqual(
            re.findall(r"(?m)^(PASS|FAIL) (\w+) ", result.stdout), [("PASS", "good"), ("FAIL", "bad"), ("PASS", "good")]
        )
        self.assertIn('"bad"', json.dumps(json.loads((self.scratch / "report.json").read_text())))


if __name__ == "__main__":
    unittest.main()
