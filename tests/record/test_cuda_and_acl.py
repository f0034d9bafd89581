"""Runs each row of the manual's table of CUDA's and ACL's calls, in a correct program and in a faulty one."""

import re
import unittest

from harness import FAIL, PASS, SOURCE, Case
from scenario import RULES, Scenario

KERNEL = "task k on s; W k addr 0 64"
HOST_READ = "task h on host; R h addr 0 64"
OTHER_READ = "task r on other; R r addr 0 64"
MALLOC = "task new on host; alloc new buf 0 64 guarded"
FREE = "task drop on host; free drop buf"
REPLAY = "task begin on s; task node; edge begin node; uses node buf; W node addr 0 64; task end on s; edge node end"

# The rule that the faulty program breaks, and both programs: {a} is in the correct one alone, and {a|b} has b for it.
PROGRAMS = {
    "Kernel": ("raw", f"{KERNEL}; task r on {{s|other}}; R r addr 0 64"),
    "Early launch": ("raw", f"{KERNEL}; task head early s; task body on s; R {{body|head}} addr 0 64"),
    "Stream": ("raw", f"call stream_create s; {KERNEL}; {{|call stream_retire s}}; task r on s; R r addr 0 64"),
    "Device": ("raw", "task k on 0; W k addr 0 64; device {0|1}; task r on 0; R r addr 0 64"),
    "Event": ("raw", f"{KERNEL}; record e s; {{wait other e}}; call event_retire e; {OTHER_READ}"),
    "Event reset": (
        "war",
        f"{KERNEL}; record e s; wait other e; task w1 on other; R w1 addr 900 901; {{record done other}};"
        "wait third e; task w2 on third; R w2 addr 900 901; wait third done;"
        "task reset on third; W reset addr 900 901; call event_retire e",
    ),
    "Sync": ("raw", f"{KERNEL}; record e s; call event_sync never; hostsync other; {{hostsync all}}; {HOST_READ}"),
    "Query": ("raw", f"{KERNEL}; record e s; hostsync other; {{call event_sync e}}; {HOST_READ}"),
    "Legacy default stream": (
        "war",
        f"{KERNEL}; record e s; wait 0 e; task r on 0; R r addr 0 64; record e 0; {{wait s e}};"
        "task again on s; W again addr 0 64",
    ),
    "Per-thread default stream": (
        "raw",
        "task k on per_thread; W k addr 0 64; thread {0|1}; task r on per_thread; R r addr 0 64",
    ),
    "Blocking copy, CUDA": (
        "raw",
        f"task copy on 0; R copy addr 64 128; W copy addr 0 64; {{hostsync 0}}; {HOST_READ}",
    ),
    "Copy from pageable memory, CUDA": (
        "raw",
        "hostsync 0; task stage on host; R stage addr 64 128; task copy on 0; W copy addr 0 64;"
        "task refill on host; W refill addr 64 128; task r on {0|other}; R r addr 0 64",
    ),
    "Copy within the device, CUDA": ("raw", "task copy on 0; W copy addr 0 64; task r on {0|other}; R r addr 0 64"),
    "Blocking copy, ACL": ("raw", f"{KERNEL}; {{hostsync s}}; {HOST_READ}"),
    "CPU access": ("war", "task up on s; R up addr 0 64; {hostsync s}; task refill on host; W refill addr 0 64"),
    "Allocation": ("unwritten", f"{MALLOC}; {{{KERNEL}}}; task r on s; R r addr 0 64"),
    "Free": ("use_after_free", f"{MALLOC}; {KERNEL}; {{hostsync s}}; {FREE}"),
    "Free that waits": ("use_after_free", f"{MALLOC}; {KERNEL}; device {{0|1}}; hostsync all; {FREE}"),
    "Stream-ordered allocation": (
        "use_before_allocation",
        f"task new on {{s|other}}; alloc new buf 0 64 guarded; {KERNEL}; task drop on s; free drop buf",
    ),
    "Caching allocator": (
        "waw",
        f"task new on s; alloc new buf 0 64; {KERNEL}; task drop on s; free drop buf;"
        "task again on {s|other}; alloc again next 0 64",
    ),
    "Host callback": ("raw", f"{KERNEL}; task callback on {{s|other}}; R callback addr 0 64"),
    "Callback that blocks nothing": (
        "war",
        f"{KERNEL}; task mark on s; task callback; edge mark callback; R callback addr 0 64;"
        "task next on s; W next addr {64 128|0 64}",
    ),
    "Notify": ("raw", f"{KERNEL}; {{task w on other; take w n}}; {OTHER_READ}; task post on s; set post n"),
    "Wait-value": (
        "raw",
        f"task first on s; raise first v 1; {KERNEL}; task second on s; raise second v 2;"
        f"task w on other; await w v {{2|1}}; {OTHER_READ}",
    ),
    "Collective": (
        "deadlock",
        "rank 0 of 2; task a on s; meet a first 2; task b on s; meet b second 2;"
        "rank 1 of 2; task a on s; meet a {first|second} 2; W a addr 0 8; task b on s; meet b {second|first} 2",
    ),
    "Graph capture and replay": (
        "use_after_free",
        f"{MALLOC}; {{|{FREE}; task other on host; alloc other next 0 64 guarded}};"
        f"wait s graph; {REPLAY}; record graph s",
    ),
    "Graph executor": ("raw", f"{KERNEL}; record e s; {{wait other e}}; {OTHER_READ}"),
    "Shared cache line": ("waw", "task a; W a addr 0 64; task b; W b addr {64 128|0 64}"),
}


def rows_of_table():
    """The calls of ours that each row names."""
    lines = [line for line in (SOURCE / "docs" / "cuda-and-acl.md").read_text().splitlines() if line.startswith("| ")]
    rows = [[field.strip() for field in line.split("|")[1:-1]] for line in lines[1:]]
    return {row[0]: set(re.findall(r"`depv_(?:record_)?(\w+)", row[-1])) for row in rows}


def both_forms(program):
    return [Scenario(re.sub(r"\{([^|}]*)\|?([^}]*)\}", group, program)) for group in (r"\1", r"\2")]


class Table(Case):
    def test_each_row_passes_a_correct_program_and_fails_a_faulty_one(self):
        rows = rows_of_table()
        self.assertEqual(rows.keys(), PROGRAMS.keys())
        for name, (rule, program) in PROGRAMS.items():
            with self.subTest(name):
                correct, faulty = both_forms(program)
                played = {call[0] for form in (correct, faulty) for calls in form.processes for call in calls}
                self.assertLessEqual(rows[name], played)
                result = self.check(correct.record(self.fresh()))
                self.assertEqual(result.returncode, PASS, result.stdout + result.stderr)
                result = self.check(faulty.record(self.fresh()))
                self.assertEqual(result.returncode, FAIL, result.stdout + result.stderr)
                self.assertIn(RULES.get(rule, rule), {finding["rule"] for finding in result.findings})


if __name__ == "__main__":
    unittest.main()
