"""Records small programs, in the notation of tests/record/scenario.py, and edits the traces that they leave."""

import sys

from harness import SOURCE, depverify
from tables import INFO, TraceCase, load, path_of, rules_of, save

sys.path.append(str(SOURCE / "tests" / "record"))
from playing import play  # noqa: E402
from scenario import Scenario  # noqa: E402


def set_info(run, key, value=None):
    """Without a value, deletes the key."""
    rows = [row for row in load(path_of(run, INFO)) if row and row[0] != key]
    save(path_of(run, INFO), rows if value is None else [*rows, [key, value]])


class RecordedCase(TraceCase):
    def record(self, program):
        return Scenario(program).record(self.fresh() / "run")

    def play(self, *calls):
        run = self.fresh() / "run"
        play([("open", run), *calls], check=("kill",) not in calls)
        return run

    def checked(self, *paths):
        return depverify("check", *paths, "--report", self.scratch / "report.csv")

    def assert_found(self, run, verdict, *rules):
        """Each rule is a name, with a ? after it if its findings are warnings."""
        result = self.check(run)
        found = {rule + "?" * (level == "warning") for rule, level in rules_of(result)}
        self.assertEqual((result.returncode, found), (verdict, set(rules)), result.stdout + result.stderr)
        return result
