"""Random stream programs against a model that keeps sets of tasks, and so shares no idea with the join points."""

import random
import unittest
from collections import Counter, defaultdict
from graphlib import TopologicalSorter
from itertools import combinations, count

from harness import FAIL, PASS, Case, read_rows
from playing import OP_BITS, READ, STREAM_PER_THREAD, WRITE, pair_of, play

THREADS = 3
HANDLES = [0, 1, 2, 3, 4, 1 << 32, STREAM_PER_THREAD, (1 << 64) - 1]


class Stream:
    def __init__(self, device):
        self.device = device
        self.last_launch, self.rest = frozenset(), frozenset()

    @property
    def work(self):
        return self.rest | self.last_launch


class Model:
    """Each object holds the set of tasks that are known to have finished when it is reached."""

    def __init__(self):
        self.current_thread = 0
        self.waited_for, self.channels = defaultdict(frozenset), defaultdict(frozenset)
        self.thread_devices = defaultdict(int)
        self.streams, self.events = {}, {}
        self.all_streams = []
        self.launches = {}

    def gain(self, tasks):
        self.waited_for[self.current_thread] |= tasks

    def key(self, handle):
        device = self.thread_devices[self.current_thread]
        return {0: (device,), STREAM_PER_THREAD: (device, self.current_thread)}.get(handle, handle)

    def given_work(self, handle):
        if self.key(handle) not in self.streams:
            self.stream_create(handle)
        stream = self.streams[self.key(handle)]
        stream.rest |= self.waited_for[self.current_thread]
        return stream

    def thread(self, number):
        self.current_thread = number

    def set_device(self, device):
        self.thread_devices[self.current_thread] = device

    def stream_create(self, handle):
        self.all_streams.append(Stream(self.thread_devices[self.current_thread]))
        self.streams[self.key(handle)] = self.all_streams[-1]

    def stream_launch(self, handle, *task, is_early=False):
        stream = self.given_work(handle)
        self.launches[task] = stream.rest if is_early else stream.work
        stream.last_launch, stream.rest = frozenset([task]), stream.work

    def stream_launch_early(self, *arguments):
        self.stream_launch(*arguments, is_early=True)

    def host_task(self, *task):
        self.launches[task] = self.waited_for[self.current_thread]
        self.gain({task})

    def event_record(self, event, handle):
        self.events[event] = self.given_work(handle).work

    def stream_wait(self, handle, event):
        if event in self.events:
            self.given_work(handle).rest |= self.events[event]

    def stream_sync(self, handle):
        if self.key(handle) in self.streams:
            self.gain(self.streams[self.key(handle)].work)

    def event_sync(self, event):
        self.gain(self.events.get(event, frozenset()))

    def device_sync(self):
        for stream in self.all_streams:
            if stream.device == self.thread_devices[self.current_thread]:
                self.gain(stream.work)

    def handoff_send(self, channel):
        self.channels[channel] |= self.waited_for[self.current_thread]

    def handoff_receive(self, channel):
        self.gain(self.channels[channel])

    def stream_retire(self, handle):
        self.streams.pop(self.key(handle), None)

    def event_retire(self, event):
        self.events.pop(event, None)

    def handoff_retire(self, channel):
        self.channels.pop(channel, None)

    def pairs(self):
        return [(a, b) for a, b in combinations(self.launches, 2) if a[0] == b[0]]

    def orders(self, earlier, later):
        return earlier in self.launches[later]


def random_program(seed):
    """The calls, and the model after them. Each program favours other calls."""
    chance = random.Random(seed)
    handles = chance.sample(HANDLES, chance.randint(2, len(HANDLES)))
    batch, instances = 0, count()

    def handle():
        return chance.choice(handles)

    def task():
        nonlocal batch, instances
        if chance.random() < 0.02:
            batch, instances = batch + 1, count()
        return batch, next(instances)

    def one(command, *makers):
        return lambda: [(command, *(make() for make in makers))]

    def launch(stream):
        return chance.choice(["stream_launch", "stream_launch", "stream_launch_early"]), stream, *task()

    def create_anew():
        stream = handle()
        return [("stream_retire", stream), ("stream_create", stream)]

    def all_wait_for_all():
        calls = [("event_record", stream, stream) for stream in handles]
        for stream in handles:
            calls += [("stream_wait", stream, other) for other in handles if other != stream and chance.random() < 0.9]
            calls.append(launch(stream))
        return calls

    steps = [
        (8, lambda: [launch(handle())]),
        (2, lambda: [("host_task", *task())]),
        (5, one("event_record", handle, handle)),
        (8, one("stream_wait", handle, handle)),
        (0.5, all_wait_for_all),
        (1, one("device_sync")),
        (5, one("thread", lambda: chance.randrange(THREADS))),
        (2, one("set_device", lambda: chance.choice([0, 1, -1]))),
        (1, create_anew),
        *((2, one(command, handle)) for command in ["stream_sync", "event_sync"]),
        *((3, one(command, lambda: chance.randrange(2))) for command in ["handoff_send", "handoff_receive"]),
        *((1, one(command, handle)) for command in ["stream_retire", "event_retire", "handoff_retire"]),
    ]
    weights = [weight * chance.uniform(0.1, 1) for weight, _ in steps]
    calls = [call for number in reversed(range(THREADS)) for call in (("thread", number), ("set_device", 0))]
    for _, step in [steps[0], *chance.choices(steps, weights, k=chance.randint(5, 90))]:
        calls += step()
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
        # A stream that was created would keep its device in the next program.
        retires = [("stream_retire", handle) for handle in HANDLES]
        play([call for run, calls in zip(runs, programs, strict=True) for call in (("open", run), *retires, *calls)])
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
