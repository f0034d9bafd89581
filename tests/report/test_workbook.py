"""`depverify export --xlsx`, as a library reads it."""

import shutil
import subprocess
import unittest

import openpyxl
from harness import BUILD, read_rows
from jobs import RACE_OF_RANKS, Scenario
from traces import HOSTILE_NAMES, NOT_UTF8_SHOWN, ReportCase, Trace, hostile_trace, listed, mixed_trace, read_sheets


class Workbook(ReportCase):
    def export(self, run, *options):
        self.book = self.fresh() / "run.xlsx"
        self.succeed("export", run, "--xlsx", self.book, *options)
        return read_sheets(self.book)

    def test_findings_are_those_of_the_csv(self):
        run = self.save(mixed_trace())
        findings = self.export(run)["findings"]
        for row, cells in zip(self.check(run).findings, findings, strict=True):
            del row["run"]
            self.assertEqual(row, {column: "" if cells[column] is None else str(cells[column]) for column in row})
        self.assertEqual(findings[0]["secondTask"], "softmax")

    def test_sheets_are_ready_to_use(self):
        trace = mixed_trace()
        sheets = self.export(self.save(trace))
        self.assertEqual(set(sheets), {"findings", "verdict", *trace.rows})
        self.assertIn({"key": "verdict", "value": "FAIL"}, sheets["verdict"])
        for sheet in openpyxl.load_workbook(self.book):
            self.assertEqual((sheet.freeze_panes, sheet.auto_filter.ref), ("A2", sheet.dimensions))
        widths = openpyxl.load_workbook(self.book)["mem_rawtensor_access"].column_dimensions
        self.assertGreater(max(column.width for column in widths.values()), len(str(2**63)))

        row = sheets["dyn_slot_access"][1]
        self.assertEqual((row["slotIdx"], row["tensor"], row["taskId"], row["task"]), (0, "scores", 2, "softmax"))
        self.assertEqual(sheets["mem_rawtensor_access"][0]["base"], str(2**63))
        self.assertEqual(sheets["stream_launches"][0]["stream"], hex(2**64 - 1))

    def test_order_passes_through_joins(self):
        edges = self.export(self.save(mixed_trace()))["dyn_stitch_edges"]
        self.assertCountEqual(
            [(row["seqNo"], row["producerTaskId"], row["consumerTaskId"], row["stitchKind"]) for row in edges],
            [(0, 0, 1, "partial"), (0, 2, 9, "reuse"), (0, 0, 2, "event"), (0, 10, 2, "event")]
            + [(1, 0, 1, "default"), (1, 1, 0, "default")],
        )

    def test_names_stay_text(self):
        sheets = self.export(self.save(hostile_trace().tensor(50, "007").tensor(51, "'=guarded")))
        names = [row["tensorName"] for row in sheets["slot_mapping"]]
        self.assertEqual(names, [*HOSTILE_NAMES, NOT_UTF8_SHOWN, "007", "=guarded"])
        cells = [cell for sheet in openpyxl.load_workbook(self.book) for row in sheet.rows for cell in row]
        self.assertEqual({cell.data_type for cell in cells}, {"s", "n"})

    def test_a_long_cell_is_kept_whole(self):
        cells, name = range(0, 40000, 2), "长_x0041_" * 9000
        sheets = self.export(self.save(Trace().cells(0, "W", 0, cells).tensor(1, name)))
        self.assertRegex(sheets["dyn_slot_access"][0]["cellIdxList"], r"^\(whole in sheet 'long cells', from row 2\)")
        for sheet, whole in ("dyn_slot_access", listed(cells)), ("slot_mapping", name):
            pieces = [row["piece"] for row in sheets["long cells"] if (row["sheet"], row["row"]) == (sheet, 2)]
            self.assertEqual("".join(pieces), whole)

    def test_a_file_saved_by_a_spreadsheet_keeps_its_own_columns(self):
        run = self.save(Trace().cells(0, "W", 0, [0]))
        (run / "dep_verify_dump/slot_mapping.csv").write_text(
            '\ufeffMy slots\r\nremark;TensorName;SLOTROLE;runtimeSlotIdx\r\n"a;b";x;INPUT;0\r\n;;;\r\n1.5;y;INPUT;1'
        )
        rows = [tuple(row.values()) for row in self.export(run)["slot_mapping"]]
        self.assertEqual(rows, [("a;b", "x", "INPUT", 0), (1.5, "y", "INPUT", 1)])

    def test_operator_tables(self):
        run = self.scratch / "run"
        subprocess.run([BUILD / "depverify-demo-ops", "--record", run], check=True, capture_output=True)
        sheets = self.export(run)
        self.assertEqual(set(sheets) - {"findings", "verdict"}, {path.stem for path in run.glob("*/*.csv")})
        rows = read_rows(run / "dep_verify_dump/op_tensors.csv")
        self.assertEqual([row["address"] for row in sheets["op_tensors"]], [row["address"] for row in rows])
        self.assertIn("conv1", {row["task"] for row in sheets["op_tensors"]})

    def test_the_ranks_of_a_job_share_their_sheets(self):
        job, book = Scenario(RACE_OF_RANKS).record(self.fresh()), self.scratch / "job.xlsx"
        for paths in [job], [job / "rank1", job / "rank0"]:
            self.succeed("export", *paths, "--xlsx", book)
            sheets = read_sheets(book)
            rows = [(row["rank"], row["task"], row["base"]) for row in sheets["mem_rawtensor_access"]]
            self.assertEqual(rows, [(0, "put[0] op 0", "0"), (1, "get[0] op 0", "128")])
            self.assertIn("between ranks 0 and 1", sheets["findings"][0]["message"])
        self.refuse("2 runs or jobs", "export", job, self.save(Trace().edge(0, 1)), "--xlsx", book)
        shutil.rmtree(job / "rank0")
        self.assertEqual({row["rank"] for row in self.export(job)["trace_info"]}, {1})

    def test_every_file_that_the_recorder_writes_has_all_its_rows(self):
        job = self.fresh()
        subprocess.run([BUILD / "tests/record_every_file", job], check=True, capture_output=True)
        sheets, files = self.export(job), {path.stem for path in job.glob("*/*/*.csv")}
        self.assertEqual(set(sheets) - {"findings", "verdict"}, files)
        for name in files - {"dyn_stitch_edges"}:
            self.assertEqual(len(sheets[name]), sum(len(read_rows(path)) for path in job.glob(f"*/*/{name}.csv")), name)

    def test_a_failure_leaves_no_file(self):
        run, book = self.save(Trace().cells(0, "W", 0, [0])), self.fresh() / "run.xlsx"
        book.write_text("old")
        (run / "dep_verify_dump/op_alerts.csv").write_text("no\nheader\nhere\n")
        self.refuse("op_alerts.csv:1", "export", run, "--xlsx", book)
        self.assertEqual(list(book.parent.iterdir()), [])
        self.refuse("needs a regular file", "export", run, "--xlsx", "-")


if __name__ == "__main__":
    unittest.main()
