"""What a kernel's author reads, and what becomes of a run whose other files are lost, damaged or contradicted."""

import json
import re
import shutil
import unittest

from harness import FAIL, FIXTURES, INCONCLUSIVE, PASS, UNUSABLE, Case
from pypto_run import MEMORY, control_flow_of, edit_operations, load, save, summary

TWO_LOOPS, ONE_TASK, UNWRITTEN = (
    FIXTURES / "pypto-runs" / name
    for name in ("race_par_two_loops", "race_atomic_and_plain_one_task", "unwritten_small_cell")
)


class Files(Case):
    def assert_says(self, text, *phrases):
        for phrase in phrases:
            self.assertIn(phrase, text)

    def test_a_race_between_two_loops_in_the_authors_words(self):
        result = self.check(TWO_LOOPS)
        self.assertEqual(summary(result), (FAIL, {("read_before_write", "error")}))
        for text in result.stdout, result.findings[0]["message"]:
            self.assert_says(
                text,
                "read before write of tensor 'mid', rows 96-127, in kernel k",
                "q1.py:52, iteration 3 of the parallel loop at line 51",
                "q1.py:54, iteration 0 of the parallel loop at line 53",
                "put submit_before_loop=True on the parallel loop at line 53",
            )

    def test_that_advice_mends_it(self):
        run = self.copy(TWO_LOOPS)
        flow, second = control_flow_of(run), "  LOOP(VAR_loop_idx_j"
        barrier = "RUNTIME_RootStitch(RUNTIME_FUNCKEY_LOOP_BARRIER);\n"
        flow.write_text(flow.read_text().replace(second, barrier + second))
        self.assertEqual(self.check(run).returncode, PASS)

    def test_an_unwritten_read_names_just_the_rows_that_are_missing(self):
        (finding,) = self.check(UNWRITTEN).findings
        self.assert_says(finding["message"], "tensor 'mid', rows 100-127", "q2.py:423", "pypto.full")

    def test_each_tensor_that_two_tasks_race_on_is_reported(self):
        self.assertEqual({finding["tensor"] for finding in self.check(ONE_TASK).findings}, {"last"})
        run = self.copy(ONE_TASK)
        edit_operations(run, lambda _, op: op.get("op_attr", {}).pop("op_attr_atomic_add", None))
        self.assertEqual({finding["tensor"] for finding in self.check(run).findings}, {"last", "total"})
        accepted = self.scratch / "accepted.csv"
        accepted.write_text("rule,tensor,func\n,total,\n")
        self.assertEqual({finding["tensor"] for finding in self.check(run, "--suppress", accepted).findings}, {"last"})

    def test_no_option_overrules_a_file(self):
        slot = self.check(ONE_TASK).findings[0]["slot"]
        for run, *option in (
            (ONE_TASK, "--atomic", slot),
            (ONE_TASK, "--atomic", "last"),
            (ONE_TASK, "--atomic", "none"),
            (TWO_LOOPS, "--parallel-batches", "none"),
            (TWO_LOOPS, "--parallel-batches", "0-7:2"),
        ):
            result = self.check(run, *option)
            self.assertIn(f"{option[0]} was not used", result.stdout)
            self.assertEqual((result.returncode, result.findings), (FAIL, self.check(run).findings))

    def test_a_missing_file_is_named_with_the_option_that_stands_in_for_it(self):
        run = self.copy(ONE_TASK)
        (run / "program.json").unlink()
        result = self.check(run)
        self.assertEqual(result.returncode, INCONCLUSIVE)
        self.assert_says(result.stdout, "program.json", "--atomic none")
        slots = sorted({finding["slot"] for finding in result.findings})
        self.assertEqual(self.check(run, "--atomic", slots[0]).returncode, INCONCLUSIVE)
        self.assertEqual(self.check(run, "--atomic", slots[0], "--atomic", slots[1]).returncode, PASS)

        run = self.copy(TWO_LOOPS)
        shutil.rmtree(run / "kernel_aicpu")
        result = self.check(run)
        self.assertEqual(result.returncode, INCONCLUSIVE)
        self.assert_says(result.stdout, "kernel_aicpu/controlFlow_host_", "--parallel-batches none")
        self.assertEqual(self.check(run, "--parallel-batches", "none").returncode, PASS)

    def test_files_of_another_kernel_settle_nothing(self):
        run = self.copy(ONE_TASK)
        shutil.copyfile(UNWRITTEN / "program.json", run / "program.json")
        result = self.check(run)
        self.assertEqual(result.returncode, INCONCLUSIVE)
        self.assertIn("do not fit program.json", result.stdout)

        run = self.copy(TWO_LOOPS)
        own = control_flow_of(run)
        shutil.copyfile(control_flow_of(UNWRITTEN), own.with_name("controlFlow_host_0.cpp"))
        self.assertEqual(self.check(run).returncode, FAIL)
        own.unlink()
        result = self.check(run)
        self.assertEqual(result.returncode, INCONCLUSIVE)
        self.assertIn("does not fit", result.stdout)

    def test_a_way_through_the_loops_that_cannot_be_followed(self):
        for original, verdict in (UNWRITTEN, FAIL), (TWO_LOOPS, INCONCLUSIVE):
            run = self.copy(original)
            control_flow_of(run).write_text(control_flow_of(run).read_text().replace(", 0, 4, 1)", ", 0, 9, 1)"))
            result = self.check(run)
            self.assertEqual((result.returncode, len(result.findings)), (verdict, 1))
            self.assertNotIn("iteration 3", result.stdout)
            self.assertEqual(self.check(run, "--parallel-batches", "none").returncode, verdict)

    def test_two_loops_of_one_name_keep_their_own_lines(self):
        run = self.copy(TWO_LOOPS)
        program = run / "program.json"
        program.write_text(program.read_text().replace("loop_idx_j_", "loop_idx_i_"))
        self.assertEqual(self.check(run).findings, self.check(TWO_LOOPS).findings)

    def test_a_compiled_graph_that_is_lost_or_cut_is_no_pass_and_no_error(self):
        run = self.copy(TWO_LOOPS)
        flow, static = control_flow_of(run), run / "dep_verify_dump/static_topo.csv"
        flow.write_text(
            re.sub(r"(?m)^.*PARALLEL_FOR.*$", "RUNTIME_RootStitch(RUNTIME_FUNCKEY_LOOP_BARRIER);", flow.read_text())
        )
        self.assertEqual(self.check(run).returncode, PASS)
        header, first, second = load(static)
        save(static, [header, second])
        self.assertEqual(summary(self.check(run)), (FAIL, {("static_integrity", "error")}))
        for lose in (lambda: save(static, [header, first])), static.unlink:
            lose()
            result = self.check(run)
            self.assertEqual(summary(result), (INCONCLUSIVE, {("incomplete_trace", "warning")}))
            self.assertIn(static.name, result.stdout)

    def test_any_lost_memory_row_is_noticed(self):
        run = self.copy(TWO_LOOPS)
        rows = load(run / MEMORY)
        for lost in range(1, len(rows)):
            save(run / MEMORY, rows[:lost] + rows[lost + 1 :])
            self.assertIn(("incomplete_trace", "warning"), summary(self.check(run))[1])

    def assert_refused(self, run, path, text, line):
        path.write_text(text)
        result = self.check(run)
        self.assertEqual(result.returncode, UNUSABLE, text[-200:])
        self.assertIn(f"{path.name}:{line}:", result.stderr)

    def test_a_damaged_program_is_refused_with_its_place(self):
        run = self.copy(TWO_LOOPS)
        path = run / "program.json"
        text = path.read_text()
        for end in range(0, len(text) - 2, len(text) // 20):
            self.assert_refused(run, path, text[:end], text.count("\n", 0, end) + 1)
        place = text.index('"opcode"', len(text) // 2)
        self.assert_refused(run, path, text[:place] + "?" + text[place:], text.count("\n", 0, place) + 1)
        one_line = json.dumps(json.loads(text))
        for key in "rawname", "hash", "graphtype", "operations", "incasts", "outcasts":
            self.assert_refused(run, path, one_line.replace(f'"{key}"', '"other"', 1), 1)
        for other in "{}", "[]", "7", '{"functions": [{}]}', '{"functions": 3}':
            self.assert_refused(run, path, other, 1)

    def test_a_damaged_control_flow_is_refused_with_its_line(self):
        run = self.copy(TWO_LOOPS)
        path = control_flow_of(run)
        lines = path.read_text().splitlines()
        for kept in range(1, len(lines) - 1):
            self.assert_refused(run, path, "\n".join(lines[:kept]), kept)
        for marker in (number for number, line in enumerate(lines) if "PARALLEL_FOR" in line):
            path.write_text("\n".join(lines[:marker] + lines[marker + 1 :]))
            self.assertEqual(self.check(run).returncode, UNUSABLE)

    def test_files_as_other_tools_save_them(self):
        run = self.copy(TWO_LOOPS)
        program = json.loads((run / "program.json").read_text(), object_pairs_hook=lambda pairs: dict(pairs[::-1]))
        program["functions"].reverse()
        (run / "program.json").write_text(json.dumps(program), encoding="utf-8-sig")
        flow = control_flow_of(run)
        flow.write_text(flow.read_text().replace("  ", "\t"), encoding="utf-8-sig", newline="\r\n")
        self.assertEqual(self.check(run).stdout, self.check(TWO_LOOPS).stdout)


if __name__ == "__main__":
    unittest.main()
