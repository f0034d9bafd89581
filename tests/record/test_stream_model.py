"""Random stream programs against a vector-clock model, which shares no idea with the recorder's join points."""

import random
import unittest
from collections import Counter, defaultdict
from graphlib import TopologicalSorter
from itertools import combinations, count

from harness import FAIL, PASS, Case, read_rows
from playing import OP_BITS, READ, WRITE, pair_of, play

THREADS = 3
HANDLES = [0, 1, 2, 1 << 32, (1 << 64) - 1]


class Stream:
    def __init__(self, device):
        self.device = device
        self.clock = Counter()
        self.last_task = None


class Model:
    """A clock says how many launches of each stream are known to have finished; `|` takes the maximum."""

    def __init__(self):
        self.current_thread = 0
        self.thread_clocks = defaultdict(Counter)
        self.thread_devices = defaultdict(int)
        self.streams, self.events, self.channels = {}, {}, defaultdict(Counter)
        self.all_streams = []
        self.launches = {}
        self.stream_edges = set()

    def gain(self, clock):
        self.thread_clocks[self.current_thread] |= clock

    def given_work(self, handle):
        if handle not in self.streams:
            self.stream_create(handle)
        self.streams[handle].clock |= self.thread_clocks[self.current_thread]
        return self.streams[handle]

    def thread(self, number):
        self.current_thread = number

    def set_device(self, device):
        self.thread_devices[self.current_thread] = device

    def stream_create(self, handle):
        self.streams[handle] = Stream(self.thread_devices[self.current_thread])
        self.all_streams.append(self.streams[handle])

    def stream_launch(self, handle, *task):
        stream = self.given_work(handle)
        stream.clock[stream] += 1
        self.launches[task] = stream, stream.clock.copy()
        if stream.last_task and stream.last_task[0] == task[0]:
            self.stream_edges.add((stream.last_task, task))
        stream.last_task = task

    def event_record(self, event, handle):
        self.events[event] = self.given_work(handle).clock.copy()

    def stream_wait(self, handle, event):
        if event in self.events:
            self.given_work(handle).clock |= self.events[event]

    def stream_sync(self, handle):
        if handle in self.streams:
            self.gain(self.streams[handle].clock)

    def event_sync(self, event):
        self.gain(self.events.get(event, Counter()))

    def device_sync(self):
        for stream in self.all_streams:
            if stream.device == self.thread_devices[self.current_thread]:
                self.gain(stream.clock)

    def handoff_send(self, channel):
        self.channels[channel] |= self.thread_clocks[self.current_thread]

    def handoff_receive(self, channel):
        self.gain(self.channels[channel])

    def stream_retire(self, handle):
        self.streams.pop(handle, None)

    def event_retire(self, event):
        self.events.pop(event, None)

    def handoff_retire(self, channel):
        self.channels.pop(channel, None)

    def pairs(self):
        return [(a, b) for a, b in combinations(self.launches, 2) if a[0] == b[0]]

    def orders(self, earlier, later):
        stream, clock = self.launches[earlier]
        return self.launches[later][1][stream] >= clock[stream]


def random_program(seed):
    """The calls, and the model after them. Each program favours other calls."""
    chance = random.Random(seed)
    handles = chance.sample(HANDLES, chance.randint(2, len(HANDLES)))
    batch, instances = 0, count()

    def handle():
        return chance.choice(handles)

    def launch():
        nonlocal batch, instances
        if chance.random() < 0.04:
            batch, instances = batch + 1, count()
        return handle(), batch, next(instances)

    makers = {
        "stream_launch": (8, launch),
        "event_record": (5, lambda: (handle(), handle())),
        "stream_wait": (6, lambda: (handle(), handle())),
        "device_sync": (2, lambda: ()),
        "thread": (5, lambda: (chance.randrange(THREADS),)),
        "set_device": (2, lambda: (chance.choice([0, 1, -1]),)),
        **dict.fromkeys(["stream_sync", "event_sync"], (3, lambda: (handle(),))),
        **dict.fromkeys(["handoff_send", "handoff_receive"], (3, lambda: (chance.randrange(2),))),
        **dict.fromkeys(["stream_create", "stream_retire", "event_retire", "handoff_retire"], (1, lambda: (handle(),))),
    }
    weights = [weight * chance.uniform(0.1, 1) for weight, _ in makers.values()]
    commands = ["stream_launch", *chance.choices(list(makers), weights, k=chance.randint(5, 90))]
    calls = [call for number in reversed(range(THREADS)) for call in (("thread", number), ("set_device", 0))]
    calls += [(command, *makers[command][1]()) for command in commands]
    model = Model()
    for command, *arguments in calls:
        getattr(model, command)(*arguments)
    return calls, model


def read_edges(run):
    path = run / "dep_verify_dump" / "dyn_stitch_edges.csv"
    return [
        (row["stitchKind"], *((int(row["seqNo"]), node(row[f"{end}TaskId"])) for end in ("producer", "consumer")))
        for row in (read_rows(path) if path.exists() else [])
    ]


def node(task_id):
    return int(task_id) if int(task_id) < 0 else int(task_id) >> OP_BITS


def ancestors_by_node(edges):
    producers, ancestors = defaultdict(set), defaultdict(set)
    for _, producer, consumer in edges:
        producers[consumer].add(producer)
    for consumer in TopologicalSorter(producers).static_order():
        ancestors[consumer] = producers[consumer].union(*(ancestors[producer] for producer in producers[consumer]))
    return ancestors


class StreamPrograms(Case):
    def record(self, programs):
        runs = [self.scratch / str(number) for number in range(len(programs))]
        play([call for run, calls in zip(runs, programs, strict=True) for call in (("open", run), *calls)])
        return runs

    def test_edges_order_exactly_what_the_model_does(self):
        programs = [random_program(seed) for seed in range(1500)]
        outcomes = Counter()
        for run, (calls, model) in zip(self.record([calls for calls, _ in programs]), programs, strict=True):
            edges = read_edges(run)
            ancestors = ancestors_by_node(edges)
            for earlier, later in model.pairs():
                self.assertEqual(earlier in ancestors[later], model.orders(earlier, later), (earlier, later, calls))
                self.assertNotIn(later, ancestors[earlier])
                outcomes[model.orders(earlier, later)] += 1
            self.assertEqual({(a, b) for kind, a, b in edges if kind == "stream"}, model.stream_edges)
            self.assertLessEqual(len(edges), 4 * len(calls))
        self.assertGreater(min(outcomes[True], outcomes[False]), 10000)

    def test_the_checker_finds_exactly_the_unordered_pairs(self):
        programs, expectations = [], []
        for seed in range(2000, 2200):
            calls, model = random_program(seed)
            pairs = [pair for pair in model.pairs() if seed % 2 or model.orders(*pair)]
            # Each pair has a cell to itself, so no finding can stand in for another.
            calls.append(("cells", *next(iter(model.launches)), READ, 1, 0))
            for cell, pair in enumerate(pairs):
                calls += [("cells", *task, WRITE, 0, cell) for task in pair]
            programs.append(calls)
            expectations.append({(a[0], a[1], b[1]) for a, b in pairs if not model.orders(a, b)})
        for run, calls, expected in zip(self.record(programs), programs, expectations, strict=True):
            result = self.check(run)
            self.assertEqual(result.returncode, FAIL if expected else PASS, (result.stdout, result.stderr, calls))
            found = {(int(finding["seqNo"]), *sorted(pair_of(finding))) for finding in result.findings}
            self.assertEqual(found, expected, calls)


if __name__ == "__main__":
    unittest.main()
