"""What every end-to-end test shares: paths, scratch space and a way to run the command."""

import csv
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(os.environ["DEPVERIFY_SOURCE"])
BUILD = Path(os.environ["DEPVERIFY_BUILD"])
FIXTURES = SOURCE / "fixtures"
PASS, FAIL, UNUSABLE, INCONCLUSIVE = range(4)
EXIT_SKIPPED = 77

csv.field_size_limit(sys.maxsize)


def exit_if_skipped(kind, error, traceback):
    if kind is unittest.SkipTest:
        print(error)
        sys.exit(EXIT_SKIPPED)
    sys.__excepthook__(kind, error, traceback)


sys.excepthook = exit_if_skipped


def skip_without(what):
    """Skips the current test or, outside a test, the whole file. In CI, nothing may be missing."""
    raise (AssertionError if os.environ.get("CI") else unittest.SkipTest)(f"{what} is missing")


def shared(name):
    """Path of third-party data beside the checkout."""
    path = SOURCE.parent / "shared" / name
    if not path.exists():
        skip_without(path)
    return path


def depverify(*arguments, **options):
    return subprocess.run([BUILD / "depverify", *map(str, arguments)], capture_output=True, text=True, **options)


def read_rows(path):
    with open(path, newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


class Case(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(tempfile.mkdtemp(prefix="depverify-test-"))
        self.addCleanup(shutil.rmtree, self.scratch)

    def fresh(self):
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def copy(self, run):
        """A writable copy of a run directory, or of the archive that stands for it."""
        target = self.fresh() / run.name
        if run.is_dir():
            shutil.copytree(run, target, copy_function=shutil.copyfile)
        else:
            with tarfile.open(f"{run}.tar.xz") as archive:
                archive.extractall(target.parent)
        for path in [target, *target.rglob("*")]:
            path.chmod(0o755)
        return target

    def check(self, run, *options):
        """Runs `check`; the result also has the report's rows as `findings`."""
        report = self.scratch / "report.csv"
        report.unlink(missing_ok=True)
        result = depverify("check", run, "--report", report, *options)
        result.findings = read_rows(report) if report.exists() else []
        return result
