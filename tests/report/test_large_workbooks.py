"""Workbooks at their limits, and in LibreOffice."""

import re
import resource
import signal
import subprocess
import unittest
import zipfile

from harness import UNUSABLE, depverify, read_rows
from traces import HOSTILE_NAMES, NOT_UTF8_SHOWN, ReportCase, Trace, hostile_trace, many_races

SHEET_ROWS = 2**20
ALL_SHEETS_AS_CSV = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false,false,false,-1"


class LargeWorkbooks(ReportCase):
    def test_a_long_table_goes_on_in_another_sheet_in_little_memory(self):
        run, book = self.save(Trace().cells(0, "W", 0, [0])), self.scratch / "run.xlsx"
        rows = "".join(f"model {i}\n" for i in range(SHEET_ROWS + 1))
        (run / "dep_verify_dump/op_models.csv").write_text(f"modelName\n{rows}")
        limit = len(rows) * 2 // 3
        self.succeed(
            "export", run, "--xlsx", book, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))
        )
        with zipfile.ZipFile(book) as archive:
            names = re.findall(r'<sheet name="(.*?)"', archive.read("xl/workbook.xml").decode())
            full, rest = (archive.read(f"xl/worksheets/sheet{len(names) - back}.xml").decode() for back in (1, 0))
        self.assertEqual(names[-2:], ["op_models", "op_models (2)"])
        self.assertIn(f'<c r="A{SHEET_ROWS}" s="2" t="inlineStr"><is><t>model {SHEET_ROWS - 2}<', full[-500:])
        self.assertEqual(
            re.findall("<t>(.*?)</t>", rest), ["modelName", f"model {SHEET_ROWS - 1}", f"model {SHEET_ROWS}"]
        )

    def test_no_room_is_an_error_and_not_a_short_workbook(self):
        def limit_file_size():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (200000, 200000))

        book = self.fresh() / "run.xlsx"
        result = depverify("export", self.save(many_races(1000, 1)), "--xlsx", book, preexec_fn=limit_file_size)
        self.assertEqual(result.returncode, UNUSABLE)
        self.assertIn("cannot write", result.stderr)
        self.assertEqual(list(book.parent.iterdir()), [])

    def test_libreoffice_shows_every_name_and_address_as_it_is(self):
        run = self.save(hostile_trace().range(2**48 - 1, "W", 2**63 + 1, 8).cells(0, "R", 99, range(0, 40000, 2)))
        self.succeed("export", run, "--xlsx", self.scratch / "run.xlsx")
        profile = f"-env:UserInstallation={self.fresh().as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", ALL_SHEETS_AS_CSV, "run.xlsx"]
        subprocess.run(command, cwd=self.scratch, check=True, capture_output=True)

        names = [row["tensorName"] for row in read_rows(self.scratch / "run-slot_mapping.csv")]
        for shown, name in zip(names, [*HOSTILE_NAMES, NOT_UTF8_SHOWN], strict=True):
            self.assertEqual(*(re.sub("[^\n -\ufffd]", "", text) for text in (shown, name)))
        [row] = read_rows(self.scratch / "run-mem_rawtensor_access.csv")
        self.assertEqual((row["base"], row["taskId"]), (str(2**63 + 1), str(2**48 - 1)))
        self.assertEqual(len(read_rows(self.scratch / "run-findings.csv")), len(names))
        self.assertTrue(read_rows(self.scratch / "run-long cells.csv")[-1]["piece"].endswith(";39998]"))


if __name__ == "__main__":
    unittest.main()
