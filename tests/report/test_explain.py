"""`depverify explain`."""

import itertools
import random
import re
import unittest

from harness import FIXTURES
from traces import ReportCase, Trace, hostile_trace


def task_ids(text):
    return [int(task) for task in re.findall(r"\(task (-?\d+)", text)]


def distances_from(start, edges):
    """In edges between tasks: a join point costs nothing."""
    distances = {start: 0}
    for _ in edges:
        for a, b in edges:
            if a in distances:
                distances[b] = min(distances.get(b, len(edges)), distances[a] + (b >= 0))
    return distances


class Explain(ReportCase):
    def explain(self, run, *arguments):
        return self.succeed("explain", run, *arguments).stdout

    def test_paths_are_shortest_in_random_graphs(self):
        for seed in range(4):
            generator = random.Random(seed)
            nodes = [*range(9), -1, -2, -3]
            generator.shuffle(nodes)
            edges = [pair for pair in itertools.combinations(nodes, 2) if generator.random() < 0.22]
            trace = Trace()
            for task in range(9):
                trace.cells(task, "R", 0, [task])
            for edge in edges:
                trace.edge(*edge)
            run = self.save(trace)
            for a, b in itertools.combinations([node for node in nodes if node >= 0], 2):
                answer, distance = self.explain(run, *sorted([a, b])), distances_from(a, edges).get(b)
                self.assertEqual(answer.split(":")[0], "ORDERED" if distance else "UNORDERED")
                if distance:
                    path = task_ids(answer)
                    self.assertEqual((path[0], path[-1], len(path) - 1), (a, b, distance))
                    for step in itertools.pairwise(path):
                        self.assertEqual(distances_from(step[0], edges)[step[1]], 1)

    def test_each_edge_has_its_kind_and_no_join_is_named(self):
        trace = Trace().edge(0, 65537, "reuse").edge(65537, -1, "stream").edge(-1, -2, "event").edge(-2, 3, "sync")
        answer = self.explain(self.save(trace), "0:3", "0")
        self.assertEqual(re.findall(r"-> (\w+)", answer), ["reuse", "event"])
        self.assertEqual(task_ids(answer), [0, 65537, 3])

    def test_shared_data(self):
        trace = Trace().tensor(3, "scores").cells(0, "W", 3, [1, 2, 3, 7, 9]).cells(1, "R", 3, [2, 3, 4, 7])
        trace.range(0, "R", 0x1000, 0x100).range(1, "R", 0x1080, 0x100).cells(0, "W", 4, [0]).cells(1, "W", 4, [1])
        trace.view(0, "W", 0x8000, [0, 0], [8, 4], [8, 8], 64).view(1, "W", 0x8000, [0, 4], [8, 4], [8, 8], 64)
        answer = self.explain(self.save(trace), 0, 1)
        self.assertEqual(
            re.findall("they share (.*)", answer),
            ["tensor 'scores' (slot 3), cells 2-3, 7", "bytes 0x1080-0x10ff, which needs no order"],
        )
        self.assertIn("error: read before write of tensor 'scores' (slot 3), cells 2-3, 7", answer)

    def test_cycles(self):
        run = self.save(Trace().edge(0, 1).edge(1, 2).edge(2, 0).edge(2, 4).edge(4, 3).edge(2, 5))
        self.assertEqual(task_ids(self.explain(run, 0, 1)), [0, 1, 1, 2, 0])
        self.assertRegex(self.explain(run, 0, 1), "^CYCLE")
        self.assertRegex(self.explain(run, 3, 4), "^ORDERED: in batch 0, task 4 runs before task 3")
        self.assertRegex(self.explain(run, 3, 5), "^UNORDERED")

    def test_a_long_path_is_cut_in_the_middle(self):
        trace = Trace()
        for task in range(500):
            trace.edge(task, task + 1)
        run = self.save(trace)
        self.assertEqual(task_ids(self.explain(run, 0, 500, "--show", 4)), [0, 1, 2, 499, 500])
        self.assertEqual(task_ids(self.explain(run, 0, 500, "--show", 0)), list(range(501)))

    def test_batches(self):
        trace = Trace().cells(0, "W", 0, [0], batch=1).edge(0, 1, batch=2).cells(1, "R", 0, [0], batch=2)
        run = self.save(trace.cells(0, "R", 0, [0], batch=3).cells(1, "R", 0, [0], batch=3))
        result = self.succeed("explain", run, 0, 1)
        self.assertRegex(result.stdout, "^ORDERED: in batch 2")
        self.assertIn("--batch N picks another", result.stderr)
        self.assertRegex(self.explain(run, 0, 1, "--batch", 3), "^UNORDERED: in batch 3")
        self.assertRegex(self.explain(run, 1, 0, "--batch", "2,1"), "^ORDERED: batch 1 finishes before batch 2")
        lanes = "--parallel-batches", "1-3:2"
        self.assertRegex(self.explain(run, 0, 1, "--batch", "1,2", *lanes), "(?s)^UNORDERED.*they share slot 0, cell 0")
        self.assertRegex(self.explain(run, 0, 1, "--batch", "1,3", *lanes), "^ORDERED")

    def test_history_of_a_cell(self):
        trace = Trace().tensor(3, "scores").cells(5, "W", 3, [4]).edge(5, 1).edge(5, 2).edge(2, 3).cells(4, "W", 3, [5])
        trace.cells(1, "R", 3, [3, 4]).cells(2, "R", 3, [4]).cells(3, "W", 3, [4]).cells(0, "R", 3, [4], batch=1)
        run = self.save(trace)
        answer = self.explain(run, "--slot", "scores", "--cell", 4)
        self.assertEqual(task_ids(answer), [5, 1, 2, 3, 0])
        self.assertEqual(re.findall(r"(\w+) by", answer), ["written", "read", "read", "written", "read"])
        self.assertRegex(answer, r"\(task 3.*\n +UNORDERED: nothing makes it wait for task 1\n")
        self.assertIn("5 accesses to cell 4 of tensor 'scores' (slot 3), 1 of them unordered", answer)
        self.assertEqual(task_ids(self.explain(run, "--slot", 3, "--batch", 0)), [4, 5, 1, 2, 3])

    def test_it_agrees_with_the_check(self):
        lanes = self.save(Trace().cells(0, "W", 0, [0]).cells(0, "R", 0, [0], batch=1))
        locked = self.play("task a; holds a L; W a addr 0 8; task b; holds b L; W b addr 0 8")
        racy = self.play("task a; W a addr 0 8; task b; W b addr 0 8")
        accepted = self.scratch / "accepted.csv"
        accepted.write_text("rule,tensor,func\n,,a\n")
        cell, byte = ("--slot", 0, "--cell", 0), ("--address", 0)
        for run, spot, pair, options, fails in [
            (lanes, cell, (0, 0, "--batch", "0,1"), (), False),
            (lanes, cell, (0, 0, "--batch", "0,1"), ("--parallel-batches", "0-1:2"), True),
            (locked, byte, ("0:0", "1:0"), (), False),
            (racy, byte, ("0:0", "1:0"), (), True),
            (racy, byte, ("0:0", "1:0"), ("--suppress", accepted), False),
        ]:
            self.assertEqual(self.check(run, *options).returncode, int(fails))
            self.assertEqual("UNORDERED" in self.explain(run, *spot, *options), fails)
            self.assertEqual("error:" in self.explain(run, *pair, *options), fails)

    def test_history_of_a_buffer_goes_by_name_and_offset(self):
        first = "task new on host; alloc new a 64 128; W new addr 64 72; W new addr 72 80; free new a"
        run = self.play(f"{first}; task next on host; alloc next b 64 128; W next addr 64 128")
        self.assertIn("2 accesses to 'a'", self.explain(run, "--tensor", "a"))
        self.assertIn("1 access to byte 8 of 'a'", self.explain(run, "--tensor", "a", "--offset", 8))

    def test_history_of_a_buffer_shows_its_aliases_and_its_free(self):
        answer = self.explain(FIXTURES / "format-1", "--tensor", "activations", "--offset", 64)
        self.assertRegex(answer, r"\(task 196608.*\n +UNORDERED: nothing makes it wait for task 131072\n")
        answer = self.explain(FIXTURES / "rules" / "use_after_free" / "fail", "--tensor", "buffer")
        self.assertIn("UNORDERED: use_after_free, with task 131072", answer)

    def test_a_path_through_a_signal(self):
        producers = "task setup on s; record e s; wait t e; task p on s; add p n 1; task q on t; add q n 1"
        for value, first, opening in (2, "1:0", "ORDERED"), (1, "1:0", "UNORDERED"), (1, "0:0", "ORDERED"):
            answer = self.explain(self.play(f"{producers}; task use on u; await use n {value}"), first, "3:0")
            self.assertEqual(answer.split(":")[0], opening)
            self.assertEqual(f"through signal 'n', waited for until it reaches {value}" in answer, opening == "ORDERED")
        job = "rank 0 of 2; task put on s; set put job.f\nrank 1 of 2; task get on s; take get job.f"
        self.assertRegex(
            self.explain(self.play(job), 0, 0, "--rank", "1,0"), "(?s)^ORDERED.*on rank 0.*-> flag.*on rank 1"
        )

    def test_ranks(self):
        run = self.play(
            "rank 0 of 2; share inbox 0 64; task put on s; W put addr 0 64; W put addr 1000 1008\n"
            "rank 1 of 2; share inbox 512 576; task sum on s; R sum addr 520 528; R sum addr 1000 1008"
        )
        answer = self.explain(run, 0, 0, "--rank", "0,1")
        self.assertRegex(
            answer, "^UNORDERED: no path leads from task 0 in batch 0 of rank 0 to task 0 in batch 0 of rank 1"
        )
        self.assertEqual(re.findall("they share (.*)", answer), ["the range shared under key 1, bytes 8-15"])
        answer = self.explain(run, "--tensor", 1, "--offset", 8)
        self.assertIn("nothing makes it wait for task 0 in batch 0 of rank 0", answer)
        self.assertEqual(re.findall(r"(\w+) by ", self.explain(run, "--address", 1000, "--rank", 1)), ["read"])
        self.refuse("no rank 2", "explain", run, 0, 0, "--rank", "0,2")

    def test_history_of_an_address_follows_strides(self):
        trace = Trace().view(0, "W", 0x100, [0, 0], [8, 4], [8, 8], 64).view(1, "W", 0x100, [0, 4], [8, 4], [8, 8], 64)
        run = self.save(trace.range(2, "R", 0x100, 64).edge(0, 2).edge(1, 2))
        self.assertEqual(task_ids(self.explain(run, "--address", "0x10b")), [0, 2])
        self.assertEqual(task_ids(self.explain(run, "--address", 0x10C)), [1, 2])
        self.assertEqual(self.explain(run, "--address", 5), "0 accesses to byte 0x5\n")

    def test_names_cannot_steer_the_terminal(self):
        answer = self.explain(self.save(hostile_trace()), 16, 17)
        self.assertIn("-> two\\x0alines\\x1b[31m", answer)
        self.assertNotRegex(answer, "[\x1b\x01\u202e]")

    def test_what_does_not_exist_is_named(self):
        run = self.save(Trace().edge(0, 1).edge(2, 3, batch=4))
        self.refuse("no task 458754 (7:2) in any batch", "explain", run, 0, "7:2")
        self.refuse("no task 2 (0:2) in batch 0", "explain", run, 0, 2, "--batch", 0)
        self.refuse("no one batch has them all", "explain", run, 0, 2)
        self.refuse("no batch 2; the first is 0 and the last is 4", "explain", run, 0, 1, "--batch", 2)
        self.refuse("no launch 2", "explain", run, 0, 1, "--launch", 2)
        self.refuse("no slot has a tensor called 'x'", "explain", run, "--slot", "x")
        self.refuse("opIdx takes a whole number", "explain", run, 0, "0:65536")
        self.refuse("the same task", "explain", run, 1, "0:1")
        self.refuse("give either two tasks", "explain", run, 0)
        self.refuse("--cell needs --slot", "explain", run, "--cell", 0)


if __name__ == "__main__":
    unittest.main()
