"""A brute-force reading of the hazards in PyPTO's CSVs, which shares no code with the checker."""

import itertools
import math
from collections import defaultdict

from harness import read_rows
from pypto_run import FIRST_SUCCESSOR, load

HUBS = ("4", "6")
DYNAMIC = 2**63 - 1


def numbers(field):
    return [int(item) for item in field.strip("[]").split(";") if item]


class Access:
    def __init__(self, row, element_bits):
        self.task, self.writes = int(row["taskId"]), row["accessType"] == "W"
        self.allocation, self.local = (int(row["base"]), int(row["end"])), row["location"] == "LOCAL"
        self.box = offset, shape, raw = [numbers(row[column]) for column in ("offset", "shape", "rawShape")]
        self.whole = shape == raw and not any(offset)
        self.unknown = self.writes and row["location"] == "INCAST" and not any(shape)
        self.element_bits = element_bits.get(self.allocation, 8)
        self.runs = self.byte_runs()
        self.extent = (self.runs[0][0], self.runs[-1][1]) if self.runs else (0, 0)

    def byte_runs(self):
        if self.unknown:
            return [self.allocation]
        (offset, shape, raw), base, runs = self.box, self.allocation[0], []
        strides = [math.prod(raw[d + 1 :]) for d in range(len(raw))]
        starts = [
            range(o * stride, (o + s) * stride, stride) for o, s, stride in zip(offset, shape, strides, strict=True)
        ]
        for outer in itertools.product(*starts[:-1]) if shape[-1] else ():
            first = sum(outer) + offset[-1]
            runs.append(
                (base + first * self.element_bits // 8, base + ((first + shape[-1]) * self.element_bits + 7) // 8)
            )
        return runs

    def covers(self, other):
        """Whether it is exact, and has all of an allocation in which the other's place is not known."""
        if self.unknown:
            return False
        reached, end = other.allocation
        for begin, stop in self.runs:
            reached = max(reached, stop) if begin <= reached else reached
        return reached >= end

    def overlaps(self, other):
        mine, theirs, i, j = self.runs, other.runs, 0, 0
        while i < len(mine) and j < len(theirs):
            if mine[i][1] <= theirs[j][0]:
                i += 1
            elif theirs[j][1] <= mine[i][0]:
                j += 1
            else:
                return True
        return False


def element_sizes(rows):
    sizes = {}
    for row in rows:
        raw, base, end = numbers(row["rawShape"]), int(row["base"]), int(row["end"])
        if DYNAMIC not in raw:
            bits = (end - base) * 8 // math.prod(raw)
            sizes[base, end] = bits // 8 * 8 or bits
    return sizes


class Batch:
    def __init__(self, tasks, rows):
        self.wraps, self.members = {int(row[1]): row[9] for row in tasks}, defaultdict(list)
        for task, wrap in self.wraps.items():
            self.members[wrap].append(task)
        hubs = {int(row[1]) for row in tasks if row[7] in HUBS}
        batch_sizes = element_sizes(rows)
        accesses = [Access(row, element_sizes([row]) or batch_sizes) for row in rows if int(row["taskId"]) not in hubs]
        updates = {(a.task, a.allocation) for a in accesses if a.writes and a.whole and not a.local}
        accesses = [a for a in accesses if a.writes or a.local or not a.whole or (a.task, a.allocation) not in updates]
        accesses.sort(key=lambda access: access.extent)
        self.conflicts = set()
        for i, a in enumerate(accesses):
            for b in itertools.takewhile(lambda b, a=a: b.extent[0] < a.extent[1], accesses[i + 1 :]):
                if (a.writes or b.writes) and b.task not in self.mates(a.task) and a.overlaps(b):
                    maybe_atomic = a.writes and b.writes and a.allocation == b.allocation and not (a.local or b.local)
                    may_miss = (a.unknown and not b.covers(a)) or (b.unknown and not a.covers(b))
                    self.conflicts.add((a.task, b.task, maybe_atomic or may_miss))

    def mates(self, task):
        return [task] if self.wraps[task] == "-1" else self.members[self.wraps[task]]

    def hazards(self, tasks):
        """The level of the gravest hazard between each unordered pair of tasks, given these rows of dyn_topo.txt."""
        successors = {int(row[1]): [int(field) for field in row[FIRST_SUCCESSOR:]] for row in tasks}
        bits, reached = {task: 1 << i for i, task in enumerate(successors)}, {}

        def reach(task):
            if task not in reached:
                reached[task] = bits[task]
                for successor in successors[task]:
                    reached[task] |= reach(successor)
            return reached[task]

        def ordered(a, b):
            return reach(a) & bits[b] or reach(b) & bits[a]

        levels = {}
        for a, b, doubtful in self.conflicts:
            if ordered(a, b):
                continue
            mates_ordered = any(ordered(x, y) for x in self.mates(a) for y in self.mates(b))
            level, pair = "warning" if doubtful or mates_ordered else "error", frozenset((a, b))
            levels[pair] = min(level, levels.get(pair, level))
        return levels


def batches_of(run):
    tasks, rows = defaultdict(list), defaultdict(list)
    for row in load(run / "dyn_topo.txt")[1:]:
        tasks[row[0]].append(row)
    for row in read_rows(run / "dep_verify_dump" / "mem_rawtensor_access.csv"):
        rows[row["seqNo"]].append(row)
    return {seq: Batch(tasks[seq], rows[seq]) for seq in tasks}
