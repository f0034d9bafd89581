"""Files of many blocks, which threads parse side by side."""

import random
import unittest

from tables import CELLS, EDGES, TraceCase, as_text, cell_row, load, path_of

TASKS = 6000
JOBS = 1, 2, 3, 16


class Blocks(TraceCase):
    def setUp(self):
        super().setUp()
        self.run_dir = self.typed(
            {
                CELLS: [cell_row(task, "W", 0) for task in range(TASKS)],
                EDGES: [f"{task},{task + 1},0" for task in range(TASKS - 1) if task % 1000 != 500],
            }
        )
        self.expected = self.check(self.run_dir)
        self.assertEqual(len(self.expected.findings), 6)

    def add_notes(self, name, lineterminator):
        """Returns the line on which each row starts. Some notes look like rows, and one is longer than a block."""
        chance = random.Random(5)
        pieces = ["\n", '"', ",", "\r\n", "note", f"\n{cell_row(7, 'R', 0)},\n"]
        header, *rows = load(path_of(self.run_dir, name))
        notes = ["".join(chance.choices(pieces, k=chance.randrange(60))) for _ in rows]
        notes[1234] = "".join(chance.choices(pieces, k=100_000))
        rows = [[*header, "note"], *([*row, note] for row, note in zip(rows, notes, strict=True))]
        texts = [as_text([row], lineterminator) for row in rows]
        path_of(self.run_dir, name).write_bytes("".join(texts).encode())
        lines = [1]
        for text in texts:
            lines.append(lines[-1] + text.count("\n"))
        return lines[1:]

    def test_quoted_line_breaks_across_the_borders(self):
        self.add_notes(EDGES, "\n")
        lines = self.add_notes(CELLS, "\r\n")
        for jobs in JOBS:
            with self.subTest(jobs=jobs):
                result = self.check(self.run_dir, "--jobs", jobs)
                self.assert_same(result, self.expected)
                for row in result.findings:
                    self.assertEqual(row["secondRow"], f"{CELLS}:{lines[int(row['secondTaskId'])]}")

    def test_the_first_bad_row_is_the_one_named(self):
        lines = self.add_notes(CELLS, "\n")
        path = path_of(self.run_dir, CELLS)
        for damage in b"X", b'W"':
            text = original = path.read_bytes()
            for task in 3000, 5000:
                text = text.replace(b",%d,W," % task, b",%d,%s," % (task, damage))
            path.write_bytes(text)
            for jobs in JOBS:
                with self.subTest(damage=damage, jobs=jobs):
                    self.assert_refused(
                        self.check(self.run_dir, "--jobs", jobs), f"{CELLS}:{lines[3000]}: column accessType"
                    )
            path.write_bytes(original)


if __name__ == "__main__":
    unittest.main()
