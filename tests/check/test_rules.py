"""Each rule's fixtures, and how the command shows and settles findings."""

import os
import pty
import shutil
import subprocess
import unittest

from harness import BUILD, FAIL, FIXTURES, INCONCLUSIVE, PASS, SOURCE, UNUSABLE, Case, depverify, read_rows

RULES = FIXTURES / "rules"
CATEGORIES = {
    "MissingDependency": "read_before_write write_after_read unwritten_read cycle static_integrity "
    "use_after_free use_before_allocation deadlock lost_signal",
    "ConcurrentWriteOverlap": "write_after_write",
    "IllegalReadWriteLinkage": "dangling_edge out_of_bounds stitch_legality",
    "Incomplete": "unknown_region duplicate_launch incomplete_trace",
}
STALE_READ = RULES / "read_before_write" / "fail"


class Rules(Case):
    def typed(self, accesses, edges=()):
        """A trace of (batch, instance, kind, cells) on slot 0, and of (batch, producer, consumer)."""
        dump = self.fresh() / "dep_verify_dump"
        dump.mkdir()
        rows = "".join(f"{seq},0,{f},0,{f << 16},{kind},[{cells}],1\n" for seq, f, kind, cells in accesses)
        header = "seqNo,slotIdx,funcIdx,opIdx,taskId,accessType,cellIdxList,allConcrete\n"
        (dump / "dyn_slot_access.csv").write_text(header + rows)
        rows = "".join(f"{seq},{a << 16},{b << 16}\n" for seq, a, b in edges)
        (dump / "dyn_stitch_edges.csv").write_text("seqNo,producerTaskId,consumerTaskId\n" + rows)
        return dump.parent

    def test_each_rule_has_a_failing_and_a_passing_fixture_and_an_entry_in_the_manual(self):
        manual = (SOURCE / "docs" / "rules.md").read_text()
        for category, rules in CATEGORIES.items():
            for rule in rules.split():
                with self.subTest(rule):
                    failing = self.check(RULES / rule / "fail")
                    self.assertEqual(failing.returncode, INCONCLUSIVE if category == "Incomplete" else FAIL)
                    self.assertEqual([(f["category"], f["rule"]) for f in failing.findings], [(category, rule)])
                    self.assertEqual(self.check(RULES / rule / "pass").returncode, PASS)
                    self.assertIn(f"### `{rule}`", manual)

    def test_a_finding_names_both_tasks_the_data_and_the_fix(self):
        result = self.check(STALE_READ)
        self.assertEqual(
            result.stdout,
            "error: read before write of tensor 'scores' (slot 0), cells 4-7, in batch 0\n"
            "  written by  qk_matmul[0] op 0   (task 0, dyn_slot_access.csv:2)\n"
            "  read by     softmax[1] op 0     (task 65536, dyn_slot_access.csv:3)\n"
            "  nothing orders them, so the read can see stale data; add the edge 0 -> 65536\n\n"
            "FAIL: 1 error in 1 batch, 2 tasks, 0 edges, 2 accesses\n",
        )
        start = "\ufeffcategory,rule,slot,tensor,func,cell,message,level,seqNo,firstTaskId,secondTaskId,"
        self.assertTrue((self.scratch / "report.csv").read_text().startswith(start))
        columns = ("slot", "tensor", "func", "cell", "level", "seqNo", "firstTaskId", "secondTaskId")
        expected = ["0", "scores", "softmax", "[4-7]", "error", "0", "0", "65536"]
        self.assertEqual([result.findings[0][column] for column in columns], expected)

    def test_an_unwritten_read_names_only_the_reader_and_the_bare_cells(self):
        (finding,) = self.check(RULES / "unwritten_read" / "fail").findings
        self.assertEqual((finding["firstTaskId"], finding["secondTaskId"], finding["cell"]), ("", "65536", "[1]"))

    def test_a_cycle_is_listed(self):
        self.assertIn("0 -> 65536 -> 131072 -> 0", self.check(RULES / "cycle" / "fail").stdout)
        self.assertEqual(self.check(self.typed([(0, 1, "W", 0)], [(0, 1, 1)])).findings[0]["rule"], "cycle")

    def test_all_shared_cells_are_one_finding(self):
        result = self.check(self.typed([(0, 0, "W", "9;4;5;6;7;11"), (0, 1, "R", "4;5"), (0, 1, "R", "6;7;8;9")]))
        self.assertEqual([finding["cell"] for finding in result.findings], ["[4-7;9]"])
        self.assertIn("1 slot has no role", result.stdout)

    def test_a_fault_that_a_loop_repeats_reads_as_one(self):
        result = self.check(self.typed([(i % 3, i * 2 + k, "WR"[k], i) for i in range(1000) for k in (0, 1)]))
        self.assertEqual(len(result.findings), 1000)
        self.assertEqual(result.stdout.count("error:"), 1)
        self.assertIn("recurs in 999 more instances", result.stdout)

    def test_batches_run_in_turn_unless_declared_parallel(self):
        run = self.typed([(1, 0, "W", 0), (2, 0, "W", 1), (3, 0, "R", 0), (4, 0, "R", 1), (5, 0, "R", "0;1")])
        self.assertEqual(self.check(run).returncode, PASS)
        self.assertEqual(self.check(run, "--parallel-batches", "1-4:2").returncode, PASS)
        findings = self.check(run, "--parallel-batches", "1-4:3").findings
        self.assertEqual([(f["firstSeqNo"], f["seqNo"]) for f in findings], [("1", "3"), ("2", "4")])
        self.assertEqual(self.check(run, "--parallel-batches", "4-1:2").returncode, UNUSABLE)

    def test_edges_without_a_batch_are_given_to_every_batch(self):
        def verdict(accesses, edges):
            result = self.check(self.typed(accesses, [("", a, b) for a, b in edges]))
            return result.returncode, {finding["rule"] for finding in result.findings}

        first, second = [(0, 0, "W", 0), (0, 1, "R", 0)], [(1, 0, "W", 0), (1, 2, "R", 0)]
        self.assertEqual(verdict(first, [(0, 1)]), (PASS, set()))
        self.assertEqual(verdict(first + second, [(0, 1), (0, 2)]), (INCONCLUSIVE, {"incomplete_trace"}))
        self.assertEqual(verdict(first + second, [(0, 1)]), (FAIL, {"incomplete_trace", "read_before_write"}))

    def test_a_folder_of_runs_gets_the_worst_verdict(self):
        folder = self.fresh()
        (folder / "no_trace_here").mkdir()
        self.assertEqual(depverify("check", folder).returncode, UNUSABLE)
        for rank, (source, verdict) in enumerate(
            [(RULES / "cycle" / "pass", PASS), (RULES / "unknown_region" / "fail", INCONCLUSIVE), (STALE_READ, FAIL)]
        ):
            shutil.copytree(source, folder / f"rank{rank}" / "run")
            self.assertEqual(depverify("check", folder).returncode, verdict)
        self.assertEqual(len(read_rows(folder / "rank2" / "run" / "dep_check_report.csv")), 1)
        self.assertEqual(depverify("check", folder / "rank2" / "run" / "dep_verify_dump/").returncode, FAIL)
        (folder / "rank0" / "run" / "dep_verify_dump" / "dyn_slot_access.csv").write_text("nonsense\n")
        result = self.check(folder)
        self.assertEqual(result.returncode, UNUSABLE)
        self.assertEqual(
            [(finding["run"].split("/")[-2], finding["rule"]) for finding in result.findings],
            [("rank0", "unusable_input"), ("rank1", "unknown_region"), ("rank2", "read_before_write")],
        )
        self.assertIn(f"FAIL {folder}/rank2/run: 1 error", result.stdout)

    def test_the_verdict_stands_if_the_default_report_cannot_be_written(self):
        run = self.copy(STALE_READ)
        (run / "dep_check_report.csv").unlink(missing_ok=True)
        (run / "dep_check_report.csv").mkdir()
        result = depverify("check", run)
        self.assertEqual(result.returncode, FAIL)
        self.assertIn("--report FILE", result.stderr)

    def test_colour_is_for_terminals_that_allow_it(self):
        def on_terminal(**variables):
            reader, writer = pty.openpty()
            command = [BUILD / "depverify", "check", STALE_READ, "--report", os.devnull]
            subprocess.run(command, stdout=writer, env={**os.environ, "TERM": "xterm", **variables})
            shown = os.read(reader, 4096)
            os.close(reader)
            os.close(writer)
            return shown

        self.assertIn(b"\x1b[", on_terminal(NO_COLOR=""))
        self.assertNotIn(b"\x1b", on_terminal(NO_COLOR="1"))


if __name__ == "__main__":
    unittest.main()
