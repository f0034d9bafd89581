"""Help, version, suggestions, man pages and completion, for every subcommand that the command lists."""

import os
import re
import subprocess
import unittest

from harness import BUILD, SOURCE, UNUSABLE, Case, depverify
from prefix import output_of

COMMANDS = re.findall(r"^  (\w+)  ", depverify("--help").stdout, re.M)
MANUAL = BUILD / "manual"

# Splits the line as readline does, and calls the function as bash does for the Tab key.
COMPLETE = r"""
source /usr/share/bash-completion/bash_completion
source "$0"
COMP_LINE=$1 COMP_POINT=${#1}
split=${1//=/ = }
read -ra COMP_WORDS <<< "${split//:/ : }"
[[ $1 == *' ' ]] && COMP_WORDS+=("")
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
compopt() { :; }
read -r _ _ function _ < <(complete -p depverify)
"$function" depverify "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
printf '%s\n' "${COMPREPLY[@]}"
"""


def help_of(*command):
    return output_of(BUILD / "depverify", *command, "--help")


def options_of(command):
    return set(re.findall(r"^ {2,6}(?:-\w, )?(--[\w-]+)", help_of(command), re.M))


class Help(Case):
    def test_every_subcommand_is_listed(self):
        sources = (SOURCE / "tools" / "depverify").glob("cmd_*.c")
        self.assertCountEqual(COMMANDS, [source.stem.removeprefix("cmd_") for source in sources])

    def test_each_has_help_with_examples(self):
        for command in COMMANDS:
            text = help_of(command)
            self.assertRegex(text, rf"\AUsage: depverify {command} ")
            self.assertRegex(text, rf"\nExamples:\n(  .*\n)*  depverify {command} ")
            self.assertLessEqual(max(map(len, text.splitlines())), 80, command)
            self.assertEqual([depverify(command, "-h").stdout, depverify("help", command).stdout], [text, text])

    def test_each_option_in_the_help_exists(self):
        for command in COMMANDS:
            self.assertIn("unknown option", depverify(command, "--absent").stderr)
            for option in options_of(command):
                self.assertNotIn("unknown option", depverify(command, option, cwd=self.scratch).stderr)

    def test_version(self):
        version = re.search(r"project\(depverify VERSION (\S+)", (SOURCE / "CMakeLists.txt").read_text())[1]
        self.assertEqual(output_of(BUILD / "depverify", "--version"), f"depverify {version}\n")

    def test_a_slip_gets_a_suggestion(self):
        for command in COMMANDS:
            result = depverify(command[1] + command[0] + command[2:])
            self.assertEqual((result.returncode, result.stdout), (UNUSABLE, ""))
            self.assertIn(f"did you mean '{command}'?", result.stderr)
        self.assertIn("did you mean --report?", depverify("check", "--reprot", "file").stderr)
        self.assertNotIn("did you mean", depverify("frobnicate").stderr)


class ManPages(Case):
    def test_each_renders_without_warnings_and_has_every_word_of_the_help(self):
        for words in [], *([command] for command in COMMANDS):
            page = MANUAL / "man1" / f"{'-'.join(['depverify', *words])}.1"
            environment = {"PATH": os.environ["PATH"], "MANWIDTH": "80", "LC_ALL": "C.UTF-8"}
            shown = subprocess.run(["man", "--warnings=w", "-l", page], capture_output=True, text=True, env=environment)
            self.assertEqual((shown.returncode, shown.stderr), (0, ""))
            without_headings = re.sub(r"(?m)^[A-Z][a-z ]+:", "", help_of(*words))
            self.assertEqual(set(without_headings.split()) - set(shown.stdout.split()), set(), page.name)
            self.assertIn(f'"{page.stem} - ', output_of("lexgrog", page))


class Completion(Case):
    def setUp(self):
        super().setUp()
        (self.scratch / "trace run").mkdir()
        (self.scratch / "trace.csv").touch()

    def offers(self, line):
        offered = output_of("bash", "-c", COMPLETE, MANUAL / "depverify.bash", f"depverify {line}", cwd=self.scratch)
        return set(filter(None, offered.splitlines()))

    def test_subcommands(self):
        self.assertEqual(self.offers(""), set(COMMANDS))
        self.assertEqual(self.offers("ex"), {"explain", "export"})
        self.assertEqual(self.offers("help ch"), {"check"})
        self.assertEqual(self.offers("import "), {"msprof"})
        self.assertEqual(self.offers("mistyped "), set())

    def test_options(self):
        self.assertEqual(self.offers("--"), {"--help", "--version"})
        for command in COMMANDS:
            self.assertEqual(self.offers(f"{command} --"), options_of(command) | {"--help"})

    def test_values(self):
        self.assertEqual(self.offers("ops --format t"), {"table", "tensors", "task-info"})
        self.assertEqual(self.offers("ops --format=s"), {"summary"})
        self.assertEqual(self.offers("check -j "), set())

    def test_paths(self):
        for line in "check tr", "check -j 2 tr", "import msprof tr", "import msprof x -o tr", "run --dir tr":
            self.assertEqual(self.offers(line), {"trace run"}, line)
        self.assertEqual(self.offers("check --suppress tr"), {"trace run", "trace.csv"})

    def test_run_completes_a_program_and_then_its_arguments(self):
        for line in "run -- mkdi", "run --dir=x mkdi", "run --parallel-batches 1-4:2 -- mkdi":
            self.assertIn("mkdir", self.offers(line), line)
        self.assertEqual(self.offers("run -j 2 -- depverify ch"), {"check"})


if __name__ == "__main__":
    unittest.main()
