"""Every report, on every trace that PyPTO wrote."""

import json
import unittest
import xml.etree.ElementTree as ET
import zipfile

import openpyxl
from harness import read_rows, shared
from traces import ReportCase, embedded_report, read_sheets

TRACES = shared("pypto")
EXPECTED = {row["trace"]: row["verdict"] for row in read_rows(TRACES / "expected.csv")}


class RealTraces(ReportCase):
    def test_the_reports_of_check_agree(self):
        runs = [TRACES / name if (TRACES / name).is_dir() else self.copy(TRACES / name) for name in EXPECTED]
        data, xml, page = (self.scratch / name for name in ("r.json", "r.xml", "r.html"))
        rows = self.check(*runs, "--parallel-batches", "none", "--json", data, "--junit", xml, "--html", page).findings
        report = self.valid_json(data.read_text())
        for each in report, embedded_report(page):
            self.assertEqual([run["verdict"] for run in each["runs"]], list(EXPECTED.values()))
        messages = [finding["message"] for run in report["runs"] for finding in run["findings"]]
        self.assertEqual(messages, [row["message"] for row in rows])
        cases = [len(suite.findall("testcase/*")) for suite in ET.parse(xml).getroot()]
        self.assertEqual(cases, [run["counts"]["faults"] for run in report["runs"]])

        for run in report["runs"]:
            for finding in [finding for finding in run["findings"] if "action" in finding.get("first", {})][:2]:
                tasks = finding["first"]["task"], finding["second"]["task"]
                answer = self.succeed("explain", run["run"], *tasks, "--batch", finding["batch"]).stdout
                self.assertRegex(answer, "(?s)^UNORDERED.*they conflict in no order")

    def test_every_small_trace_is_exported(self):
        book, dot = self.scratch / "run.xlsx", self.scratch / "run.dot"
        for run in [TRACES / name for name in EXPECTED if (TRACES / name).is_dir()]:
            with self.subTest(run.name):
                self.succeed("export", run, "--xlsx", book, "--dot", dot, "--task", 0)
                self.assertIn("t0", [node["name"] for node in self.render(dot.read_text())["objects"]])
                with zipfile.ZipFile(book) as archive:
                    topo = ET.fromstring(archive.read("xl/worksheets/sheet3.xml"))
                self.assertEqual(len(topo.findall(".//{*}row")), len(read_rows(run / "dyn_topo.txt")) + 1)

    def test_a_large_trace_is_explained_and_drawn(self):
        run = self.copy(TRACES / "large_stencil_wide")
        edge = next(row for row in read_rows(run / "dyn_topo.txt") if row["successors"])
        answer = self.succeed("explain", run, edge["taskId"], edge["successors"], "--batch", edge["seqNo"]).stdout
        self.assertRegex(answer, "^ORDERED.*1 edge\n")
        graph = self.render(self.succeed("export", run, "--dot", "-", "--task", edge["taskId"]).stdout)
        self.assertIn(f"t{edge['successors']}", [node["name"] for node in graph["objects"]])

    def test_a_large_trace_becomes_a_workbook(self):
        run, book = self.copy(TRACES / "model_qwen3_gated_delta"), self.scratch / "run.xlsx"
        self.succeed("export", run, "--xlsx", book)
        rows = {sheet.title: sheet.max_row - 1 for sheet in openpyxl.load_workbook(book, read_only=True)}
        for path in [run / "dyn_topo.txt", *run.glob("*/*.csv")]:
            self.assertEqual(rows[path.stem], len(read_rows(path)))

    def test_hashes_tails_and_names_in_the_workbook(self):
        run, book = TRACES / "stencil", self.scratch / "run.xlsx"
        self.succeed("export", run, "--xlsx", book)
        names = {row["funcKey"]: row["rawName"] for row in read_rows(run / "dep_verify_dump/static_topo.csv")}
        for row, cells in zip(read_rows(run / "dyn_topo.txt"), read_sheets(book)["dyn_topo"], strict=True):
            successors = filter(None, [row["successors"], *row.get(None, [])])
            self.assertEqual(cells["successors"], f"[{';'.join(successors)}]")
            self.assertEqual((cells["rootHash"], cells["function"]), (row["rootHash"], names[row["rootIndex"]]))

    def test_an_edge_lost_in_one_launch(self):
        run = self.copy(TRACES / "relaunch_same_shape")
        lines = (run / "dyn_topo.txt").read_text().splitlines()
        second = lines.index(lines[1], 2)
        lines[second], _, lost = lines[second].rpartition(",")
        (run / "dyn_topo.txt").write_text("\n".join(lines) + "\n")
        answers = [self.succeed("explain", run, 0, lost, "--launch", launch).stdout for launch in (1, 2, 3)]
        self.assertEqual([answer.split(":")[0] for answer in answers], ["ORDERED", "UNORDERED", "ORDERED"])
        self.assertIn("dashed, penwidth", self.succeed("export", run, "--dot", "-", "--launch", 2).stdout)
        self.assertEqual(json.loads(self.check(run, "--json", "-").stdout)["runs"][0]["findings"][0]["launch"], 2)


if __name__ == "__main__":
    unittest.main()
