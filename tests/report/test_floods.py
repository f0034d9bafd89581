"""Where a whole sync is missing, reports name each fault and count the rest."""

import unittest
import xml.etree.ElementTree as ET

from harness import FAIL, PASS
from traces import ReportCase, Trace, many_races

FORMATS = "json", "junit", "html"


class Floods(ReportCase):
    def reports(self, run):
        self.paths = {name: self.scratch / name for name in FORMATS}
        return self.check(run, *(word for name in FORMATS for word in (f"--{name}", self.paths[name])))

    def test_up_to_the_stated_size_every_finding_is_listed(self):
        self.assertEqual(len(self.check(self.save(many_races(10000, 2))).findings), 10000)

    def test_a_flood_is_counted_and_its_rare_fault_is_named(self):
        trace = many_races(30000, 2).tensor(9, "rare").cells(1 << 32, "W", 9, [0]).cells(1 << 33, "R", 9, [0])
        run = self.save(trace)
        result = self.reports(run)
        self.assertIn("30001 errors", result.stdout)
        self.assertIn("reports list 201 of these findings", result.stdout)
        self.assertEqual(result.stdout.count("recurs in 14999 more instances"), 2)
        self.assertEqual(
            {(row["slot"], row["instances"]) for row in result.findings}, {("0", "15000"), ("1", "15000"), ("9", "1")}
        )
        self.assertGreater(max(int(row["cell"].strip("[]")) for row in result.findings), 29000)

        counts = self.valid_json(self.paths["json"].read_text())["runs"][0]["counts"]
        self.assertEqual((counts["errors"], counts["faults"], counts["listed"]), (30001, 3, 201))
        self.assertIn("and 14980 more", ET.parse(self.paths["junit"]).find(".//failure").text)
        self.assertEqual(len(self.check(run, "--exhaustive").findings), 30001)

    def test_no_report_outgrows_the_trace_even_if_each_finding_is_a_fault(self):
        run = self.save(many_races(40000, 40000))
        result = self.reports(run)
        self.assertEqual(result.returncode, FAIL)
        self.assertIn(f"leave out {40000 - len(result.findings)} faults", result.stdout)
        size = (run / "dep_verify_dump" / "dyn_slot_access.csv").stat().st_size
        for path in self.scratch / "report.csv", *self.paths.values():
            self.assertLess(path.stat().st_size, size, path.name)

    def test_a_suppressed_flood_hides_nothing(self):
        trace = Trace().add("slot_cell_table", 0, "partial", "[1]", 1)
        for task in range(20000):
            trace.cells(task << 16, "R", 0, [5])
        accepted = self.scratch / "accepted.csv"
        accepted.write_text("rule,tensor,func\nout_of_bounds,,\n")
        self.assertEqual(self.check(self.save(trace), "--suppress", accepted).returncode, PASS)
        result = self.check(self.save(trace.cells(1, "W", 1, [0]).cells(2, "W", 1, [0])), "--suppress", accepted)
        self.assertIn("FAIL: 1 error (20000 suppressed)", result.stdout)


if __name__ == "__main__":
    unittest.main()
