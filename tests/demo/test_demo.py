"""The demo runtime, with each of its edges dropped in turn."""

import subprocess
import unittest
from collections import Counter, defaultdict
from itertools import combinations

from harness import BUILD, FAIL, PASS, Case, read_rows

KERNELS = ["attention", "stencil", "splitk"]


def demo(*arguments):
    return subprocess.run([BUILD / "depverify-demo", *map(str, arguments)], capture_output=True, text=True)


def rows_of(run, name):
    path = run / "dep_verify_dump" / name
    return read_rows(path) if path.exists() else []


def edges_of(run):
    return [(int(row["producerTaskId"]), int(row["consumerTaskId"])) for row in rows_of(run, "dyn_stitch_edges.csv")]


def conflicts_of(run):
    """Every pair of tasks that needs an order. Workspace accesses are whole blocks, so the base names them."""
    users = defaultdict(set)
    for row in rows_of(run, "dyn_slot_access.csv"):
        for cell in row["cellIdxList"].strip("[]").split(";"):
            users[row["slotIdx"], cell].add((int(row["taskId"]), row["accessType"]))
    for row in rows_of(run, "mem_rawtensor_access.csv"):
        users[row["base"]].add((int(row["taskId"]), row["accessType"]))
    pairs = (pair for uses in users.values() for pair in combinations(sorted(uses), 2))
    return {(a, b) for (a, a_kind), (b, b_kind) in pairs if a != b and a_kind + b_kind not in ("RR", "AA")}


def unordered(conflicts, edges):
    """Edges lead from smaller ids to larger ones."""
    ancestors = defaultdict(set)
    for producer, consumer in sorted(edges):
        ancestors[consumer] |= ancestors[producer] | {producer}
    return {(a, b) for a, b in conflicts if a not in ancestors[b]}


class Demo(Case):
    def test_all_kernels_give_the_serial_numbers_and_pass(self):
        for threads in 1, 8:
            run = self.fresh()
            result = demo("--trace", run, "--threads", threads)
            self.assertEqual((result.returncode, result.stdout.count("match")), (0, len(KERNELS)), result.stderr)
            self.assertEqual(self.check(run).returncode, PASS)
        self.assertEqual({row["stitchKind"] for row in rows_of(run, "dyn_stitch_edges.csv")}, {"partial", "reuse"})
        self.assertEqual({row["accessType"] for row in rows_of(run, "dyn_slot_access.csv")}, {"R", "W", "A"})

    def test_wrong_usage_is_refused(self):
        for arguments in ["nothing"], ["--threads", 0], ["--drop-edge", "x"], ["--drop-edge", 9999], ["--what"]:
            self.assertEqual(demo(*arguments).returncode, 2, arguments)

    def test_a_dropped_edge_fails_exactly_when_nothing_else_orders_it(self):
        verdicts = Counter()
        for kernel in KERNELS:
            whole = self.fresh()
            listed = demo("--trace", whole, "--list-edges", kernel).stdout.count("edge ")
            edges, conflicts = edges_of(whole), conflicts_of(whole)
            self.assertEqual((listed, unordered(conflicts, edges)), (len(edges), set()))
            for index, edge in enumerate(edges):
                with self.subTest(kernel=kernel, edge=index + 1):
                    run, rest = self.fresh(), edges[:index] + edges[index + 1 :]
                    # With one thread, the missing edge is no data race for a sanitizer to stop at.
                    demo("--trace", run, "--threads", 1, "--drop-edge", index + 1, kernel)
                    self.assertEqual(edges_of(run), rest)
                    hazards = unordered(conflicts, rest)
                    result = self.check(run)
                    self.assertEqual(result.returncode, FAIL if hazards else PASS, result.stdout)
                    named = {(int(row["firstTaskId"]), int(row["secondTaskId"])) for row in result.findings}
                    self.assertLessEqual(named, hazards)
                    self.assertEqual(edge in named, bool(hazards))
                    verdicts[result.returncode] += 1
        self.assertTrue(verdicts[PASS] and verdicts[FAIL], verdicts)


if __name__ == "__main__":
    unittest.main()
