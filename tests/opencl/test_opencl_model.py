"""Correct random OpenCL programs, with each wait left out in turn, against a model on sets of bytes."""

import itertools
import os
import random
import re
import unittest
from dataclasses import dataclass, replace

import running
from harness import BUILD, FAIL, INCONCLUSIVE, PASS

QUEUES, OUT_OF_ORDER = 3, 2
PLACES = [("first", 0, 1024), ("second", 0, 1024), ("first", 512, 512)]  # of the player's buffers
ROW, SLICE, SIDE, PIXEL = 16, 128, 8, 4
PROGRAMS = int(os.environ.get("PROGRAMS", "30"))
HOST_CALLS = "finish", "wait", "poll", "set", "user_event", "nothing"


@dataclass(frozen=True)
class Access:
    kind: str  # R, W or A
    cells: frozenset
    is_some: bool = False


@dataclass(frozen=True)
class Call:
    name: str
    queue: int = 0
    numbers: tuple = ()
    accesses: tuple = ()
    waits: tuple = ()
    is_blocking: bool = False

    def __str__(self):
        return " ".join(
            map(str, [self.name, self.queue, int(self.is_blocking), len(self.waits), *self.waits, *self.numbers])
        )


def touch(kind, place, offsets):
    memory, base = PLACES[place][:2] if isinstance(place, int) else (place, 0)
    return Access(kind, frozenset((memory, base + offset) for offset in offsets))


def box(origin, region, row, layer, unit=1):
    corners = [range(start, start + size) for start, size in zip(origin, region, strict=True)]
    return [x * unit + byte + y * row + z * layer for x, y, z in itertools.product(*corners) for byte in range(unit)]


def span(offset, size):
    return range(offset, offset + size)


def random_transfer(rng):
    buffer = rng.randrange(3)
    other = rng.choice([0, 2]) if buffer == 1 else 1
    offset, size, far = rng.randrange(0, 128, 16), rng.choice([15, 16, 17, 100, 384]), rng.randrange(0, 128, 16)
    origin, far_origin = ([rng.randrange(8), rng.randrange(3), rng.randrange(2)] for _ in range(2))
    region = [rng.randint(1, 8), rng.randint(1, 4), rng.randint(1, 2)]
    rectangle, near = (*origin, *region, *far_origin), box(origin, region, ROW, SLICE)
    corner, extent = [rng.randrange(4), rng.randrange(4), 0], [rng.randint(1, 4), rng.randint(1, 4), rng.randint(1, 2)]
    pixels = box(corner, extent, SIDE * PIXEL, SIDE * SIDE * PIXEL, PIXEL)
    here, there, packed = span(offset, size), span(far, size), span(far, len(pixels))
    dense = box(far_origin, region, region[0], region[0] * region[1])
    narrow, wide = box(far_origin, region, ROW, SLICE), box(far_origin, region, 2 * ROW, 2 * SLICE)
    whole = buffer % 2  # pocl 3.1 crashes when it copies a sub-buffer's rectangle or pixels
    choices = {
        "read": ((buffer, offset, size, far), ("R", buffer, here), ("W", "host", there)),
        "write": ((buffer, offset, size, far), ("W", buffer, here), ("R", "host", there)),
        "fill": ((buffer, 0, PLACES[buffer][2]), ("W", buffer, range(PLACES[buffer][2]))),
        "copy": ((buffer, offset, size, other, far), ("R", buffer, here), ("W", other, there)),
        "read_rect": ((buffer, *rectangle), ("R", buffer, near), ("W", "host", wide)),
        "write_rect": ((buffer, *rectangle), ("W", buffer, near), ("R", "host", dense)),
        "copy_rect": ((whole, *rectangle, 1 - whole), ("R", whole, near), ("W", 1 - whole, narrow)),
        "image_read": ((*corner, *extent, far), ("R", "image", pixels), ("W", "host", packed)),
        "image_write": ((*corner, *extent, far), ("W", "image", pixels), ("R", "host", packed)),
        "image_fill": ((*corner, *extent), ("W", "image", pixels)),
        "image_to_buffer": ((*corner, *extent, far, whole), ("R", "image", pixels), ("W", whole, packed)),
        "buffer_to_image": ((*corner, *extent, far, whole), ("W", "image", pixels), ("R", whole, packed)),
    }
    name = rng.choice(list(choices))
    numbers, *accesses = choices[name]
    return Call(name, rng.randrange(QUEUES), numbers, tuple(touch(*access) for access in accesses))


def random_kernel(rng, is_exact):
    def argument(kind, place, stride):
        if not is_exact:
            return replace(touch(kind, place, range(PLACES[place][2])), is_some=True)
        return touch(kind, place, [4 * i * stride + byte for i in span(first, count) for byte in range(4)])

    target = rng.randrange(3)
    source = rng.choice([0, 2]) if target == 1 else 1
    strides, first, count = (rng.randint(1, 3), rng.randint(0, 3)), rng.randrange(16), rng.randint(1, 16)
    numbers = (target, source, *strides, first, count)
    if rng.random() < 0.3:
        return Call("count", rng.randrange(QUEUES), numbers, (argument("A", target, strides[0]),))
    accesses = argument("W", target, strides[0]), argument("R", source, strides[1])
    return Call("move", rng.randrange(QUEUES), numbers, accesses)


def predecessors(calls):
    """For each call, all those that end before it starts, by the words of the OpenCL specification."""
    direct, waited = [], set()
    for index, call in enumerate(calls):
        earlier = [i for i in range(index) if calls[i].queue == call.queue and calls[i].name not in HOST_CALLS]
        direct.append(set() if call.name in HOST_CALLS else waited | set(call.waits))
        if call.name == "finish":
            waited = waited | set(earlier)
        elif call.name in ("wait", "poll"):
            waited = waited | {call.numbers[0]}
        elif call.name == "set":
            direct[call.numbers[0]] = waited
        elif call.name not in HOST_CALLS:
            waits_for_all = call.queue != OUT_OF_ORDER or call.name in ("marker", "barrier") and not call.waits
            direct[index] |= {i for i in earlier if waits_for_all or calls[i].name == "barrier"}
            waited = waited | {index} if call.is_blocking else waited
    for middle, before in itertools.product(range(len(calls)), direct):
        if middle in before:
            before |= direct[middle]
    return direct


def grade(a, b):
    if a.kind == b.kind != "W" or not a.cells & b.cells:
        return PASS
    is_certain = not a.is_some and (not b.is_some or b.cells <= a.cells) or not b.is_some and a.cells <= b.cells
    return FAIL if is_certain else INCONCLUSIVE


def hazards(calls):
    """Pairs of calls with their grade. A map's access lasts until its unmap has ended."""
    before = predecessors(calls)
    ends = {call.numbers[1]: index for index, call in enumerate(calls) if call.name == "unmap"}
    for (i, first), (j, second) in itertools.combinations(enumerate(calls), 2):
        last = [ends.get(k) if calls[k].name == "map" else k for k in (i, j)]
        if last[0] not in before[j] and last[1] not in before[i]:
            grades = {grade(a, b) for a in first.accesses for b in second.accesses} - {PASS}
            yield from ((i, j, found) for found in grades)


def verdict(calls):
    return min((found for _, _, found in hazards(calls)), default=PASS)


def add_in_order(rng, calls, call, may_block):
    """Adds the call and, in random ways, the waits that it needs."""
    while conflicts := [i for i, _, _ in hazards([*calls, call])]:
        other = conflicts[-1]
        if calls[other].name == "map":
            unmaps = [i for i, done in enumerate(calls) if done.name == "unmap" and done.numbers[1] == other]
            if not unmaps:
                calls.append(Call("unmap", rng.randrange(QUEUES), (calls[other].numbers[0], other)))
            other = unmaps[0] if unmaps else len(calls) - 1
        queue = calls[other].queue
        way = rng.choice(["list", "list", "finish", "wait", "poll", "marker", "barrier"]) if may_block else "list"
        if way == "marker":
            calls.append(Call("marker", queue))
        if way in ("list", "marker"):
            call = replace(call, waits=(*call.waits, other if way == "list" else len(calls) - 1))
        elif way == "barrier":
            calls.append(Call(way, call.queue, waits=() if queue == call.queue else (other,)))
        else:
            calls.append(Call(way, queue, (other,)))
    calls.append(call)


def random_program(rng, is_exact):
    calls = [Call("nothing")]
    for _ in range(12):
        call = random_kernel(rng, is_exact) if rng.random() < 0.35 else random_transfer(rng)
        choice = rng.random()
        if choice < 0.1:
            buffer, offset, writes = rng.randrange(2), rng.randrange(0, 128, 16), rng.randrange(2)
            access = touch("RW"[writes], buffer, span(offset, 64))
            call = Call("map", call.queue, (buffer, offset, 64, writes), (access,), is_blocking=True)
        elif re.search("read|write", call.name):
            call = replace(call, is_blocking=choice < 0.3)
        if choice < 0.85:
            add_in_order(rng, calls, call, True)
            continue
        # The command waits for a user event, which is set after the host has waited for another queue.
        calls.append(Call("user_event"))
        event = len(calls) - 1
        add_in_order(rng, calls, replace(call, waits=(event,)), False)
        calls += [Call("finish", (call.queue + 1) % QUEUES), Call("set", numbers=(event,))]
    ended = {call.numbers[1] for call in calls if call.name == "unmap"}
    return calls + [
        Call("unmap", 0, (call.numbers[0], i)) for i, call in enumerate(calls) if call.name == "map" and i not in ended
    ]


def without_each_wait(calls):
    for index, call in enumerate(calls):
        changes = [replace(call, waits=tuple(set(call.waits) - {wait})) for wait in call.waits]
        if call.name in ("finish", "wait", "poll"):
            changes.append(Call("nothing"))
        elif call.name == "barrier":
            changes.append(replace(call, name="marker"))
        elif call.is_blocking and call.name != "map":
            changes.append(replace(call, is_blocking=False))
        yield from ([*calls[:index], changed, *calls[index + 1 :]] for changed in changes)


class Model(running.Case):
    def compare(self, mode):
        """One process plays them all. The numbers of queues and buffers tell whose a finding is."""
        programs = []
        for seed in range(PROGRAMS):
            correct = random_program(random.Random(seed), mode == running.EXACT)
            self.assertEqual(verdict(correct), PASS)
            programs += [correct, *without_each_wait(correct)]
        script = "".join(f"{call}\n" for calls in programs for call in [Call("begin"), *calls[1:], Call("end")])
        result = self.run_opencl(mode, BUILD / "tests" / "opencl_player", input=script)
        self.expect(result, FAIL)
        found = [set() for _ in programs]
        for row in result.findings:
            noun, number = re.search(r"(queue|buffer) (\d+)", row["message"]).groups()
            found[(int(number) - 1) // {"queue": QUEUES, "buffer": 2}[noun]].add(
                FAIL if row["level"] == "error" else INCONCLUSIVE
            )
        expected = [verdict(calls) for calls in programs]
        for calls, grades, wanted in zip(programs, found, expected, strict=True):
            self.assertEqual(min(grades, default=PASS), wanted, "\n".join(map(str, calls)))
        self.assertGreater(expected.count(PASS), 2 * PROGRAMS)
        self.assertGreater(expected.count(FAIL), PROGRAMS)

    def test_default_mode(self):
        self.compare(running.DEFAULT)

    def test_exact_mode(self):
        self.compare(running.EXACT)


if __name__ == "__main__":
    unittest.main()
