"""The sources form layers, and no files depend on each other in a circle: by their includes, or by their symbols."""

import ctypes
import re
import subprocess
import unittest
from collections import defaultdict
from pathlib import Path

from harness import BUILD, SOURCE

SRC = SOURCE / "src"
OFFLINE = ["format", "base", "csv", "trace", "load", "check", "report"]
# What each folder may use besides itself. A trace in memory reads no file.
MAY_USE = {
    **{layer: set(OFFLINE[:place]) for place, layer in enumerate(OFFLINE)},
    "trace": {"format", "base"},
    "record": {"format"},
    "ops": {"format", "record"},
    "opencl": {"format", "record"},
}
# The importer writes its trace through the recorder, and the listings read what operators described. The
# inference of kernels' effects is a program of its own, which does not run in the traced one.
MAY_ALSO_USE = {"load/msprof": {"record", "ops"}, "report/operators": {"ops"}, "opencl/infer": {"base"}}
SOURCES_OF_TRACES = {path.name for path in (SRC / "load").iterdir() if path.is_dir()}


def module_of(path):
    """A source file and its header are one module."""
    return str(path.relative_to(SRC).with_suffix(""))


def includes():
    for path in SRC.rglob("*"):
        if path.suffix in {".c", ".cc", ".cpp", ".h"}:
            for name in re.findall(r'^#include "(.+\.h)"', path.read_text(), re.M):
                yield from ((path, place) for place in (path.parent / name, SRC / name) if place.exists())


def objects():
    """Each source file that was built, with one of its objects."""
    found = {}
    for path in sorted((BUILD / "src").rglob("*.o"), key=lambda path: path.stat().st_mtime):
        folder, name = re.fullmatch(r"(.*?)/?CMakeFiles/[^/]+/(.*)\.o", str(path.relative_to(BUILD / "src"))).groups()
        source = (SRC / folder / name.replace("__/", "../")).resolve()
        if source.exists() and source.is_relative_to(SRC):
            found[source] = path
    return found


def calls():
    definers, users = defaultdict(set), []
    for source, path in objects().items():
        listing = subprocess.run(["nm", "--extern-only", "-P", path], capture_output=True, text=True, check=True)
        for name, kind, *_ in map(str.split, listing.stdout.splitlines()):
            if kind == "U":
                users.append((source, name))
            elif kind in "TDRB":
                definers[name].add(source)
    # A call of the C library's function is no use of a file that wraps it.
    libc = ctypes.CDLL("libc.so.6")
    return [(source, definer) for source, name in users for definer in definers[name] if not hasattr(libc, name)]


def circle_in(pairs):
    """The files of one circle, or None."""
    uses = defaultdict(set)
    for user, used in pairs:
        if user != used:
            uses[user].add(used)
    cleared = set()

    def visit(path):
        if path[-1] in path[:-1]:
            return path[path.index(path[-1]) :]
        if path[-1] in cleared:
            return None
        circle = next(filter(None, (visit([*path, used]) for used in sorted(uses[path[-1]]))), None)
        cleared.add(path[-1])
        return circle

    return next(filter(None, (visit([user]) for user in sorted(uses))), None)


class Layers(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.calls, cls.includes = calls(), list(includes())

    def test_the_search_sees_calls_and_circles(self):
        self.assertIn((SRC / "load/loader.c", SRC / "csv/csv_reader.c"), self.calls)
        self.assertEqual(circle_in([(1, 2), (2, 3), (3, 4), (4, 2), (1, 4)]), [2, 3, 4, 2])
        self.assertIsNone(circle_in([(1, 2), (2, 3), (1, 3), (3, 3)]))

    def test_no_files_call_each_other_in_a_circle(self):
        self.assertIsNone(circle_in((module_of(user), module_of(used)) for user, used in self.calls))

    def test_no_headers_include_each_other_in_a_circle(self):
        self.assertIsNone(circle_in(self.includes))

    def test_no_layer_uses_a_later_one(self):
        def is_allowed(user, used):
            own, other = user.split("/")[0], used.split("/")[0]
            return other in {own, *MAY_USE[own], *MAY_ALSO_USE.get(str(Path(user).parent), ())}

        pairs = {(module_of(user), module_of(used)) for user, used in self.calls + self.includes}
        self.assertEqual(sorted(pair for pair in pairs if not is_allowed(*pair)), [])

    def test_the_checker_uses_no_source_of_traces(self):
        pairs = {(module_of(user), module_of(used)) for user, used in self.calls + self.includes}
        knowing = [pair for pair in pairs if pair[0].startswith("check/") and pair[1].startswith("load/")]
        self.assertEqual([pair for pair in knowing if pair[1].split("/")[1] in SOURCES_OF_TRACES], [])


if __name__ == "__main__":
    unittest.main()
