"""Traces and a report go through LibreOffice Calc, into a workbook and back."""

import shutil
import subprocess
import unittest
import zipfile

from harness import PASS, read_rows
from tables import FORMAT_1, FORMAT_2, MEMORY, PYPTO, TraceCase, files_of, range_row

# Separator, quote and UTF-8.
COMMAS, SEMICOLONS = "44,34,76", "59,34,76"


class LibreOffice(TraceCase):
    def convert(self, paths, *options):
        folder = self.fresh()
        profile = f"-env:UserInstallation={(self.scratch / 'profile').as_uri()}"
        subprocess.run(
            ["soffice", profile, "--headless", *options, "--outdir", folder, *paths], check=True, capture_output=True
        )
        return sorted(folder.iterdir())

    def save_again(self, paths, dialect):
        """Returns the files in which Calc saw a formula."""
        folder = self.fresh()
        copies = [shutil.copyfile(path, folder / f"{i:02}.csv") for i, path in enumerate(paths)]
        workbooks = self.convert(copies, f"--infilter=CSV:{COMMAS}", "--convert-to", "xlsx")
        saved = self.convert(workbooks, "--convert-to", f"csv:Text - txt - csv (StarCalc):{dialect}")
        for source, path in zip(saved, paths, strict=True):
            shutil.copyfile(source, path)
        return [path for path, workbook in zip(paths, workbooks, strict=True) if self.has_formula(workbook)]

    def has_formula(self, workbook):
        with zipfile.ZipFile(workbook) as archive:
            return b"</f>" in archive.read("xl/worksheets/sheet1.xml")

    def test_traces_keep_their_findings(self):
        sources = [FORMAT_1, FORMAT_2, PYPTO / "fault_rt_two_stage_partial", PYPTO / "splitk_atomic"]
        for dialect in COMMAS, SEMICOLONS:
            runs = [self.copy(source) for source in sources]
            long_addresses = self.typed({MEMORY: [range_row(0, "W", 2**63, 64)]})
            paths = [path for run in [*runs, long_addresses] for path in files_of(run)]
            self.assertEqual(self.save_again(paths, dialect), [])
            for run, source in zip(runs, sources, strict=True):
                self.assert_same(self.check(run), self.check(source))
            self.assert_refused(self.check(long_addresses), "column base", "a spreadsheet rounded it")

    def test_a_report_keeps_its_rows_and_runs_no_name(self):
        findings = self.check(FORMAT_1, "--exhaustive").findings
        report = (self.scratch / "report.csv").rename(self.scratch / "saved.csv")
        unguarded = self.scratch / "unguarded.csv"
        unguarded.write_text("name\n=1+1\n")
        self.assertEqual(self.save_again([report, unguarded], COMMAS), [unguarded])
        self.assertEqual(read_rows(report), findings)
        self.assertEqual(self.check(FORMAT_1, "--suppress", report).returncode, PASS)


if __name__ == "__main__":
    unittest.main()
