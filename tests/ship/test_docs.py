"""Compiles and runs the samples of the README and of docs/, against an installed tree.

A C block is saved under the name in its first line, as in `/* runtime.c */`, for the page's other blocks to use.
"""

import os
import re
import shutil
import tempfile
import unittest
from itertools import count
from pathlib import Path

from harness import BUILD, FIXTURES, SOURCE, Case
from prefix import Prefix

PAGES = sorted([*SOURCE.glob("*.md"), *SOURCE.glob("docs/*.md")])
BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.M | re.S)
LANGUAGES = {"c", "cmake", "sh", "text", "json", "csv", "python"}
MODULE_OF_HEADER = {"check": "depverify-check", "ops": "depverify-ops", "dump": "depverify-ops"}
MAY_FAIL = re.compile(r"(\|\| true|; echo \$\?)(?= *(#.*)?$)", re.M)
USAGE_ERROR = r"(?m)^depverify: (?!no/such/).*(--help'|did you mean|No such file or directory)"
PROJECT_SCRIPT = re.compile(r"(?:\./)?(scripts/[\w-]+|\.ci/run)\b")


def blocks_of(page, language):
    found = BLOCK.findall(page.read_text())
    return [re.sub(f"(?m)^{indent}", "", body) for indent, tag, body in found if tag == language]


def prose_of(page):
    return BLOCK.sub("", page.read_text())


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def scripts_called_by(block):
    """The project's scripts, if the block calls nothing else."""
    calls = [PROJECT_SCRIPT.match(line) for line in block.splitlines() if line.strip() and not line.startswith("#")]
    return [call[1] for call in calls] if all(calls) else []


class Docs(Case):
    @classmethod
    def setUpClass(cls):
        root = Path(tempfile.mkdtemp(prefix="depverify-test-"))
        cls.addClassCleanup(shutil.rmtree, root)
        cls.prefix = Prefix.installed_from(BUILD, root)

    def folder_for(self, page):
        folder, numbers = self.fresh(), count(1)
        shutil.copytree(FIXTURES, folder / "fixtures")
        for block in blocks_of(page, "c"):
            named = re.match(r"(?:/\*|//) ([\w-]+\.c)\b", block)
            (folder / (named[1] if named else f"example{next(numbers)}.c")).write_text(block)
        return folder

    def run_commands(self, page):
        """One shell runs them all, so that variables and `cd` carry over, as they do for a reader."""
        commands = [block for block in blocks_of(page, "sh") if not scripts_called_by(block)]
        folder = self.folder_for(page)
        # A command that may fail must still be found, be used rightly and not crash.
        script = MAY_FAIL.sub("|| test $? -lt 126", "".join(commands))
        output = self.prefix.run("bash", "-ec", f"exec 2>&1; set -x\n{script}", cwd=folder, input="")
        self.assertNotRegex(output, USAGE_ERROR)
        return folder

    def test_every_block_says_what_it_is(self):
        for page in PAGES:
            self.assertLessEqual({tag for _, tag, _ in BLOCK.findall(page.read_text())}, LANGUAGES, page.name)

    def test_c_programs_compile_and_run(self):
        for page in PAGES:
            folder = self.folder_for(page)
            for source in folder.glob("*.c"):
                with self.subTest(page=page.name, program=source.name):
                    headers = re.findall(r"#include <depverify/(\w+)\.h>", source.read_text())
                    flags = self.prefix.flags(*{MODULE_OF_HEADER.get(header, "depverify") for header in headers})
                    self.prefix.run("cc", "-Wall", "-Wextra", "-Werror", "-pthread", source, *flags, cwd=folder)
                    self.prefix.run("env", "DEPVERIFY=1", "./a.out", cwd=folder)

    def test_cmake_projects_build(self):
        for page in PAGES:
            for block in blocks_of(page, "cmake"):
                with self.subTest(page=page.name, block=block):
                    folder = self.folder_for(page)
                    (folder / "CMakeLists.txt").write_text(block)
                    self.prefix.run("cmake", "-B", "build", f"-DFETCHCONTENT_SOURCE_DIR_DEPVERIFY={SOURCE}", cwd=folder)
                    self.prefix.run("cmake", "--build", "build", cwd=folder)

    def test_commands_run(self):
        for page in PAGES:
            with self.subTest(page=page.name):
                self.run_commands(page)

    def test_scripts_exist(self):
        called = {script for page in PAGES for block in blocks_of(page, "sh") for script in scripts_called_by(block)}
        self.assertIn("scripts/test-install", called)
        self.assertEqual([script for script in called if not os.access(SOURCE / script, os.X_OK)], [])

    def test_links_resolve(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose_of(page)):
                with self.subTest(page=page.name, path=path, anchor=anchor):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor and target.suffix == ".md":
                        self.assertIn(anchor, anchors_of(target))

    def test_the_slurm_scripts_record_and_check_a_job(self):
        folder = self.run_commands(SOURCE / "docs" / "many-ranks.md")
        srun = 'srun() { for rank in 0 1 2; do SLURM_PROCID=$rank SLURM_NTASKS=3 "$@"; done; }'
        self.prefix.run("bash", "-c", f"{srun}; SLURM_JOB_ID=7; . record.sh ./broadcast", cwd=folder)
        self.assertIn("3 tasks", self.prefix.run("bash", "check.sh", 7, cwd=folder))
        self.assertTrue((folder / "report-7.html").exists())


if __name__ == "__main__":
    unittest.main()
