"""Removes edges one at a time from PyPTO's real traces, and compares each verdict with the brute-force reading."""

import os
import random
import unittest

from harness import FAIL, INCONCLUSIVE, PASS, Case, read_rows, shared
from pypto_run import FIRST_SUCCESSOR, STATIC_COUNT, batches_of, load, save, without_successor

# A trace with more edges than this gives a seeded sample of them. 0 tries every edge.
MOST_EDGES = int(os.environ.get("DEPVERIFY_MUTATIONS", 40))
TRACES = shared("pypto")
HAZARDS = ("read_before_write", "write_after_read", "write_after_write", "unknown_region")


class Mutations(Case):
    def test_every_removed_edge_gives_the_reference_verdict(self):
        verdicts = []
        for row in read_rows(TRACES / "expected.csv"):
            name = row["trace"]
            has_other_faults = "incomplete_trace" in row["rules"] or "unwritten_read" in row["rules"]
            if (TRACES / name).is_dir() and not has_other_faults and "relaunch" not in name:
                with self.subTest(name):
                    verdicts += self.mutate(self.copy(TRACES / name))
        print(f"{len(verdicts)} edges removed")
        self.assertEqual(set(verdicts), {PASS, FAIL, INCONCLUSIVE})

    def mutate(self, run):
        # Without the compiled graph, a compile-time edge is judged by its hazards like any other.
        (run / "dep_verify_dump" / "static_topo.csv").unlink()
        topo, batches = load(run / "dyn_topo.txt"), batches_of(run)
        untouched = {seq: batch.hazards([row for row in topo if row[0] == seq]) for seq, batch in batches.items()}
        edges = [(i, place) for i, row in enumerate(topo) if i for place in range(FIRST_SUCCESSOR, len(row))]
        if 0 < MOST_EDGES < len(edges):
            random.Random(1).shuffle(edges)
            stitched_first = sorted(edges, key=lambda e: e[1] - FIRST_SUCCESSOR < int(topo[e[0]][STATIC_COUNT]))
            edges = set(edges[: MOST_EDGES // 2] + stitched_first[: MOST_EDGES // 2])
        for line, place in sorted(edges):
            mutant = [*topo[:line], without_successor(topo[line], place), *topo[line + 1 :]]
            (run / "dyn_topo.txt").unlink()
            save(run / "dyn_topo.txt", mutant)
            seq = topo[line][0]
            hazards = {**untouched, seq: batches[seq].hazards([row for row in mutant if row[0] == seq])}
            levels = {level for batch in hazards.values() for level in batch.values()}
            result = self.check(run)
            edge = f"{topo[line][1]} -> {topo[line][place]} in batch {seq}"
            self.assertEqual(result.returncode, FAIL if "error" in levels else INCONCLUSIVE if levels else PASS, edge)
            for finding in result.findings:
                if finding["rule"] in HAZARDS:
                    pair = frozenset((int(finding["firstTaskId"]), int(finding["secondTaskId"])))
                    self.assertIn(hazards[finding["seqNo"]].get(pair), ("error", finding["level"]), edge)
            yield result.returncode


if __name__ == "__main__":
    unittest.main()
