"""The figures of `stats`, and its promise: all the edges that it lists can go together."""

import random
import subprocess
import unittest

from harness import BUILD, FAIL, PASS, Case, depverify, read_rows, shared
from pypto_run import FIRST_SUCCESSOR, load, save

EDGES = "dep_verify_dump/dyn_stitch_edges.csv"


class Stats(Case):
    def stats(self, run):
        result = depverify("stats", run, "--edges", self.scratch / "spare.csv")
        self.assertEqual(result.returncode, 0, result.stderr)
        rows = read_rows(self.scratch / "spare.csv")
        return result.stdout, {(r["seqNo"], r["producerTaskId"], r["consumerTaskId"]): r["reason"] for r in rows}

    def typed(self, accesses, edges):
        run = self.fresh()
        (run / "dep_verify_dump").mkdir()
        rows = [f"0,0,0,{task},{task},{kind},[{cell}],1".split(",") for task, kind, cell in accesses]
        header = "seqNo,slotIdx,funcIdx,opIdx,taskId,accessType,cellIdxList,allConcrete".split(",")
        save(run / "dep_verify_dump/dyn_slot_access.csv", [header, *rows])
        save(run / "dep_verify_dump/slot_mapping.csv", [["runtimeSlotIdx", "slotRole"], ["0", "INTERNAL"]])
        save(run / EDGES, [["seqNo", "producerTaskId", "consumerTaskId"], *(["0", str(a), str(b)] for a, b in edges)])
        return run

    def remove(self, run, spare):
        header, *rows = load(run / EDGES)
        columns = [header.index(name) for name in ("seqNo", "producerTaskId", "consumerTaskId")]
        (run / EDGES).unlink()
        if (info := run / "dep_verify_dump/trace_info.csv").exists():
            save(info, [row for row in load(info) if row and row[0] != "edgeRows"])
        save(run / EDGES, [header, *(row for row in rows if tuple(row[i] for i in columns) not in spare)])

    def test_figures(self):
        accesses = [(0, "W", 0), (2, "R", 0), (2, "W", 1), (3, "R", 1), (3, "R", 0), (4, "W", 2), (5, "W", 3)]
        shown, spare = self.stats(self.typed(accesses, [(0, 1), (1, 2), (2, 3), (2, 3), (0, 3), (3, 4), (4, 5)]))
        self.assertEqual(shown.splitlines()[1].split(), "0 6 7 6 1.0 1 2 3 default 7".split())
        self.assertEqual(spare, {("0", "0", "3"): "implied", ("0", "3", "4"): "unneeded", ("0", "4", "5"): "unneeded"})

    def test_a_cycle_has_no_figures(self):
        shown, spare = self.stats(self.typed([(0, "W", 0)], [(0, 1), (1, 0)]))
        self.assertIn("cycle", shown)
        self.assertEqual(spare, {})

    def test_a_job_has_a_row_for_each_rank_and_keeps_what_signals_need(self):
        job = self.fresh()
        for rank, (operation, kind) in enumerate([("add", "W"), ("wait", "R")]):
            run = self.typed([(0, kind, 0), (3, "R", 1)], [(0, 1), (1, 2), (0, 2), (2, 3)])
            (run / "dep_verify_dump/slot_mapping.csv").unlink()
            for name, rows in {
                "job_rank": ["job,rank,size", f"ring,{rank},2"],
                "job_shared_signals": ["key,object", "1,7"],
                "sync_operations": ["seqNo,taskId,operation,object,value,ordinal", f"0,2,{operation},7,1,"],
            }.items():
                save(run / f"dep_verify_dump/{name}.csv", [row.split(",") for row in rows])
            run.rename(job / f"rank{rank}")
        shown, _ = self.stats(job)
        rows = [line.split()[:7] for line in shown.splitlines()[1:4]]
        self.assertEqual(
            rows, ["0, rank 0 4 4 4 1.0".split(), "0, rank 1 4 4 5 0.8".split(), "total 8 8 5 1.6 2 0".split()]
        )
        spare = [(r["rank"], r["producerTaskId"], r["consumerTaskId"]) for r in read_rows(self.scratch / "spare.csv")]
        self.assertEqual(spare, [("0", "0", "2"), ("1", "0", "2")])

    def test_an_uncertain_edge_implies_no_other(self):
        run = self.typed([(0, "W", 0), (2, "R", 0)], [(0, 1), (0, 2)])
        save(run / "dep_verify_dump/trace_doubts.csv", [["doubt", "reason", "remedy"], ["1", "a guess", "ask"]])
        header = ["seqNo", "producerTaskId", "consumerTaskId", "doubt"]
        save(run / "dep_verify_dump/uncertain_edges.csv", [header, ["0", "1", "2", "1"]])
        self.assertEqual(self.stats(run)[1], {("0", "0", "1"): "unneeded"})

    def test_random_graphs_keep_their_verdict(self):
        verdicts, spare_count = set(), 0
        for seed in range(300):
            chance = random.Random(seed)
            tasks = chance.sample(range(40), chance.randint(3, 25))
            accesses = [(tasks[0], "W", "0;1;2;3;4;5")]
            accesses += [(chance.choice(tasks), chance.choice("RRWA"), chance.randrange(6)) for _ in tasks]
            density = chance.choice([0.05, 0.2, 0.6])
            edges = [(a, b) for i, a in enumerate(tasks) for b in tasks[i + 1 :] if chance.random() < density]
            edges += [pair for pair in zip(tasks, tasks[1:], strict=False) if chance.random() < 0.95]
            run = self.typed(accesses, edges)
            before, (_, spare) = self.check(run).returncode, self.stats(run)
            self.remove(run, spare)
            self.assertEqual(self.check(run).returncode, before, seed)
            verdicts.add(before)
            spare_count += len(spare)
        self.assertEqual(verdicts, {PASS, FAIL})
        self.assertGreater(spare_count, 3000)

    def test_hard_shapes_keep_their_verdict(self):
        for shape in subprocess.check_output([BUILD / "hard_shapes"], text=True).split()[1::3]:
            run = self.fresh()
            subprocess.run([BUILD / "hard_shapes", shape, "6000", "clean", run], check=True)
            if spare := self.stats(run)[1]:
                self.remove(run, spare)
            self.assertEqual(self.check(run).returncode, PASS, shape)

    def test_real_traces_keep_their_verdict(self):
        spare_count = 0
        for row in read_rows(shared("pypto") / "expected.csv"):
            run = self.copy(shared("pypto") / row["trace"])
            before, (_, spare) = self.check(run).returncode, self.stats(run)
            if spare:
                header, *tasks = load(run / "dyn_topo.txt")
                tasks = [
                    t[:FIRST_SUCCESSOR] + [s for s in t[FIRST_SUCCESSOR:] if (t[0], t[1], s) not in spare]
                    for t in tasks
                ]
                save(run / "dyn_topo.txt", [header, *tasks])
            self.assertEqual(self.check(run).returncode, before, row["trace"])
            spare_count += len(spare)
        self.assertGreater(spare_count, 100)


if __name__ == "__main__":
    unittest.main()
