"""A suppression silences what it names and nothing else."""

import csv
import random
import unittest

from harness import FAIL, FIXTURES, INCONCLUSIVE, PASS, UNUSABLE
from traces import ReportCase, Trace, hostile_trace

RULES = FIXTURES / "rules"
STALE_READ = RULES / "read_before_write" / "fail"


def named(*names, first=0):
    """Task `first + i` has the i-th name, which may end in a place: "fill@src/a.c:3"."""
    trace = Trace()
    for task, name in enumerate(names, first):
        label, _, place = name.partition("@")
        trace.add("task_labels", 0, task, label, *(place.split(":") if place else ("", "")))
    return trace


def pairs(result):
    return [(int(row["firstTaskId"]), int(row["secondTaskId"])) for row in result.findings]


class Suppressions(ReportCase):
    def typed(self, *rows):
        path = self.fresh() / "typed.csv"
        path.write_text("\n".join(["rule,tensor,func", *rows, ""]))
        return "--suppress", path

    def pasted(self, rows, without=()):
        path = self.fresh() / "pasted.csv"
        with open(path, "w", newline="") as file:
            writer = csv.DictWriter(file, [name for name in rows[0] if name not in without], extrasaction="ignore")
            writer.writeheader()
            writer.writerows(rows)
        return "--suppress", path

    def findings(self, trace, *options):
        return self.check(self.save(trace), *options).findings

    def verdict(self, trace, *options):
        return self.check(self.save(trace), *options).returncode

    def test_typed_rows(self):
        for row, verdict in [
            (",scores,", PASS),
            ("*,*,qk_matmul", PASS),
            ("read_before_write,,softmax", PASS),
            ("read_*,sc?res,soft*", PASS),
            (",score,", FAIL),
            ("write_after_read,scores,", FAIL),
            (",other,softmax", FAIL),
            (",scores,other*", FAIL),
            ("no_such_rule,,", UNUSABLE),
            (",,", FAIL),
            ("*,**,*", UNUSABLE),
        ]:
            result = self.check(STALE_READ, *self.typed(row))
            self.assertEqual(result.returncode, verdict, row)
            is_unused = verdict == FAIL and row != ",,"
            self.assertEqual("typed.csv:2: this suppression matches nothing" in result.stdout, is_unused, row)

    def test_a_source_line(self):
        trace = named("fill@/home/a/src/fill.c:31", "use@use.c:5").range(0, "W", 0, 8).range(1, "R", 0, 8)
        for place in "fill.c:31", "src/fill.c:31", "fill.c", "fill.c:3?", "use.c:5", "*/src/*.c:31":
            self.assertEqual(self.verdict(trace, *self.typed(f",,{place}")), PASS, place)
        for place in "fill.c:3", "ill.c:31", "use.c:31", "lib/fill.c":
            self.assertEqual(self.verdict(trace, *self.typed(f",,{place}")), FAIL, place)

    def test_a_suppression_is_no_edge(self):
        trace = named("produce", "debug_fill", "consume").range(0, "W", 0, 8).range(1, "W", 0, 8).range(2, "R", 0, 8)
        for option in self.typed(",,debug_fill"), self.pasted(self.findings(trace)):
            result = self.check(self.save(trace), *option)
            self.assertEqual((result.returncode, pairs(result)), (FAIL, [(0, 2)]))
            self.assertIn("(2 suppressed)", result.stdout)
        self.assertEqual(self.verdict(trace.edge(0, 2), *self.typed(",,debug_fill")), PASS)

    def test_a_suppressed_tensor_hides_no_other_of_the_same_pair(self):
        trace = Trace().tensor(0, "log").tensor(1, "out")
        trace.cells(0, "W", 0, [0]).cells(0, "W", 1, [0]).cells(1, "W", 0, [0]).cells(1, "W", 1, [0])
        self.assertEqual([row["tensor"] for row in self.findings(trace)], ["log", "out"])
        self.assertEqual([row["tensor"] for row in self.findings(trace, *self.typed(",log,"))], ["out"])

    def test_what_keeps_tasks_from_being_checked_cannot_pass(self):
        behind_cycle = Trace().edge(0, 1).edge(1, 0).edge(1, 2).edge(1, 3).range(2, "W", 0, 8).range(3, "W", 0, 8)
        self.assertEqual(self.verdict(behind_cycle, *self.typed("cycle,,")), FAIL)
        runs = [
            self.save(behind_cycle),
            RULES / "deadlock" / "fail",
            RULES / "duplicate_launch" / "fail",
            RULES / "incomplete_trace" / "fail",
        ]
        for run in runs:
            result = self.check(run, *self.pasted(self.check(run).findings))
            self.assertEqual(result.returncode, INCONCLUSIVE, run)
            self.assertEqual([row["rule"] for row in result.findings], ["incomplete_trace"])
        self.assertIn("cannot be suppressed", result.stdout)

    def test_a_pasted_row_follows_its_fault_to_other_addresses_ids_and_folders(self):
        before = named("fill 1@/a/k.c:3", "use 1@/a/k.c:9").range(0, "W", 0x1000, 8).range(1, "R", 0x1000, 8)
        option = self.pasted(self.findings(before))
        after = (
            named("use 7@/b/k.c:9", "fill 7@/b/k.c:3", first=50).range(51, "W", 0x9000, 64).range(50, "R", 0x9000, 4)
        )
        self.assertEqual(self.findings(after)[0]["rule"], "write_after_read")
        self.assertEqual(self.verdict(after, *option), PASS)

    def test_a_pasted_row_matches_no_other_fault(self):
        def race(writer="fill@k.c:3", reader="use@k.c:9", first=0, kinds="WR"):
            return named(writer, reader, first=first).range(first, kinds[0], 0, 8).range(first + 1, kinds[1], 0, 8)

        rows = self.findings(race())
        on_weights = named("fill@k.c:3", "use@k.c:9").tensor(0, "weights").cells(0, "W", 0, [0]).cells(1, "R", 0, [0])
        others = [on_weights, race(writer="load@k.c:3"), race(writer="fill@k.c:4"), race(kinds="RW"), race(kinds="WW")]
        for other in others:
            self.assertEqual(self.verdict(other, *self.pasted(rows)), FAIL)
        columns = list(rows[0])
        for last in "run", "func":
            cut = self.pasted(rows, without=columns[columns.index(last) + 1 :])
            self.assertEqual([self.verdict(trace, *cut) for trace in (race(), on_weights)], [PASS, FAIL], last)

        for names, other in [(("", ""), race("", "", first=2)), (("task 1", "task 2"), race("task 3", "task 4"))]:
            option = self.pasted(self.findings(race(*names)))
            self.assertEqual((self.verdict(race(*names), *option), self.verdict(other, *option)), (PASS, FAIL))
        self.assertEqual(self.verdict(race("ab", "c"), *self.pasted(self.findings(race("a*", "c")))), FAIL)

    def test_a_star_opens_one_field_of_a_pasted_row(self):
        def race(writer):
            return named(writer, "use").range(0, "W", 0, 8).range(1, "R", 0, 8)

        [row] = self.findings(race("fill"))
        self.assertEqual(self.verdict(race("load"), *self.pasted([{**row, "firstSite": "*"}])), PASS)
        self.assertEqual(self.verdict(race("load"), *self.pasted([{**row, "secondSite": "*"}])), FAIL)

    def test_a_report_is_a_baseline_whatever_its_names_and_rules(self):
        baseline = self.scratch / "baseline.csv"
        skipped = "cycle", "deadlock", "duplicate_launch", "incomplete_trace"
        runs = [run for run in RULES.glob("*/fail") if run.parent.name not in skipped]
        for run in self.save(hostile_trace()), *runs:
            count = len(self.check(run).findings)
            (self.scratch / "report.csv").rename(baseline)
            result = self.check(run, "--suppress", baseline)
            self.assertEqual(result.returncode, PASS, run)
            self.assertIn(f"({count} suppressed)", result.stdout)
            self.assertNotIn("matches nothing", result.stdout)

    def test_an_exhaustive_report_is_a_baseline_for_the_hazards_behind_others_too(self):
        needed = 0
        for seed in range(10):
            generator = random.Random(seed)
            trace = named(*(f"kernel_{generator.randrange(6)}" for _ in range(12)))
            for task in range(12):
                trace.range(task, generator.choice("RWA"), generator.randrange(3) * 4, 8)
                trace.edge(task, generator.randrange(task + 1, 14))
            plain = self.check(self.save(trace), *self.pasted(self.findings(trace)))
            needed += "--exhaustive" in plain.stdout
            self.assertEqual(self.verdict(trace, *self.pasted(self.findings(trace, "--exhaustive"))), PASS, seed)
        self.assertGreater(needed, 5)

    def test_an_exhaustive_report_keeps_two_arguments_of_one_task_apart(self):
        run = self.save(named("fill", "add").range(0, "W", 0, 16).range(1, "R", 0, 8).range(1, "R", 8, 8))
        (run / "dep_verify_dump" / "task_operands.csv").write_text(
            "seqNo,taskId,accessType,base,end,name\n0,1,R,0,8,x\n0,1,R,8,16,y\n"
        )
        self.assertEqual(len(self.check(run).findings), 1)
        rows = self.check(run, "--exhaustive").findings
        self.assertEqual([row["secondSite"] for row in rows], ["add, x", "add, y"])
        self.assertEqual([self.check(run, *self.pasted(some)).returncode for some in (rows[:1], rows)], [FAIL, PASS])

    def test_the_row_of_an_unusable_run_silences_nothing(self):
        rows = self.findings(Trace().cells(0, "?", 0, [0]))
        self.assertEqual([row["rule"] for row in rows], ["unusable_input"])
        self.assertEqual(self.check(STALE_READ, *self.pasted(rows)).returncode, FAIL)


if __name__ == "__main__":
    unittest.main()
