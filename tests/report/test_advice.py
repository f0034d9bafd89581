"""Findings of device code and of jobs speak in the caller's terms."""

import unittest

from jobs import DEADLOCK_OF_RANKS
from traces import ReportCase

TWO_WRITERS = "task a on {}; W a addr 0 8; task b on {}; W b addr 0 8"


def ring(size):
    """Each rank writes to the next one's buffer, which that rank reads, and nothing waits."""
    lines = []
    for rank in range(size):
        own, next_one = 4096 + rank * 64, 4096 + (rank + 1) % size * 64
        tasks = [f"task put on s; W put addr {next_one} {next_one + 64}", f"task sum on t; R sum addr {own} {own + 64}"]
        lines += [f"rank {rank} of {size}; share inbox 4096 8192", *(tasks if rank > 1 else tasks[::-1])]
    return "\n".join(lines)


class Advice(ReportCase):
    def message(self, scenario):
        [finding] = self.check(self.play(scenario)).findings
        return finding["message"]

    def test_each_kind_of_missing_order_has_its_own_fix(self):
        for scenario, fix in [
            (
                TWO_WRITERS.format("s", "t"),
                "record an event on stream 's' after a[0] op 0 and wait for it on stream 't'",
            ),
            (
                TWO_WRITERS.format("s", "host"),
                "make the host wait for a[0] op 0 before b[1] op 0, by synchronising stream 's'",
            ),
            (
                "task a on host; W a addr 0 8; thread 2; task b on s; W b addr 0 8",
                "launch b[1] op 0 only once host thread",
            ),
            ("task a on s; W a addr 0 8; task b early s; W b addr 0 8", "b[1] op 0 is launched early"),
            (
                "task a on 0; W a addr 0 8; device 1; task b on 0; W b addr 0 8",
                "on the default stream of device 0 after a[0] op 0 and wait for it on the default stream of device 1",
            ),
            (
                "task a on s; W a addr 0 8; add a n 1; task b on t; add b n 1; task c on u; await c n 1; R c addr 0 8",
                "raise the wait from 1 to 2 where c[2] op 0 waits for signal 'n'",
            ),
            ("task a on s; meet a k 2; W a addr 0 8; task b on t; meet b k 2; R b addr 0 8", "no wait can order them"),
            ("task a; W a addr 0 8; task b; holds b guard; W b addr 0 8", "the lock 'guard' that only b[1] op 0 holds"),
        ]:
            self.assertIn(fix, self.message(scenario))

    def test_a_buffer_goes_by_its_name_and_offsets(self):
        scenario = "task new on host; alloc new weights 4096 8192 data; task a on s; W a addr 4100 4200"
        message = self.message(f"{scenario}; task b on t; R b addr 4160 5000")
        self.assertIn("read before write of 'weights', bytes 64-103,", message)
        self.assertNotIn("0x", message)

    def test_a_warning_says_which_hazard_it_would_be(self):
        message = self.message("task a on s; Rsome a addr 0 256; task b on t; W b addr 0 128")
        self.assertRegex(message, "^possible write after read of .*; only a warning because")

    def test_a_gap_gives_its_reason(self):
        result = self.check(self.play(TWO_WRITERS.format("s", "t") + "; gap order"))
        self.assertEqual([finding["level"] for finding in result.findings], ["warning", "warning"])
        self.assertIn("the scenario hides order", result.findings[1]["message"])

    def test_a_deadlock_lists_its_circle_rank_by_rank(self):
        report = self.scratch / "report.json"
        result = self.check(self.play(DEADLOCK_OF_RANKS), "--json", report)
        [finding] = self.valid_json(report.read_text())["runs"][0]["findings"]
        self.assertEqual(sorted(step["rank"] for step in finding["steps"]), [0, 0, 1, 1])
        for step in finding["steps"]:
            self.assertIn(f"{step['name']} on rank {step['rank']} {step['text']}", result.stdout)
            self.assertIn(step["text"], finding["message"])

    def test_the_same_fault_on_every_rank_reads_as_one(self):
        report = self.scratch / "report.json"
        result = self.check(self.play(ring(4)), "--json", report)
        self.assertEqual(result.stdout.count("error:"), 1)
        self.assertRegex(result.stdout, r"key 1, bytes \d+-\d+, between ranks \d and \d")
        self.assertIn("recurs in 3 more instances, on 4 ranks", result.stdout)
        self.assertEqual({row["rule"] for row in result.findings}, {"read_before_write", "write_after_read"})
        ranks = [(int(row["firstRank"]), int(row["secondRank"])) for row in result.findings]
        self.assertEqual(sorted(map(sorted, ranks)), [[0, 1], [0, 3], [1, 2], [2, 3]])
        [run] = self.valid_json(report.read_text())["runs"]
        self.assertEqual([(finding["first"]["rank"], finding["second"]["rank"]) for finding in run["findings"]], ranks)

        first_row = self.scratch / "accepted.csv"
        first_row.write_text("\n".join((self.scratch / "report.csv").read_text().splitlines()[:2]))
        self.assertIn(
            "PASS: no findings (6 suppressed)", self.check(self.play(ring(6)), "--suppress", first_row).stdout
        )


if __name__ == "__main__":
    unittest.main()
