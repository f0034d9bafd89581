"""unwritten_read on allocations: random chains of strided accesses, against sets of bytes."""

import itertools
import os
import random
import re
import sys
import unittest
from collections import Counter

from harness import SOURCE, Case

sys.path.append(str(SOURCE / "tests" / "record"))
from playing import ATOMIC, HOLDS_DATA, READ, READ_SOME, WRITE, WRITE_SOME, instance_of, play

SIZE, ELEMENT = 256, 4


def random_view(chance):
    """Its offset, shape and strides, and its bytes."""
    while True:
        rank = chance.randint(1, 3)
        shape = [chance.choice([1, 2, 3, 4, 8, 8]) for _ in range(rank)]
        strides = [chance.choice([2, 3, 8, 8, 8, 16]) for _ in range(rank - 1)] + [chance.choice([1, 1, 1, 2])]
        offset = chance.choice([0, 0, 1, 4, 8, 32])
        elements = {offset + sum(map(int.__mul__, index, strides)) for index in itertools.product(*map(range, shape))}
        if max(elements) < SIZE // ELEMENT:
            return offset * ELEMENT, shape, strides, {e * ELEMENT + byte for e in elements for byte in range(ELEMENT)}


def random_program(chance, base):
    """Its calls, and the level and unwritten bytes of each task that reads any. One address has several lifetimes."""
    calls, expected, tasks = [], {}, itertools.count(1)
    for _ in range(chance.randint(1, 3)):
        flags = HOLDS_DATA if chance.random() < 0.15 else 0
        written = set(range(SIZE)) if flags else set()
        calls.append(("allocate", 0, next(tasks), base, base + SIZE, "buffer", flags))
        for task in itertools.islice(tasks, chance.randint(2, 10)):
            kind = chance.choice([WRITE] * 5 + [READ, READ, ATOMIC, READ_SOME, WRITE_SOME])
            offset, shape, strides, touched = random_view(chance)
            calls.append(("tensor", 0, task, kind, base + offset, ELEMENT, len(shape), *shape, *strides))
            if kind in (READ, ATOMIC, READ_SOME) and touched - written:
                expected[task] = "warning" if kind == READ_SOME and touched & written else "error", touched - written
            if kind not in (READ, READ_SOME):
                written |= touched
        calls.append(("free", 0, next(tasks), base))
    return calls + [("edge", 0, task, 0, task + 1) for task in range(1, next(tasks) - 1)], expected


def bytes_named(message):
    first, last, times, stride = re.search(
        r"bytes (\d+)-(\d+)(?:, (\d+) times at a stride of (\d+))?", message
    ).groups()
    return {byte + i * int(stride or 0) for i in range(int(times or 1)) for byte in range(int(first), int(last) + 1)}


class Unwritten(Case):
    def test_random_programs(self):
        levels = Counter()
        for seed in range(int(os.environ.get("DEPVERIFY_SEEDS", 400))):
            run = self.fresh()
            calls, expected = random_program(random.Random(seed), 4096)
            play([("open", run), *calls, ("close",)])
            found = {instance_of(finding["secondTaskId"]): finding for finding in self.check(run).findings}
            self.assertEqual(
                {task: (finding["rule"], finding["level"]) for task, finding in found.items()},
                {task: ("unwritten_read", level) for task, (level, _) in expected.items()},
                f"seed {seed}",
            )
            for task, (level, unwritten) in expected.items():
                levels[level] += 1
                if "bytes" in (message := found[task]["message"]):
                    compare = self.assertLessEqual if "among others" in message else self.assertEqual
                    compare(bytes_named(message), unwritten, f"seed {seed}: {message}")
        self.assertGreater(min(levels["error"], levels["warning"]), 50)


if __name__ == "__main__":
    unittest.main()
