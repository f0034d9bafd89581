"""`depverify export --dot`, as Graphviz reads it."""

import unittest
import xml.etree.ElementTree as ET

from jobs import RACE_OF_RANKS, Scenario
from traces import HOSTILE_NAMES, NOT_UTF8_SHOWN, ReportCase, Trace, hostile_trace

READ_AFTER_WRITE, WRITE_AFTER_READ, WRITE_AFTER_WRITE, NO_DATA = "#0072b2", "#e69f00", "#9b4dca", "#a0a7b0"


class Dot(ReportCase):
    def graph(self, trace, *options):
        graph = self.render(self.succeed("export", self.save(trace), "--dot", "-", *options).stdout)
        tasks = [int(node["name"][1:]) for node in graph["objects"]]
        self.legend = graph["label"]
        return set(tasks), {(tasks[edge["tail"]], tasks[edge["head"]]): edge for edge in graph.get("edges", [])}

    def test_edges_are_coloured_by_what_they_carry(self):
        trace = Trace().cells(0, "W", 0, [0]).cells(1, "R", 0, [0]).cells(2, "W", 0, [0]).range(2, "W", 64, 8)
        trace.range(3, "W", 70, 8).range(4, "R", 77, 1).range(4, "W", 77, 1).cells(5, "R", 0, [1])
        for task in range(5):
            trace.edge(task, task + 1, "reuse")
        _, edges = self.graph(trace.cells(6, "R", 0, [0]).edge(0, 6))
        self.assertEqual(
            [edges[task, task + 1]["color"] for task in range(5)],
            [READ_AFTER_WRITE, WRITE_AFTER_READ, WRITE_AFTER_WRITE, f"{READ_AFTER_WRITE}:{WRITE_AFTER_WRITE}", NO_DATA],
        )
        self.assertEqual(edges[0, 1]["label"], "reuse")
        self.assertEqual([pair for pair, edge in edges.items() if edge.get("style") == "dashed"], [(2, 6)])

    def test_a_race_between_ranks_is_drawn_from_either(self):
        job = Scenario(RACE_OF_RANKS).record(self.fresh())
        for options, own, other in ([], "rank 1", "rank 0"), (["--rank", 0], "rank 0", "rank 1"):
            graph = self.render(self.succeed("export", job, "--dot", "-", *options).stdout)
            self.assertIn(f"batch 0 of {own}", graph["label"])
            [foreign] = [node for node in graph["objects"] if "dashed" in node["style"]]
            self.assertIn(f"batch 0 of {other}", foreign["label"])
            [edge] = graph["edges"]
            self.assertEqual([graph["objects"][edge[end]]["label"][:3] for end in ("tail", "head")], ["put", "get"])

    def test_signals_are_edges_within_a_rank_and_between_two(self):
        job = Scenario("""rank 0 of 2; task a on s; set a own; task b on t; take b own; add b job.ready 1
                          rank 1 of 2; task c on s; await c job.ready 1""").record(self.fresh())
        graph = self.render(self.succeed("export", job, "--dot", "-").stdout)
        names = [node["label"][0] for node in graph["objects"]]
        edges = [(names[edge["tail"]], names[edge["head"]], edge["label"]) for edge in graph["edges"]]
        self.assertCountEqual(edges, [("a", "b", "flag"), ("b", "c", "signal")])

    def test_order_passes_through_joins(self):
        tasks, edges = self.graph(Trace().edge(0, -1).edge(1, -1).edge(-1, -2).edge(-2, 2).edge(-1, 3))
        self.assertEqual((tasks, set(edges)), ({0, 1, 2, 3}, {(0, 2), (0, 3), (1, 2), (1, 3)}))

    def test_a_chain_of_joins_stays_linear(self):
        trace, count = Trace(), 40
        for i in range(1, count):
            trace.edge(i, i + 1, "stream").edge(100 + i, 101 + i, "stream")
            trace.edge(i, -i, "sync").edge(-i, -i - 1, "sync").edge(-i, 100 + i, "sync")
        _, edges = self.graph(trace)
        self.assertEqual({(a, b) for a, b in edges if b - a > 1}, {(i, 100 + i) for i in range(1, count)})

    def test_a_sync_of_very_many_streams(self):
        trace, count = Trace(), 200000
        for i in range(1, count):
            trace.edge(i, -i, "sync").edge(-i, -i - 1, "sync")
        dot = self.succeed("export", self.save(trace.edge(-count, 0, "sync")), "--dot", "-").stdout
        self.assertEqual(dot.count(" -> t0 "), count - 1)

    def test_neighbourhood(self):
        trace = Trace()
        for task in range(20):
            trace.edge(task, task + 1)
        self.assertEqual(self.graph(trace, "--task", 10)[0], set(range(8, 13)))
        self.assertEqual(self.graph(trace, "--task", "0:0", "--task", 20, "--depth", 1)[0], {0, 1, 19, 20})
        self.assertNotIn("left out", self.legend)
        for task in range(100, 1000):
            trace.edge(10, task)
        self.assertLessEqual(len(self.graph(trace, "--task", 10)[0]), 200)
        self.assertIn("left out", self.legend)

    def test_the_batch_with_a_fault_is_the_default(self):
        trace = Trace().edge(0, 1).cells(2, "W", 0, [0], batch=5).cells(3, "W", 0, [0], batch=5)
        self.assertEqual(self.graph(trace)[0], {2, 3})
        self.assertEqual(self.graph(trace, "--batch", 0)[0], {0, 1})

    def test_names_stay_text(self):
        trace = hostile_trace().label(99, "长" * 20000).edge(0, 99)
        picture = ET.fromstring(self.render(self.succeed("export", self.save(trace), "--dot", "-").stdout, "svg"))
        texts = [element.text for element in picture.findall(".//{*}text")]
        for name in *HOSTILE_NAMES[:5], NOT_UTF8_SHOWN, "长" * 66 + "...":
            self.assertIn(name, texts)

    def test_wrong_usage(self):
        run = self.save(Trace().edge(0, 1))
        self.refuse("Give --xlsx FILE or --dot FILE", "export", run)
        self.refuse("no task 5", "export", run, "--dot", "-", "--task", 5)
        self.refuse("--depth needs --task", "export", run, "--dot", "-", "--depth", 1)
        self.save(Trace().edge(0, 1))
        self.refuse("holds 2 runs", "export", self.scratch, "--dot", "-")


if __name__ == "__main__":
    unittest.main()
