"""The notation of the scenarios from public bug reports, as calls for the player."""

import re
from collections import defaultdict
from itertools import count

from playing import GAP_ACCESSES, GAP_ORDER, GUARDED, HOLDS_DATA, INTERNAL, STREAM_PER_THREAD, play

ACCESSES = ["R", "W", "A", "Rsome", "Wsome", "Asome"]
RULES = {
    "raw": "read_before_write",
    "war": "write_after_read",
    "waw": "write_after_write",
    "unwritten": "unwritten_read",
}


def cases_in(text):
    """The name, the expectation and the body of each."""
    return re.findall(r"^case (\w+) expect (.*?)\n(.*?)^```", text, re.M | re.S)


class Scenario:
    """`processes` has the calls of each rank. Ids of streams, signals and the like differ from rank to rank."""

    def __init__(self, body):
        self.processes = []
        self.keys = defaultdict(count(1).__next__)
        self.start_process()
        for line in filter(str.strip, re.split("[;\n]", body)):
            verb, *words = line.split()
            if verb in ACCESSES:
                self.access(self.tasks[words[0]], ACCESSES.index(verb), *words[1:])
            else:
                getattr(self, f"on_{verb}")(*words)

    def record(self, folder):
        """Plays one process into the folder, or each of several into one of its own within it."""
        for rank, calls in enumerate(self.processes):
            play([("open", folder / f"rank{rank}" if len(self.processes) > 1 else folder), *calls])
        return folder

    def start_process(self):
        self.calls = []
        self.processes.append(self.calls)
        self.batch = 0
        self.tasks, self.slots, self.allocations = {}, {}, []
        self.new_slots = count()
        self.handles = {"0": 0, "per_thread": STREAM_PER_THREAD}

    def handle(self, name, naming=None):
        if name not in self.handles:
            self.handles[name] = 1000 * len(self.processes) + len(self.handles)
            if name.startswith("job."):
                self.calls.append(("share_signal", self.keys[name], self.handles[name]))
            if naming:
                self.calls.append((naming, self.handles[name], name))
        return self.handles[name]

    def on_signal(self, call, task, name, *value):
        self.calls.append((call, *self.tasks[task], self.handle(name, "name_signal"), *map(int, value)))

    def access(self, task, kind, place, *words):
        if place == "addr":
            begin, end, *stepping = (int(word) for word in words if word.isdigit())
            call = ("strided", begin, end - begin, *stepping) if stepping else ("range", begin, end)
        elif place == "tensor":
            shape, strides = ([int(number) for number in words[at].split(",")] for at in (3, 5))
            call = ("tensor", int(words[0]), int(words[1]), len(shape), *shape, *strides)
        else:
            if place not in self.slots:
                self.on_renew(place)
            call = ("cells", self.slots[place], *map(int, words[1].split(",")))
        self.calls.append((call[0], *task, kind, *call[1:]))

    def on_task(self, name, how=None, stream=None):
        self.tasks[name] = task = (self.batch, len(self.tasks))
        self.calls.append(("name_function", task[1], name))
        if stream == "host":
            self.calls.append(("host_task", *task))
        elif stream:
            self.calls.append(
                ("stream_launch_early" if how == "early" else "stream_launch", self.handle(stream), *task)
            )

    def on_edge(self, producer, consumer):
        self.calls.append(("edge", *self.tasks[producer], *self.tasks[consumer]))

    def on_record(self, event, stream):
        self.calls.append(("event_record", self.handle(event), self.handle(stream)))

    def on_wait(self, stream, event):
        self.calls.append(("stream_wait", self.handle(stream), self.handle(event)))

    def on_hostsync(self, stream):
        self.calls.append(("device_sync",) if stream == "all" else ("stream_sync", self.handle(stream)))

    def on_call(self, command, *names):
        """Any call that takes only ids."""
        self.calls.append((command, *map(self.handle, names)))

    def on_thread(self, number):
        self.calls.append(("thread", int(number)))

    def on_batch(self):
        self.batch += 1

    def on_renew(self, buffer):
        self.slots[buffer] = next(self.new_slots)
        self.calls.append(("name_slot", self.slots[buffer], INTERNAL, buffer))

    def on_device(self, device):
        self.calls.append(("set_device", int(device)))

    def on_alloc(self, task, name, begin, end, *flags):
        self.allocations.append((name, int(begin)))
        bits = HOLDS_DATA * ("data" in flags) | GUARDED * ("guarded" in flags)
        self.calls.append(("allocate", *self.tasks[task], int(begin), int(end), name, bits))

    def latest_allocation(self, name):
        return max(place for place, allocation in enumerate(self.allocations) if allocation[0] == name)

    def on_free(self, task, name):
        self.calls.append(("free", *self.tasks[task], self.allocations[self.latest_allocation(name)][1]))

    def on_uses(self, task, name):
        self.calls.append(("task_uses", *self.tasks[task], self.latest_allocation(name)))

    def on_add(self, *words):
        self.on_signal("signal_add", *words)

    def on_raise(self, *words):
        self.on_signal("signal_raise", *words)

    def on_await(self, *words):
        self.on_signal("signal_wait", *words)

    def on_set(self, *words):
        self.on_signal("flag_set", *words)

    def on_take(self, *words):
        self.on_signal("flag_take", *words)

    def on_holds(self, *words):
        self.on_signal("task_holds", *words)

    def on_meet(self, task, key, parties):
        self.calls.append(("rendezvous", *self.tasks[task], self.keys[key], int(parties)))

    def on_gap(self, kind):
        self.calls.append(("gap", GAP_ORDER if kind == "order" else GAP_ACCESSES, f"the scenario hides {kind}"))

    def on_rank(self, rank, _of, size):
        if self.calls:
            self.start_process()
        self.calls.append(("join_job", "scenario", int(rank), int(size)))

    def on_share(self, key, begin, end):
        self.calls.append(("share_range", self.keys[key], int(begin), int(end)))
