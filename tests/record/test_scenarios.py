"""Faults from public bug reports and their fixes, recorded through the public API."""

import re
import unittest

from harness import FAIL, INCONCLUSIVE, PASS, Case, shared
from playing import pair_of
from scenario import RULES, Scenario, cases_in


def allowed_findings(scenario, expectation):
    allowed = set()
    for kind, first, second in re.findall(r"(\w+):(\w+)>(\w+)", expectation):
        pair = scenario.tasks[first][1], scenario.tasks[second][1]
        allowed.add((RULES.get(kind, kind), (None, pair[1]) if kind == "unwritten" else pair))
        if kind == "cycle":
            allowed.add((kind, pair[::-1]))
    return allowed


class Scenarios(Case):
    def test_each_gives_its_verdict(self):
        cases = cases_in(shared("scenarios.md").read_text())
        self.assertGreaterEqual(len(cases), 48)
        for name, expectation, body in cases:
            with self.subTest(name):
                scenario = Scenario(body)
                result = self.check(scenario.record(self.scratch / name))
                self.assertEqual(result.returncode, PASS if expectation == "clean" else FAIL, result.stdout)
                found = {(finding["rule"], pair_of(finding)) for finding in result.findings}
                self.assertLessEqual(found, allowed_findings(scenario, expectation))

    def test_each_of_device_code_gives_its_verdict(self):
        cases = cases_in(shared("scenarios-device.md").read_text())
        self.assertGreaterEqual(len(cases), 37)
        for name, expectation, body in cases:
            with self.subTest(name):
                result = self.check(Scenario(body).record(self.scratch / name))
                verdict = {"clean": PASS, "warning": INCONCLUSIVE}.get(expectation, FAIL)
                self.assertEqual(result.returncode, verdict, result.stdout + result.stderr)
                if verdict == FAIL:
                    self.assertIn(RULES.get(expectation, expectation), {row["rule"] for row in result.findings})


if __name__ == "__main__":
    unittest.main()
