"""Faults from public bug reports and their fixes, recorded through the public API."""

import re
import unittest
from collections import defaultdict
from itertools import count

from harness import FAIL, PASS, Case, shared
from playing import INTERNAL, pair_of, play

SCENARIOS = shared("scenarios.md")
RULES = {
    "raw": "read_before_write",
    "war": "write_after_read",
    "waw": "write_after_write",
    "unwritten": "unwritten_read",
    "cycle": "cycle",
}


class Scenario:
    def __init__(self, body):
        self.calls = []
        self.batch = 0
        self.tasks = {}
        self.slots = {}
        self.new_slots = count()
        self.handles = defaultdict(count().__next__)
        for verb, *words in map(str.split, body.splitlines()):
            if verb in "RWA":
                self.access(self.tasks[words[0]], "RWA".index(verb), *words[1:])
            else:
                getattr(self, f"on_{verb}")(*words)

    def access(self, task, kind, place, *words):
        if place != "addr":
            if place not in self.slots:
                self.on_renew(place)
            self.calls.append(("cells", *task, kind, self.slots[place], *map(int, words[1].split(","))))
            return
        begin, end, *stepping = (int(word) for word in words if word.isdigit())
        if stepping:
            self.calls.append(("strided", *task, kind, begin, end - begin, *stepping))
        else:
            self.calls.append(("range", *task, kind, begin, end))

    def on_task(self, name, _on=None, stream=None):
        self.tasks[name] = (self.batch, len(self.tasks))
        if stream:
            self.calls.append(("stream_launch", self.handles[stream], *self.tasks[name]))

    def on_edge(self, producer, consumer):
        self.calls.append(("edge", *self.tasks[producer], *self.tasks[consumer]))

    def on_record(self, event, stream):
        self.calls.append(("event_record", self.handles[event], self.handles[stream]))

    def on_wait(self, stream, event):
        self.calls.append(("stream_wait", self.handles[stream], self.handles[event]))

    def on_hostsync(self, stream):
        self.calls.append(("device_sync",) if stream == "all" else ("stream_sync", self.handles[stream]))

    def on_batch(self):
        self.batch += 1

    def on_renew(self, buffer):
        self.slots[buffer] = next(self.new_slots)
        self.calls.append(("name_slot", self.slots[buffer], INTERNAL, buffer))

    def allowed_findings(self, expectation):
        allowed = set()
        for kind, first, second in re.findall(r"(\w+):(\w+)>(\w+)", expectation):
            pair = self.tasks[first][1], self.tasks[second][1]
            allowed.add((RULES[kind], (None, pair[1]) if kind == "unwritten" else pair))
            if kind == "cycle":
                allowed.add((RULES[kind], pair[::-1]))
        return allowed


class Scenarios(Case):
    def test_each_gives_its_verdict(self):
        cases = re.findall(r"^case (\w+) expect (.*?)\n(.*?)^```", SCENARIOS.read_text(), re.M | re.S)
        self.assertGreaterEqual(len(cases), 48)
        for name, expectation, body in cases:
            with self.subTest(name):
                scenario = Scenario(body)
                play([("open", self.scratch / name), *scenario.calls])
                result = self.check(self.scratch / name)
                self.assertEqual(result.returncode, PASS if expectation == "clean" else FAIL, result.stdout)
                found = {(finding["rule"], pair_of(finding)) for finding in result.findings}
                self.assertLessEqual(found, scenario.allowed_findings(expectation))


if __name__ == "__main__":
    unittest.main()
