"""Drives the recorder's public API through player.c."""

import subprocess
from pathlib import Path

from harness import BUILD

PLAYER = BUILD / "tests" / "record_player"
READ, WRITE, ATOMIC, READ_SOME, WRITE_SOME, ATOMIC_SOME = range(6)
HOLDS_DATA, GUARDED = 1, 2
GAP_ACCESSES, GAP_ORDER = range(2)
STREAM_PER_THREAD = (1 << 64) - 2
INPUT, OUTPUT, INOUT, INTERNAL = range(4)
OP_BITS = 16


def line_of(command, *arguments):
    words = ("x" + str(value).encode().hex() if isinstance(value, (str, Path)) else str(value) for value in arguments)
    return " ".join([command, *words]) + "\n"


def play(calls, check=True):
    """Each call is a tuple: the command, then its arguments."""
    script = "".join(line_of(*call) for call in calls)
    return subprocess.run([PLAYER], input=script, text=True, capture_output=True, check=check)


def instance_of(task_id):
    """The player's tasks are operation 0 of an instance."""
    return int(task_id) >> OP_BITS if task_id else None


def pair_of(finding):
    return instance_of(finding["firstTaskId"]), instance_of(finding["secondTaskId"])
