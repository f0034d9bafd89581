"""Other people's msprof captures match msprof's own summaries, and their acl.json files are accepted."""

import csv
import io
import subprocess
import unittest

from harness import BUILD, INCONCLUSIVE, Case, depverify, read_rows, shared

CAPTURES, CONFIGURATIONS = shared("msprof"), shared("acl")


def identity(row):
    return row["Device_id"], row["Stream ID"], row["Task ID"], row["Context ID"]


def as_printed_today(row):
    return {column.replace("Block Num", "Block Dim"): value.replace("FORMAT_ND", "ND") for column, value in row.items()}


class RealInputs(Case):
    def imported(self, capture):
        run = self.fresh() / "run"
        result = depverify("import", "msprof", capture, "-o", run)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(self.check(run).returncode, INCONCLUSIVE)
        return list(csv.DictReader(io.StringIO(depverify("ops", run, "--format", "summary").stdout)))

    def test_every_kernel_row_matches_op_summary(self):
        compared = 0
        for summary in sorted(CAPTURES.glob("*/mindstudio_profiler_output/op_summary*.csv")):
            with self.subTest(summary.parts[-3]):
                rows = self.imported(summary.parents[1])
                ours = {identity(row): row for row in rows}
                self.assertEqual(len(ours), len(rows))
                for theirs in map(as_printed_today, read_rows(summary)):
                    if theirs["Task Type"] != "PLACE_HOLDER_SQE":
                        row = ours.pop(identity(theirs))
                        self.assertEqual(row, {column: theirs[column] for column in row})
                        compared += 1
                self.assertLessEqual({row["Op Name"] for row in ours.values()}, {"N/A"})
        self.assertGreater(compared, 0)

    def test_a_capture_without_a_summary(self):
        rows = self.imported(CAPTURES / "div-basic")
        self.assertEqual([(row["OP Type"], row["Block Dim"]) for row in rows], [("div_kernel", "20")] * 510)

    def test_users_configurations(self):
        expected = {"matmul": 16, "scattersub": 16, "exception": 0, "profiler_only": 0, "torch_npu_default": 0}
        for name, dumps in expected.items():
            folder, (configuration,) = self.fresh(), (CONFIGURATIONS / name).glob("*.json")
            command = [BUILD / "depverify-demo-ops", "--record", "run", "--dump", configuration]
            subprocess.run(command, cwd=folder, check=True)
            self.assertEqual(len(list(folder.glob("dump/**/*.npy"))), dumps)


if __name__ == "__main__":
    unittest.main()
