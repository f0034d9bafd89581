"""The progress line. A lease on a trace file holds the reader up for as long as a test needs."""

import fcntl
import os
import pty
import signal
import subprocess
import time
import unittest

from harness import BUILD
from traces import ReportCase, Trace

# The holder of a lease is told with SIGIO that a reader waits.
signal.signal(signal.SIGIO, signal.SIG_IGN)


def read_until(terminal, wanted):
    seen = b""
    while wanted not in seen:
        seen += os.read(terminal, 4096)
    return seen


class Progress(ReportCase):
    def start(self, stream, command, *arguments):
        run = self.save(Trace().cells(0, "W", 0, [0]).cells(1, "R", 0, [1]))
        self.leased = os.open(run / "dep_verify_dump/dyn_slot_access.csv", os.O_RDWR)
        fcntl.fcntl(self.leased, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        process = subprocess.Popen([BUILD / "depverify", command, run, *arguments], stdout=stream, stderr=stream)
        self.addCleanup(process.kill)
        return process

    def finish(self):
        os.close(self.leased)

    def test_a_terminal_gets_a_line_that_is_rubbed_out(self):
        for arguments, answer in (["check"], b"PASS"), (["explain", "0", "1"], b"UNORDERED"):
            terminal, stream = pty.openpty()
            process = self.start(stream, *arguments)
            seen = read_until(terminal, b" s)")
            self.finish()
            seen += read_until(terminal, answer)
            self.assertEqual(process.wait(), 0)
            self.assertRegex(seen, rb"^(\rdepverify: [^\r\n]+ \([1-9]\d* s\) *)+\r +\r(\x1b\[[\d;]+m)?" + answer)
            os.close(terminal)
            os.close(stream)

    def test_a_pipe_gets_none(self):
        process = self.start(subprocess.PIPE, "check")
        time.sleep(1.5)
        self.finish()
        self.assertEqual(process.communicate()[1], b"")


if __name__ == "__main__":
    unittest.main()
