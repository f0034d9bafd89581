"""The ring all-reduce under a real mpirun, against a model of what orders its transfers."""

import shutil
import unittest
from collections import defaultdict
from itertools import pairwise, product

from harness import BUILD, FAIL, INCONCLUSIVE, PASS, Case, depverify, read_rows, skip_without
from mpi import ENVIRONMENT, leave_the_network

DEMO = BUILD / "depverify-demo-mpi"
ROUNDS, SLOTS = 2, 2

if not DEMO.exists() or not shutil.which("mpirun"):
    skip_without("MPI")


def waits_of(ranks):
    """Each wait by its name for --drop-wait, as the two transfers that it orders. They use one slot."""
    waits = {}
    for rank, step in product(range(ranks), range(ROUNDS * 2 * (ranks - 1))):
        waits[f"data:{rank}:{step}"] = ("send", (rank - 1) % ranks, step), ("receive", rank, step)
        if step >= SLOTS:
            waits[f"space:{rank}:{step}"] = ("receive", (rank + 1) % ranks, step - SLOTS), ("send", rank, step)
    return waits


def program_of(rank, ranks):
    steps = 2 * (ranks - 1)
    for number in range(ROUNDS):
        for step, action in product(range(number * steps, (number + 1) * steps), ("send", "receive")):
            yield action, rank, step
        yield "barrier", number


def is_implied(dropped, ranks):
    waits, successors = waits_of(ranks), defaultdict(set)
    first, second = waits.pop(dropped)
    for before, after in [*waits.values(), *(pair for r in range(ranks) for pair in pairwise(program_of(r, ranks)))]:
        successors[before].add(after)
    reached = {first}
    while more := {after for before in reached for after in successors[before]} - reached:
        reached |= more
    return second in reached


class Mpi(Case):
    def job(self, ranks, *options):
        self.traces, report = self.fresh(), self.fresh() / "report.csv"
        launch = ["mpirun", "--oversubscribe", "-n", ranks, DEMO, *options]
        environment = {**ENVIRONMENT, "TMPDIR": self.scratch, "OMPI_MCA_btl_vader_backing_directory": self.scratch}
        result = depverify("run", "--dir", self.traces, "--report", report, "--", *launch, env=environment, timeout=120)
        result.errors = [row for row in read_rows(report) if row["level"] == "error"]
        result.said = result.stdout + result.stderr
        return result

    def test_the_whole_job_passes(self):
        for ranks in 2, 5:
            result = self.job(ranks, "--patience", 100)
            self.assertEqual(result.returncode, PASS, result.said)
            self.assertIn("the numbers match the serial run", result.said)

    def test_a_dropped_wait_fails_exactly_when_nothing_else_gives_its_order(self):
        seen = set()
        for ranks in 2, 3:
            for wait, (first, second) in waits_of(ranks).items():
                with self.subTest(ranks=ranks, wait=wait):
                    result, implied = self.job(ranks, "--patience", 100, "--drop-wait", wait), is_implied(wait, ranks)
                    seen.add((wait.split(":")[0], implied))
                    self.assertEqual(result.returncode, PASS if implied else FAIL, result.said)
                    self.assertEqual(bool(result.errors), not implied, result.said)
                    receiver = (first if first[0] == "receive" else second)[1]
                    for error in result.errors:
                        self.assertEqual(error["tensor"], f"inbox of rank {receiver}")
                    for rank in [] if implied else [first[1], second[1]]:
                        self.assertRegex(result.said, rf"(?m)^  .*\brank {rank}\b")
        self.assertEqual(seen, {("data", False), ("space", False), ("space", True)})

    def test_a_killed_job_shows_its_circle_of_waits(self):
        result = self.job(3, "--receive-first", "--patience", 3)
        self.assertEqual({error["rule"] for error in result.errors}, {"deadlock"}, result.said)
        for rank in range(3):
            self.assertIn(f"rank {rank}", result.stdout)
        self.assertEqual(self.check(self.traces).returncode, FAIL)

    def test_a_killed_job_names_the_rank_that_never_arrived(self):
        result = self.job(3, "--skip-barrier", "--patience", 3)
        self.assertNotEqual(result.returncode, PASS)
        self.assertRegex(result.stdout, r"(?s)barrier of round 0.*rank 2")

    def test_a_job_with_a_lost_rank_does_not_pass(self):
        self.job(3, "--patience", 100)
        shutil.rmtree(next(self.traces.rglob("dep_verify_dump")).parent)
        self.assertEqual(self.check(self.traces).returncode, INCONCLUSIVE)


if __name__ == "__main__":
    leave_the_network()
    unittest.main()
