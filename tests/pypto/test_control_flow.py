"""Runs random kernels as PyPTO's runtime does, and holds the overlap that the checker derives to the true one."""

import itertools
import os
import random
import unittest
from collections import Counter

from harness import FAIL, INCONCLUSIVE, PASS, Case
from pypto_run import TOPO, TOPO_HEADER, WORKSPACES, make_only_conflict, save

LANES = 3


class Kernel:
    """Its statements are ("root", index), ("if", then, else) and ("loop", trips or None, parallel, barrier, body)."""

    def __init__(self, chance, is_literal):
        self.chance, self.is_literal, self.roots = chance, is_literal, itertools.count()
        self.body = self.block(3, False)

    def block(self, depth, in_parallel):
        return [self.statement(depth, in_parallel) for _ in range(self.chance.choice([1, 1, 2, 3]))]

    def statement(self, depth, in_parallel):
        chance = self.chance
        if depth == 0 or chance.random() < 0.1 + 0.2 * in_parallel:
            return "root", next(self.roots)
        if chance.random() < 0.15:
            other = self.block(depth - 1, in_parallel) if self.is_literal or chance.random() < 0.7 else None
            return "if", self.block(depth - 1, in_parallel), other
        trips = chance.randint(1, 3) if self.is_literal or chance.random() < 0.5 else None
        parallel = not in_parallel and chance.random() < 0.6
        return "loop", trips, parallel, chance.random() < 0.2, self.block(depth - 1, in_parallel or parallel)

    def text_of(self, block):
        for kind, *rest in block:
            if kind == "root":
                yield f"// #name: root #hash: {rest[0] + 100} #magic: 1\nRUNTIME_RootStitch({rest[0]}ULL);"
            elif kind == "if":
                yield from ["if (c) {", *self.text_of(rest[0])]
                yield from ["} else {", *self.text_of(rest[1]), "}"] if rest[1] else ["}"]
            else:
                trips, parallel, barrier, body = rest
                yield from ["RUNTIME_RootStitch(RUNTIME_FUNCKEY_LOOP_BARRIER);"] * barrier
                yield f"LOOP(VAR_i, 1, {2 * trips if trips else 'CSE_sd[0]'}, 2) {{"
                yield from ["RUNTIME_RootStitch(RUNTIME_FUNCKEY_PARALLEL_FOR_BEGIN);"] * parallel
                yield from self.text_of(body)
                yield from ["RUNTIME_RootStitch(RUNTIME_FUNCKEY_PARALLEL_FOR_END);"] * parallel
                yield "}"

    def text(self):
        end = "RUNTIME_RootStitch(RUNTIME_FUNCKEY_FINISH);"
        return "\n".join(["uint64_t ControlFlowEntry(void *ctx) {", *self.text_of(self.body), end, "}"])


class Runtime:
    """Its batches are (group, iteration or None, roots). Those of one group and different iterations overlap."""

    def __init__(self, kernel):
        self.chance, self.batches, self.roots = kernel.chance, [], []
        self.group, self.iteration, self.iterations = 0, None, itertools.count()
        self.run(kernel.body)
        self.submit()

    def submit(self):
        if self.roots:
            is_serial = self.iteration is None
            self.batches.append((self.group + is_serial, self.iteration, self.roots))
            self.group += 2 * is_serial
        self.roots = []

    def run(self, block):
        for kind, *rest in block:
            if kind == "root":
                if self.chance.random() < 0.2:
                    self.submit()
                self.roots.append(rest[0])
            elif kind == "if":
                self.run(self.chance.choice(rest) or [])
            else:
                self.run_loop(*rest)

    def run_loop(self, trips, parallel, barrier, body):
        if barrier:
            self.submit()
            self.group += self.iteration is None
        for _ in range(trips or self.chance.randint(0, 3)):
            if parallel:
                self.submit()
                self.iteration = next(self.iterations)
            self.run(body)
            if parallel:
                self.submit()
                self.iteration = None


class ControlFlow(Case):
    def write_run(self, run, kernel, batches, has_workspaces):
        instances = [
            (seq, place, root, iteration)
            for seq, (_, iteration, roots) in enumerate(batches)
            for place, root in enumerate(roots)
        ]
        tasks = [[seq, place << 16, root, root + 100, 1, 1, 1, 0, 0, -1, 0] for seq, place, root, _ in instances]
        save(run / TOPO, [TOPO_HEADER, *tasks])
        operations = [[root, 0, "[]", "[]"] for root in sorted({row[2] for row in instances})]
        static_header = "funcKey", "opIdx", "incastSlots", "outcastSlots", "staticSuccessors"
        save(run / "dep_verify_dump/static_topo.csv", [static_header, *operations])
        lanes = {
            iteration: i % LANES + 1
            for i, iteration in enumerate(dict.fromkeys(row[3] for row in instances if row[3] is not None))
        }
        rows = [[*row[:3], *[4096 * lanes.get(row[3], 1) * has_workspaces] * 2] for row in instances]
        save(run / WORKSPACES, [["seqNo", "funcIdx", "rootIndex", "wsBegin", "wsEnd"], *rows])
        (run / "kernel_aicpu/controlFlow_host_1.cpp").write_text(kernel.text())

    def test_random_kernels(self):
        run, outcomes = self.fresh(), Counter()
        for folder in "dep_verify_dump", "kernel_aicpu":
            (run / folder).mkdir()
        for seed in range(int(os.environ.get("DEPVERIFY_SEEDS", 1500))):
            chance, is_literal = random.Random(seed), seed % 3 == 0
            kernel = Kernel(chance, is_literal)
            batches = Runtime(kernel).batches
            if len(batches) < 2:
                continue
            first = chance.randrange(len(batches) - 1)
            second = min(first + chance.choice([1, 1, 2, 5]), len(batches) - 1)
            overlap = batches[first][0] == batches[second][0] and batches[first][1] != batches[second][1]
            self.write_run(run, kernel, batches, has_workspaces=seed % 3 == 1)
            make_only_conflict(run, (first, second))
            result = self.check(run, "--atomic", "none")
            allowed = {FAIL if overlap else PASS} | (set() if is_literal else {INCONCLUSIVE})
            self.assertIn(result.returncode, allowed, f"seed {seed}: {result.stdout}{result.stderr}")
            self.assertNotIn("incomplete_trace", str(result.findings), f"seed {seed}")
            outcomes[is_literal, result.returncode] += 1
        self.assertEqual(len(outcomes), 5)
        self.assertGreater(min(outcomes.values()), 30, outcomes)


if __name__ == "__main__":
    unittest.main()
