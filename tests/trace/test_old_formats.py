"""A trace of each released format must open in every later version."""

import unittest

from harness import FAIL, read_rows
from tables import FORMAT_1, FORMAT_2, TraceCase

FACTS = "rule slot tensor func cell level seqNo firstTaskId secondTaskId firstRow secondRow".split()


def facts_of(findings):
    return sorted([row[column] for column in FACTS] for row in findings)


class Format1(TraceCase):
    def test_it_gives_the_findings_that_it_always_gave(self):
        result = self.check(FORMAT_1)
        self.assertEqual(result.returncode, FAIL)
        self.assertEqual(facts_of(result.findings), facts_of(read_rows(FORMAT_1 / "expected_report.csv")))
        self.assertIn("in 3 batches, 14 tasks, 17 edges, 22 accesses", result.stdout)

    def test_its_names_streams_and_operators_are_read(self):
        messages = " ".join(row["message"] for row in self.check(FORMAT_1).findings)
        names = [
            "qk_matmul[1]",
            "'-normalise'",
            "attention.c:58",
            "stream 0x1e5000000",
            "gradients",
            "output 0 of conv1",
        ]
        for name in [*names, "'=1+1, \"注意\"\nsecond line'"]:
            self.assertIn(name, messages)


class Format2(TraceCase):
    def test_it_gives_the_findings_that_it_always_gave(self):
        result = self.check(FORMAT_2)
        self.assertEqual(result.returncode, FAIL)
        self.assertEqual(facts_of(result.findings), facts_of(read_rows(FORMAT_2 / "expected_report.csv")))
        self.assertIn("in 2 batches, 11 tasks, 15 edges, 9 accesses", result.stdout)
        for name in "'exchange'", "stream 'copies'", "on rank 1", "a library's kernels were not seen":
            self.assertIn(name, result.stdout)


if __name__ == "__main__":
    unittest.main()
