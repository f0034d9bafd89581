"""Unusable input is refused with its file, line, column and cause, and harmless damage is not."""

import os
import unittest
import zipfile

from harness import FAIL, PASS
from tables import (
    CELLS,
    EDGES,
    FORMAT_1,
    GRIDS,
    HEADERS,
    INFO,
    MEMORY,
    PYPTO,
    SLOTS,
    STATIC,
    TOPO,
    TraceCase,
    cell_row,
    drop_column,
    files_of,
    map_columns,
    path_of,
    range_row,
    set_field,
)

FAULTY_PYPTO = PYPTO / "fault_rt_two_stage_partial"
ONLY_NAMES = "func_names.csv", "mem_range_names.csv", "op_tensors.csv", "task_labels.csv"
BAD_FIELDS = [
    (FORMAT_1, MEMORY, "base", "9.39342E+13", "a spreadsheet rounded it"),
    (FORMAT_1, MEMORY, "end", "9,39342E+13", "import this column as text"),
    (FORMAT_1, MEMORY, "end", "1", "below the base"),
    (FORMAT_1, MEMORY, "base", str(2**64), "does not fit in 64 bits"),
    (FORMAT_1, MEMORY, "base", "65,536", "plain digits"),
    (FORMAT_1, MEMORY, "base", "65.000", "plain digits"),
    (FORMAT_1, MEMORY, "shape", "[4]", "1 dimensions, but rawShape has 2"),
    (FORMAT_1, MEMORY, "shape", "[-1;4]", "negative"),
    (FORMAT_1, MEMORY, "rawShape", "[1;1;1;1;1;1;1;1;1]", "limit of 8 dimensions"),
    (FORMAT_1, MEMORY, "rawShape", "[64;1000000]", "more elements"),
    (FORMAT_1, CELLS, "taskId", "7", "disagrees with funcIdx 0 and opIdx 0"),
    (FORMAT_1, CELLS, "seqNo", str(2**32), "outside the limits 0 to 4294967295"),
    (FORMAT_1, CELLS, "seqNo", "", "empty"),
    (FORMAT_1, CELLS, "funcIdx", str(2**32), "outside the limits"),
    (FORMAT_1, CELLS, "opIdx", "65536", "outside the limits 0 to 65535"),
    (FORMAT_1, CELLS, "slotIdx", str(2**31), "outside the limits"),
    (FORMAT_1, CELLS, "accessType", "X", "not one of R, W, A"),
    (FORMAT_1, CELLS, "allConcrete", "2", "not 0 or 1"),
    (FORMAT_1, CELLS, "cellIdxList", "04-Jul", "such as [0;1;2]"),
    (FORMAT_1, CELLS, "cellIdxList", "[1;;2]", "such as [0;1;2]"),
    (FORMAT_1, CELLS, "cellIdxList", "[-1]", "outside the limits"),
    (FORMAT_1, CELLS, "cellIdxList", f"[{2**32}]", "outside the limits"),
    (FORMAT_1, CELLS, "cellIdxList", "[" + "1;" * 16383, "cuts a cell at 32,767 characters"),
    (FORMAT_1, EDGES, "consumerTaskId", "2.81475E+14", "a spreadsheet rounded it"),
    (FORMAT_1, EDGES, "producerTaskId", str(2**48), "outside the limits"),
    (FORMAT_1, SLOTS, "slotRole", "TEMP", "not one of INPUT"),
    (FORMAT_1, GRIDS, "cellCount", "#REF!", "plain digits"),
    (FORMAT_1, INFO, "value", "3", "format 3 is newer"),
    (FAULTY_PYPTO, MEMORY, "base", "9.47252E+13", "a spreadsheet rounded it"),
    (FAULTY_PYPTO, MEMORY, "location", "", "empty"),
    (FAULTY_PYPTO, TOPO, "successors", "2.62E+05", "a spreadsheet rounded it"),
    (FAULTY_PYPTO, TOPO, "wrapId", "", "empty"),
    (FAULTY_PYPTO, TOPO, "staticSuccCount", "", "empty"),
    (FAULTY_PYPTO, STATIC, "incastSlots", "2", "such as [0;1;2]"),
]


def to_15_digits(text):
    return str(round(int(text), 15 - len(text)))


class Unusable(TraceCase):
    def test_bad_fields(self):
        for source, name, column, value, cause in BAD_FIELDS:
            with self.subTest(file=name, column=column, value=value[:20]):
                run = self.copy(source)
                set_field(path_of(run, name), 2, column, value)
                self.assert_refused(self.check(run), f"{name}:2: column {column}: ", cause)

    def test_bad_rows_and_headers(self):
        header, row = HEADERS[CELLS], cell_row(0, "W", "0;1")
        texts = {
            f"{header}\n{row},7\n": ":2: column 9: the header has no name",
            f"{header}\n0,0,0,0,0,W\n": ":2: column cellIdxList: the row ends",
            f'{header}\n0,0,0,0,0,W",[0],1\n{row}\n': ":2: column accessType: a stray quote",
            f'{header}\n0,0,0,0,0,"W,[0],1\n{row}\n': ":2: column accessType: a quote is opened and never closed",
            f"{header}\n{row}\n".replace(
                ",", ";"
            ): ":2: column cellIdxList: '[0' has no closing ]; in a file separated by",
            f"{header},seqNo\n{row},0\n": ":1: column seqNo: the header has it twice",
            f"{row}\n{header}\n": ":1: a row of data stands above the header on line 2",
            f"{row}\n": ":1: column seqNo: no header",
            "\r\n" * 200_000 + f"{header}\n{row}\n": ":1: the header does not end within the limit of 256 KiB",
        }
        for text, message in texts.items():
            with self.subTest(message):
                run = self.typed({})
                path_of(run, CELLS).write_bytes(text.encode())
                self.assert_refused(self.check(run), CELLS + message)

    def test_lost_columns_that_decide_the_verdict(self):
        columns = [(FORMAT_1, CELLS, "allConcrete"), (FORMAT_1, SLOTS, "slotRole"), (FORMAT_1, GRIDS, "cellCount")]
        columns += [
            (FAULTY_PYPTO, TOPO, "wrapId"),
            (FAULTY_PYPTO, TOPO, "coreType"),
            (FAULTY_PYPTO, MEMORY, "location"),
        ]
        for source, name, column in columns:
            with self.subTest(column):
                run = self.copy(source)
                drop_column(path_of(run, name), column)
                self.assert_refused(self.check(run), f"{name}:1: column {column}: the header has no such column")

    def test_a_key_with_two_values(self):
        run = self.typed({INFO: ["closed,0", "closed,1"]})
        self.assert_refused(self.check(run), f"{INFO}:3: column value: an earlier row gives closed another value")

    def test_utf_16_and_workbooks_in_place_of_each_file(self):
        for source in FORMAT_1, FAULTY_PYPTO:
            run = self.copy(source)
            for path in (path for path in files_of(run) if path.name not in ONLY_NAMES):
                original = path.read_bytes()
                with self.subTest(run=source.name, file=path.name):
                    for encoding in "utf-16", "utf-16-le", "utf-16-be":
                        path.write_bytes(original.decode().encode(encoding))
                        self.assert_refused(self.check(run), f"{path.name}:1: the text is UTF-16", "CSV UTF-8")
                    with zipfile.ZipFile(path, "w") as workbook:
                        workbook.writestr("xl/workbook.xml", "")
                    self.assert_refused(self.check(run), f"{path.name}:1: this is a workbook", "CSV UTF-8")
                    renamed = path.rename(path.with_suffix(".xlsx"))
                    self.assert_refused(self.check(run), f"{renamed.name}: this is a workbook", path.name)
                path.with_suffix(".xlsx").unlink(missing_ok=True)
                path.write_bytes(original)

    def test_what_is_no_file(self):
        for make, cause in (
            (os.mkfifo, "not a regular file"),
            (os.mkdir, "not a regular file"),
            (lambda path: path.symlink_to("gone"), "a link to nothing"),
        ):
            for name in EDGES, SLOTS, "mem_overview.txt":
                run = self.copy(FAULTY_PYPTO)
                path_of(run, name).unlink(missing_ok=True)
                make(path_of(run, name))
                self.assert_refused(self.check(run), name, cause)

    def test_a_bad_overview(self):
        run = self.copy(FAULTY_PYPTO)
        path_of(run, "mem_overview.txt").write_text("[a]\nparallelism=two\n")
        self.assert_refused(self.check(run), "mem_overview.txt:2: parallelism: 'two'")
        path_of(run, "mem_overview.txt").write_text("[a]\nparallelism=2\n", encoding="utf-16")
        self.assert_refused(self.check(run), "mem_overview.txt:1: the text is UTF-16")

    def test_bad_suppressions_and_declarations(self):
        path = self.scratch / "accepted.csv"
        self.assert_refused(self.check(FORMAT_1, "--suppress", path), "accepted.csv: no such file")
        for row, message in (
            ("race,,,", "rule: 'race' is no rule"),
            (",x,,", "slot: 'x'"),
            ("*,*,,*", "rule: the row"),
        ):
            path.write_text(f"rule,slot,tensor,func\n{row}\n")
            self.assert_refused(self.check(FORMAT_1, "--suppress", path), f"accepted.csv:2: column {message}")
        for lanes in "", "1", "1-4", "4-1:2", "1-4:0", "1-4:65537", f"1-{2**32}:2", "1-4:2x":
            self.assert_refused(self.check(FORMAT_1, "--parallel-batches", lanes), "FIRST-LAST:LANES")

    def test_destroyed_values_that_are_not_used_do_no_harm(self):
        run = self.copy(FAULTY_PYPTO)
        unused = {TOPO: ["rootHash", "leafHash"], STATIC: ["rootHash"], GRIDS: ["rootHash"]}
        for name, columns in {**unused, "mem_workspace_range.csv": ["wsBegin", "wsEnd"]}.items():
            map_columns(path_of(run, name), columns, lambda _: "1.82956E+19")
        self.assert_same(self.check(run), self.check(FAULTY_PYPTO))

    def test_destroyed_values_are_no_torn_rows(self):
        for value, rows, cause in ("9.39342E+13", 1, "a spreadsheet rounded it"), ("65.536", 40, "plain digits"):
            run = self.typed({INFO: ["closed,0"], MEMORY: [range_row(task, "R", 4096, 64) for task in range(rows)]})
            map_columns(path_of(run, MEMORY), ["base"], lambda _, value=value: value)
            self.assert_refused(self.check(run), f"{MEMORY}:2: column base", cause)

    def test_addresses_that_were_rounded_to_zeros(self):
        for start in 2**50, 2**56, 2**64 - 2**20:
            with self.subTest(start=start):
                run = self.typed({MEMORY: [range_row(task, "W", start + 64 * task, 64) for task in range(8)]})
                self.assertEqual(self.check(run).returncode, PASS)
                map_columns(path_of(run, MEMORY), ["base", "end"], to_15_digits)
                self.assert_refused(self.check(run), "column base", "a spreadsheet rounded it")

    def test_rounded_addresses_of_pyptos(self):
        run = self.copy(FAULTY_PYPTO)
        map_columns(path_of(run, MEMORY), ["base", "end"], lambda text: to_15_digits(str(int(text) + 2**56)))
        self.assert_refused(self.check(run), f"{MEMORY}:2: column base", "a spreadsheet rounded it")

    def test_addresses_that_are_round_by_nature(self):
        run = self.typed({MEMORY: [range_row(task, "W", 10**18, 10**6) for task in range(2)]})
        self.assertEqual(self.check(run).returncode, FAIL)


if __name__ == "__main__":
    unittest.main()
