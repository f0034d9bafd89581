"""The JSON, JUnit and HTML files of `check` and `run`."""

import unittest
import xml.etree.ElementTree as ET

from harness import BUILD, FAIL, INCONCLUSIVE, UNUSABLE, depverify
from traces import (
    HOSTILE_NAMES,
    NOT_UTF8_SHOWN,
    ReportCase,
    Trace,
    embedded_report,
    hostile_trace,
    many_races,
    mixed_trace,
)


class Formats(ReportCase):
    def reports(self, *runs_and_options):
        self.json, self.xml, self.page = (self.fresh() / name for name in ("r.json", "r.xml", "r.html"))
        return self.check(*runs_and_options, "--json", self.json, "--junit", self.xml, "--html", self.page)

    def test_json_has_the_findings_of_the_csv(self):
        result = self.reports(self.save(mixed_trace()))
        [run] = self.valid_json(self.json.read_text())["runs"]
        self.assertEqual(len({row["rule"] for row in result.findings}), 6)
        self.assertEqual(run["counts"]["errors"] + run["counts"]["warnings"], len(result.findings))
        for row, finding in zip(result.findings, run["findings"], strict=True):
            same = {"func": "function", "cell": "cells", "seqNo": "batch"}
            for column in "category", "rule", "slot", "tensor", "func", "cell", "message", "level", "seqNo", "group":
                self.assertEqual(row[column], str(finding.get(same.get(column, column), "")))
            for role in "first", "second":
                self.assertEqual(row[f"{role}TaskId"], str(finding.get(role, {}).get("task", "")))
                self.assertEqual(row[f"{role}Row"], finding.get(role, {}).get("row", ""))

    def test_addresses_and_streams_are_texts(self):
        self.reports(self.save(mixed_trace()))
        findings = self.valid_json(self.json.read_text())["runs"][0]["findings"]
        [reader] = [finding["first"] for finding in findings if finding["rule"] == "write_after_read"]
        self.assertEqual((reader["address"], reader["stream"]), (hex(2**63), hex(2**64 - 1)))

    def test_any_name_survives(self):
        self.reports(hostile_trace().save(self.fresh() / 'a "<run>" & more'))
        for report in self.valid_json(self.json.read_text()), embedded_report(self.page):
            tensors = [finding["tensor"] for finding in report["runs"][0]["findings"]]
            self.assertEqual(tensors, [*HOSTILE_NAMES, NOT_UTF8_SHOWN])
        [suite] = ET.parse(self.xml).getroot()
        self.assertTrue(suite.get("name").endswith('a "<run>" & more'))
        names = [case.get("name") for case in suite.iter("testcase")]
        self.assertIn(HOSTILE_NAMES[2], names[2])
        self.assertIn("two\\x0alines\\x1b[31m", names[5])

    def test_every_run_is_there_with_its_verdict(self):
        folder = self.fresh()
        Trace().cells(0, "W", 0, [0]).save(folder / "a")
        many_races(30, 1).save(folder / "b")
        Trace().cells(0, "?", 0, [0]).save(folder / "c")
        Trace().cells(0, "W", 0, None).cells(1, "R", 0, [0]).save(folder / "d")
        self.assertEqual(self.reports(folder).returncode, UNUSABLE)
        for report in self.valid_json(self.json.read_text()), embedded_report(self.page):
            self.assertEqual(report["verdict"], "UNUSABLE")
            self.assertEqual([run["verdict"] for run in report["runs"]], ["PASS", "FAIL", "UNUSABLE", "INCONCLUSIVE"])
            self.assertIn("column accessType", report["runs"][2]["summary"])

        suites = ET.parse(self.xml).getroot()
        outcomes = [[child.tag for child in suite.find("testcase")] for suite in suites]
        self.assertEqual(outcomes, [[], ["failure"], ["error"], ["skipped"]])
        for suite in suites:
            for count, tag in {"tests": "testcase", "failures": "failure", "errors": "error"}.items():
                self.assertEqual(int(suite.get(count)), len(list(suite.iter(tag))))
        self.assertIn("and 10 more", suites[1].find("testcase/failure").text)

    def test_junit_cases_keep_their_names_from_run_to_run(self):
        def names(stamp, base):
            folder = self.fresh()
            trace = Trace().label(base, "fill").label(base + 1, "use").label(base + 2, "fill").label(base + 3, "use")
            trace.range(base, "W", base, 8).range(base + 1, "R", base, 8)
            trace.cells(base + 2, "W", 0, [base]).cells(base + 3, "R", 0, [base])
            for name in f"output_{stamp}_{base}_a", f"output_{stamp}_{base}_b", f"process_{base}_host_0":
                trace.save(folder / name)
            self.reports(folder)
            suites = ET.parse(self.xml).getroot()
            return [(suite.get("name"), *case.attrib.values()) for suite in suites for case in suite.iter("testcase")]

        first = names("20260101_120000", 4096)
        self.assertEqual(first, names("20260202_130000", 123456))
        self.assertEqual(len(set(first)), 6)
        self.assertEqual(first[0], ("output", "output", "read_before_write: fill fill:7 -> use use:7"))

    def test_output_does_not_depend_on_jobs(self):
        trace = many_races(5000, 7)
        for i in range(0, 5000, 3):
            trace.label(2 * i << 16, f"task {i}").tensor(i % 6, f"tensor {i % 6}")
        run, outputs = self.save(trace), set()
        for jobs in 1, 2, 5:
            self.assertEqual(self.reports(run, "--jobs", jobs).returncode, FAIL)
            outputs.add(tuple(path.read_bytes() for path in (self.json, self.xml, self.page)))
        self.assertEqual(len(outputs), 1)

    def test_a_full_page_keeps_the_rare_fault(self):
        trace = Trace().tensor(1, "rare").cells(3000 << 16, "W", 1, None).cells(3001 << 16, "W", 1, [0])
        for op in range(1500):
            trace.cells(op, "W", 0, [op]).cells(1 << 16 | op, "R", 0, [op])
        self.reports(self.save(trace))
        [run] = embedded_report(self.page)["runs"]
        self.assertEqual((run["counts"]["faults"], len(run["findings"])), (1501, 1000))
        self.assertEqual(run["findings"][-1]["tensor"], "rare")

    def test_standard_output_holds_the_report_alone(self):
        run = self.save(Trace().cells(0, "W", 0, None).cells(1, "R", 0, [0]))
        result = depverify("check", run, "--json", "-")
        self.assertEqual(result.returncode, INCONCLUSIVE)
        self.assertEqual(self.valid_json(result.stdout)["verdict"], "INCONCLUSIVE")
        self.assertIn("INCONCLUSIVE: 1 warning", result.stderr)
        self.assertTrue((run / "dep_check_report.csv").exists())
        self.refuse("cannot both go to standard output", "check", run, "--json", "-", "--junit", "-")
        self.refuse("cannot write", "check", run, "--html", self.scratch / "no/such/page.html")

    def test_run_writes_them_too(self):
        report = self.scratch / "r.json"
        depverify("run", "--dir", self.scratch, "--json", report, "--", BUILD / "depverify-demo", "--drop-edge", 1)
        self.assertEqual(self.valid_json(report.read_text())["runs"][0]["findings"][0]["tensor"], "scores")


if __name__ == "__main__":
    unittest.main()
