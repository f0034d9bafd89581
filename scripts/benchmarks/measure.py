"""What the parts of scripts/bench share. Each other module here lists its parts, functions of a Bench, in PARTS."""

import os
import shutil
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent.parent
SHARED = SOURCE.parent / "shared"
BUILD = Path(os.environ.get("DEPVERIFY_BUILD", SOURCE / "build"))
MIB = 1 << 20
TASKS = 1_000_000

TRACE_FILES = "dyn_topo.txt", "dep_verify_dump/*", "program.json"

Command = Sequence[str | int | Path]


@dataclass
class Cost:
    seconds: float
    mebibytes: float
    cpu_seconds: float


class Bench:
    def __init__(self, scratch: Path, traces: Path, rounds: int) -> None:
        self.scratch, self.traces, self.rounds = scratch, traces, rounds
        self.output = scratch / "output"

    def empty_output(self) -> Path:
        shutil.rmtree(self.output, ignore_errors=True)
        self.output.mkdir()
        return self.output

    def run_once(self, command: Command, statuses: Sequence[int]) -> Cost:
        self.empty_output()
        quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
        start = time.perf_counter()
        child = os.posix_spawn(str(command[0]), [str(word) for word in command], os.environ, file_actions=quiet)
        _, status, usage = os.wait4(child, 0)
        seconds = time.perf_counter() - start
        if os.waitstatus_to_exitcode(status) not in statuses:
            raise SystemExit(f"{' '.join(map(str, command))} ended with status {os.waitstatus_to_exitcode(status)}")
        return Cost(seconds, usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime)

    def race(self, *commands: Command, statuses: Sequence[int] = (0, 1, 3), rounds: int = 0) -> list[Cost]:
        """The quickest run of each. They take turns, so that a busy moment cannot favour one."""
        costs = [[self.run_once(command, statuses) for command in commands] for _ in range(rounds or self.rounds)]
        return [min((row[i] for row in costs), key=lambda cost: cost.seconds) for i in range(len(commands))]

    def nanoseconds(self, program: str, *arguments: str | int) -> float:
        return float(subprocess.check_output([BUILD / program, self.empty_output(), *map(str, arguments)]))

    def shape(self, name: str, tasks: int = TASKS, variant: str = "clean", streams: int = 8) -> Path:
        run = self.scratch / "shape"
        shutil.rmtree(run, ignore_errors=True)
        subprocess.run([BUILD / "hard_shapes", name, str(tasks), variant, run, str(streams)], check=True)
        return run

    def real_traces(self) -> list[Path]:
        for archive in sorted(self.traces.glob("*.tar.xz")):
            (self.scratch / "real").mkdir(exist_ok=True)
            subprocess.run(["tar", "-xf", archive, "-C", self.scratch / "real"], check=True)
        runs = sorted((self.scratch / "real").glob("*"))
        if not runs:
            print(f"({self.traces} has no packed traces of PyPTO's, so none are measured.)")
        return runs

    def check(self, run: Path, *options: str | Path) -> Command:
        return [BUILD / "depverify", "check", run, "--report", self.output / "report.csv", *options]

    def against_floor(self, run: Path, statuses: Sequence[int], rounds: int = 0) -> tuple[float, Cost, Cost]:
        """The MiB of a run or of a folder of a job's runs, and the costs of splitting and of checking them."""
        files = [file for pattern in TRACE_FILES for file in run.rglob(pattern)]
        self.run_once(self.check(run), statuses)
        floor, ours = self.race([BUILD / "csv_floor", *files], self.check(run), rounds=rounds)
        return sum(file.stat().st_size for file in files) / MIB, floor, ours

    def print_check(self, name: str, run: Path, statuses: Sequence[int] = (0, 1, 3), rounds: int = 0) -> None:
        """A row under CHECK_COLUMNS."""
        size, floor, ours = self.against_floor(run, statuses, rounds)
        times = f"{floor.seconds * 1e3:.0f}", f"{ours.seconds * 1e3:.0f}", f"{ours.seconds / floor.seconds:.2f}x"
        row(name, f"{size:.0f}", *times, f"{ours.mebibytes:.0f}", f"{ours.mebibytes / (size + 16):.2f}")


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def table(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row(*("---" for _ in columns))


def words_of(program: str) -> list[str]:
    """What a benchmark program lists when it is given no arguments."""
    said = subprocess.run([BUILD / program], capture_output=True, text=True)
    return (said.stdout + said.stderr).split("modes:")[-1].split()


CHECK_COLUMNS = "files (MiB)", "`csv_floor` (ms)", "`check` (ms)", "ratio", "peak (MiB)", "peak / (files + 16)"
