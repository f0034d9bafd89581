"""Control characters never reach the terminal raw."""

import contextlib
import os
import pty
import subprocess
import tty
import unittest

from harness import BUILD
from tables import CELLS, EDGES, FORMAT_1, SLOTS, TraceCase, map_columns, path_of, set_field

STEERING = "\x1b]0;title\x07\r\x08\x7f\x9b2J\u202e\u200f"


class Terminal(TraceCase):
    def assert_escaped(self, *arguments):
        reading, terminal = pty.openpty()
        tty.setraw(terminal)
        shown = b""
        command = [BUILD / "depverify", *arguments]
        with subprocess.Popen(command, stdout=terminal, stderr=terminal, env={**os.environ, "TERM": "dumb"}):
            os.close(terminal)
            with contextlib.suppress(OSError):
                while piece := os.read(reading, 65536):
                    shown += piece
        os.close(reading)
        self.assertIn("]0;title", shown.decode())
        self.assertEqual([c for c in shown.decode() if not c.isprintable() and c not in "\n\ufeff"], [])

    def with_steering_names(self):
        run = self.copy(FORMAT_1)
        names = {
            SLOTS: ["tensorName"],
            EDGES: ["stitchKind"],
            "func_names.csv": ["funcName"],
            "task_labels.csv": ["label", "sourceFile"],
            "mem_range_names.csv": ["name"],
            "op_info.csv": ["opName", "opType"],
        }
        for name, columns in names.items():
            map_columns(path_of(run, name), columns, lambda text: f"{text}\n{STEERING}")
        slots = path_of(run, SLOTS)
        slots.write_bytes(slots.read_bytes().replace(b"scores", b"\x9b\xff\xe4\xb8"))
        return run.rename(run.with_name(STEERING))

    def test_names_and_paths(self):
        run = self.with_steering_names()
        self.assert_escaped("check", run, run)
        self.assert_escaped("explain", run, "65538", "262144")
        self.assert_escaped("ops", run)

    def test_reports_that_are_sent_to_the_terminal(self):
        run = self.with_steering_names()
        for option in "--report", "--json", "--junit", "--html":
            for place in "-", "/dev/stdout":
                with self.subTest(option=option, place=place):
                    self.assert_escaped("check", run, option, place)

    def test_messages(self):
        run = self.copy(FORMAT_1)
        suppressions = self.scratch / STEERING
        suppressions.write_text("rule,tensor,func\ncycle,,\n")
        for option, value in ("--suppress", suppressions), ("--atomic", STEERING), ("--parallel-batches", STEERING):
            self.assert_escaped("check", run, option, value)
        self.assert_escaped("check", run / STEERING)
        self.assert_escaped("check", f"--{STEERING}")
        set_field(path_of(run, CELLS), 2, "accessType", f"\n{STEERING}")
        self.assert_escaped("check", run)


if __name__ == "__main__":
    unittest.main()
