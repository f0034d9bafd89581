"""PyPTO's real traces with one edge removed at a time, and random runs, against the brute-force reading."""

import os
import random
import unittest

from brute_force import batches_of
from harness import FAIL, INCONCLUSIVE, PASS, Case, read_rows, shared
from pypto_run import (
    FIRST_SUCCESSOR,
    MEMORY,
    MEMORY_HEADER,
    STATIC_COUNT,
    TOPO,
    TOPO_HEADER,
    WORKSPACES,
    load,
    save,
    without_successor,
)

# A trace with more edges than this gives a seeded sample of them. 0 tries every edge.
MOST_EDGES = int(os.environ.get("DEPVERIFY_MUTATIONS", 40))
HAZARDS = ("read_before_write", "write_after_read", "write_after_write", "unknown_region")


def random_run(chance):
    """Hubs, wraps, indexed updates and writes that may be atomic, on three allocations of which two overlap."""
    ids, density = chance.sample(range(12), chance.randint(3, 9)), chance.choice([0.4, 0.6, 0.8])
    wrap_share, write_share = chance.choice([0, 0, 0.5]), chance.choice([0.4, 0.8])
    tasks, rows = [], []
    for i, task in enumerate(ids):
        core = 4 if chance.random() < 0.1 else 0
        wrap = i // 2 if chance.random() < wrap_share else -1
        successors = [later for later in ids[i + 1 :] if chance.random() < density]
        tasks.append([0, task, 0, 1, 1, 1, 1, core, 0, wrap, 0, *successors])
        for _ in range(chance.randint(1, 2)):
            base, kind = chance.choice([512, 512, 512, 512, 544, 1024]), "W" if chance.random() < write_share else "R"
            box = chance.choice(["[0;0],[4;4]", "[0;0],[2;4]", "[2;0],[2;4]", "[0;0],[4;2]", "[0;2],[4;2]"])
            location = chance.choice(["OUTCAST"] * 6 + ["INCAST", "LOCAL"])
            box = "[0;0],[0;0]" if location == "INCAST" and chance.random() < 0.3 else box
            rows.append([0, 0, task, task, 0, kind, base, base + 64, box, "[4;4]", location, 1, 1])
    return [[[str(field) for field in row] for row in table] for table in (tasks, rows)]


class Mutations(Case):
    def test_every_removed_edge_gives_the_reference_verdict(self):
        verdicts, traces = [], shared("pypto")
        for row in read_rows(traces / "expected.csv"):
            name = row["trace"]
            has_other_faults = "incomplete_trace" in row["rules"] or "unwritten_read" in row["rules"]
            if (traces / name).is_dir() and not has_other_faults and "relaunch" not in name:
                with self.subTest(name):
                    verdicts += self.mutate(self.copy(traces / name))
        print(f"{len(verdicts)} edges removed")
        self.assertEqual(set(verdicts), {PASS, FAIL, INCONCLUSIVE})

    def mutate(self, run):
        # Without the compiled graph, a compile-time edge is judged by its hazards like any other.
        (run / "dep_verify_dump" / "static_topo.csv").unlink()
        (run / WORKSPACES).unlink(missing_ok=True)
        topo, batches = load(run / "dyn_topo.txt"), batches_of(run)
        untouched = {seq: batch.hazards([row for row in topo if row[0] == seq]) for seq, batch in batches.items()}
        edges = [(i, place) for i, row in enumerate(topo) if i for place in range(FIRST_SUCCESSOR, len(row))]
        if 0 < MOST_EDGES < len(edges):
            random.Random(1).shuffle(edges)
            stitched_first = sorted(edges, key=lambda e: e[1] - FIRST_SUCCESSOR < int(topo[e[0]][STATIC_COUNT]))
            edges = set(edges[: MOST_EDGES // 2] + stitched_first[: MOST_EDGES // 2])
        for line, place in sorted(edges):
            mutant = [*topo[:line], without_successor(topo[line], place), *topo[line + 1 :]]
            save(run / "dyn_topo.txt", mutant)
            seq = topo[line][0]
            hazards = {**untouched, seq: batches[seq].hazards([row for row in mutant if row[0] == seq])}
            yield self.agreed_verdict(run, hazards, f"{topo[line][1]} -> {topo[line][place]} in batch {seq}")

    def agreed_verdict(self, run, hazards, case):
        levels = {level for batch in hazards.values() for level in batch.values()}
        result = self.check(run, "--parallel-batches", "none")
        self.assertEqual(result.returncode, FAIL if "error" in levels else INCONCLUSIVE if levels else PASS, case)
        for finding in result.findings:
            self.assertIn(finding["rule"], HAZARDS, case)
            pair = frozenset((int(finding["firstTaskId"]), int(finding["secondTaskId"])))
            self.assertIn(hazards[finding["seqNo"]].get(pair), ("error", finding["level"]), case)
        return result.returncode

    def test_no_warning_hides_an_error_in_random_runs(self):
        run = self.fresh()
        (run / "dep_verify_dump").mkdir()
        verdicts = []
        for seed in range(int(os.environ.get("DEPVERIFY_SEEDS", 2000))):
            tasks, rows = random_run(random.Random(seed))
            save(run / TOPO, [TOPO_HEADER, *tasks])
            save(run / MEMORY, [MEMORY_HEADER, *rows])
            verdicts.append(self.agreed_verdict(run, {"0": batches_of(run)["0"].hazards(tasks)}, f"seed {seed}"))
        self.assertGreater(min(map(verdicts.count, (PASS, FAIL, INCONCLUSIVE))), 100)


if __name__ == "__main__":
    unittest.main()
