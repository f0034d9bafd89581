"""Each way of saving a file, on each kind of file, gives the findings of the original."""

import csv
import random
import unittest

from harness import FAIL, PASS
from tables import (
    FORMAT_1,
    FORMAT_2,
    MEMORY,
    PYPTO,
    STATIC,
    TOPO,
    TraceCase,
    as_text,
    files_of,
    load,
    padded,
    path_of,
    range_row,
    rules_of,
    save,
)

WORDS = {"R", "W", "A", "INPUT", "OUTPUT", "INTERNAL", "INCAST", "OUTCAST", "LOCAL", "partial", "input", "output"}
WORDS |= {"allocate", "free", "use", "add", "wait", "set", "take", "rendezvous", "hold", "accesses", "host"}


def with_flags_as_words(rows):
    def is_flag(row, place):
        return rows[0][place : place + 1] == ["allConcrete"] or row[0] == "closed"

    words = {"0": "FALSE", "1": "TRUE"}
    return [[words.get(field, field) if is_flag(row, i) else field for i, field in enumerate(row)] for row in rows]


def shuffled(items, seed):
    return random.Random(seed).sample(items, len(items))


def with_columns_shuffled(rows, seed):
    rows = padded(rows)
    order = shuffled(range(len(rows[0])), seed)
    return [[row[i] for i in order] for row in rows]


def with_column(rows, place, name, value):
    """A place of None is after each row's last field."""
    fields = [name] + [value] * (len(rows) - 1)
    return [
        [*row[:place], field, *(row[place:] if place is not None else [])]
        for row, field in zip(rows, fields, strict=True)
    ]


FORMS = {
    "byte-order mark": lambda rows: "\ufeff" + as_text(rows),
    "CRLF": lambda rows: as_text(rows, "\r\n"),
    "CR": lambda rows: as_text(rows, "\r", quoting=csv.QUOTE_ALL),
    "CR under a title that ends in LF": lambda rows: "Trace\n" + as_text(rows, "\r", quoting=csv.QUOTE_ALL),
    "semicolons": lambda rows: as_text(rows, delimiter=";"),
    "tabs": lambda rows: as_text(padded(rows), delimiter="\t"),
    "every field quoted": lambda rows: as_text(padded(rows), quoting=csv.QUOTE_ALL),
    "padded rows": lambda rows: as_text(padded(rows, 3)),
    "padded rows under a short header": lambda rows: as_text(rows[:1] + padded(rows, 3)[1:]),
    "empty rows": lambda rows: as_text([each for row in rows for each in ([], row, [""] * len(row))]),
    "title": lambda rows: as_text(padded([["Run 7, after the fix"], [], *rows])),
    "separator line": lambda rows: "sep=;\n" + as_text(rows, delimiter=";"),
    "upper-case header": lambda rows: as_text([[name.upper() for name in rows[0]], *rows[1:]]),
    "words in another case": lambda rows: as_text([[f.swapcase() if f in WORDS else f for f in row] for row in rows]),
    "TRUE and FALSE": lambda rows: as_text(with_flags_as_words(rows)),
    "no final newline": lambda rows: as_text(rows)[:-1],
    "columns reversed": lambda rows: as_text([row[::-1] for row in padded(rows)]),
    "columns shuffled": lambda rows: as_text(with_columns_shuffled(rows, 1)),
    "columns shuffled again": lambda rows: as_text(with_columns_shuffled(rows, 2)),
    "fourth column moved last": lambda rows: as_text([row[:3] + row[4:] + row[3:4] for row in padded(rows)]),
    "first column moved last": lambda rows: as_text([row[1:] + row[:1] for row in padded(rows)]),
    "column added in front": lambda rows: as_text(with_column(rows, 0, "copy", "7")),
    "column added inside": lambda rows: as_text(with_column(rows, 1, "note", 'a "b",\nc')),
    "column added after the padding": lambda rows: as_text(with_column(padded(rows, 1), None, "copy", "7")),
    "column added to ragged rows": lambda rows: as_text(with_column(rows, None, "note", "seen")),
    "column added after the last name": lambda rows: as_text(with_column(padded(rows), len(rows[0]), "note", "seen")),
    "row numbers": lambda rows: as_text([[i - 1 if i else "", *row] for i, row in enumerate(rows)]),
    "rows reversed": lambda rows: as_text(rows[:1] + rows[:0:-1]),
    "rows shuffled": lambda rows: as_text(rows[:1] + shuffled(rows[1:], 3)),
    "many at once": lambda rows: (
        "\ufeff"
        + as_text(padded([["Title"], *with_flags_as_words(rows[:1] + sorted(rows[1:]))], 2), "\r\n", delimiter=";")[:-2]
    ),
}


class SavedForms(TraceCase):
    def assert_every_form_is_read(self, paths, check):
        expected = check()
        self.assertEqual(expected.returncode, FAIL)
        for path in paths:
            original, rows = path.read_bytes(), load(path)
            for name, form in FORMS.items():
                with self.subTest(file=path.name, form=name):
                    path.write_bytes(form(rows).encode())
                    self.assert_same(check(), expected)
            path.write_bytes(original)

    def test_each_file_of_ours(self):
        run = self.copy(FORMAT_1)
        self.assert_every_form_is_read(files_of(run), lambda: self.check(run))

    def test_each_file_of_a_job(self):
        job = self.copy(FORMAT_2)
        self.assert_every_form_is_read(files_of(job / "rank0"), lambda: self.check(job))

    def test_each_file_of_pyptos(self):
        run = self.copy(PYPTO / "fault_rt_two_stage_partial")
        self.assert_every_form_is_read(files_of(run), lambda: self.check(run))

    def with_long_tails(self):
        return self.typed(
            {
                TOPO: [
                    "0,0,0,0,-1,2,1,2,65536,65537",
                    "0,1,0,0,-1,1,2",
                    "0,2,0,0,-1,0",
                    "0,65536,1,0,-1,0",
                    "0,65537,1,0,-1,0",
                ],
                STATIC: ["0,0,[],[0],1,2", "0,1,[],[0],2", "0,2,[],[0]", "1,0,[0;1/2],[]", "1,1,[0;1/2],[]"],
                MEMORY: [range_row(task, "W" if task < 3 else "R", 4096, 64) for task in (0, 1, 2, 65536, 65537)],
            }
        )

    def test_tails_of_several_fields(self):
        run = self.with_long_tails()
        self.assert_every_form_is_read([path_of(run, TOPO), path_of(run, STATIC)], lambda: self.check(run))

    def test_a_tail_that_mingles_with_other_numbers_is_refused(self):
        changes = {
            "numbers": lambda rows: with_column(rows, None, "rank", "1"),
            "a note and numbers": lambda rows: with_column(with_column(rows, None, "note", "seen"), None, "rank", "1"),
            "row numbers among moved columns": lambda rows: with_column([r[::-1] for r in padded(rows)], 0, "", "1"),
        }
        for name, change in changes.items():
            with self.subTest(name):
                run = self.with_long_tails()
                save(run / TOPO, change(load(run / TOPO)))
                self.assert_refused(self.check(run), TOPO, "column successors", "move")

    def test_a_dangling_edge_stays_an_error_without_the_final_newline(self):
        run = self.with_long_tails()
        (run / TOPO).write_text((run / TOPO).read_text().replace("65536,65537", "65536,65537,999999").rstrip())
        self.assertIn(("dangling_edge", "error"), rules_of(self.check(run)))

    def test_suppressions(self):
        path = self.scratch / "accepted.csv"
        save(path, load(FORMAT_1 / "expected_report.csv")[:5])
        self.assertIn("(4 suppressed)", self.check(FORMAT_1, "--suppress", path).stdout)
        self.assert_every_form_is_read([path], lambda: self.check(FORMAT_1, "--suppress", path))

    def test_a_star_matches_anything_in_each_column_of_a_suppression(self):
        path = self.scratch / "accepted.csv"
        path.write_text("rule,slot,tensor,func\n*,*,scores,*\n")
        self.assertIn("(2 suppressed)", self.check(FORMAT_1, "--suppress", path).stdout)

    def test_a_task_with_two_labels_shows_the_same_one_in_any_order(self):
        run = self.copy(FORMAT_1)
        path = path_of(run, "task_labels.csv")
        header, *rows = load(path)
        rows.append(["0", "262144", "another", "other.c", "1"])
        save(path, [header, *rows])
        expected = self.check(run)
        save(path, [header, *rows[::-1]])
        self.assert_same(self.check(run), expected)

    def test_the_overview(self):
        run = self.copy(PYPTO / "fault_user_parallel_carry")
        path = path_of(run, "mem_overview.txt")
        for text in [
            "[a]\nparallelism=2\n",
            "\ufeffPARALLELISM = 2",
            "[a]\r\nparallelism=2\r\n",
            '[a]\rparallelism="2"\r',
        ]:
            with self.subTest(text):
                path.write_bytes(text.encode())
                self.assertIn("may have run 2 at a time", self.check(run).stdout)
        path.write_text("[a]\nmax_parallelism=4\nparallelism=1\n")
        self.assertEqual(self.check(run).returncode, PASS)


if __name__ == "__main__":
    unittest.main()
