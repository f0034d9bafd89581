"""No command destroys an input, or leaves an output that is stale or partial."""

import json
import os
import resource
import shutil
import signal
import stat
import subprocess
import unittest
import xml.etree.ElementTree as ET
import zipfile

from harness import BUILD, FAIL, FIXTURES, PASS, UNUSABLE, Case, depverify, read_rows, shared

PROCESS = BUILD / "tests" / "recording_process"
REPORTS = {"--report": "r.csv", "--json": "r.json", "--junit": "r.xml", "--html": "r.html"}
ALL_REPORTS = [word for pair in REPORTS.items() for word in pair]
WRITERS = [*(("check", option) for option in REPORTS), ("export", "--dot"), ("export", "--xlsx"), ("stats", "--edges")]
CELL_HEADER = "seqNo,slotIdx,funcIdx,opIdx,taskId,accessType,cellIdxList,allConcrete\n"


def races(run, count):
    (run / "dep_verify_dump").mkdir(parents=True)
    rows = (f"0,{i // 2},{i},0,{i << 16},{'WR'[i % 2]},[0],1\n" for i in range(2 * count))
    (run / "dep_verify_dump/dyn_slot_access.csv").write_text(CELL_HEADER + "".join(rows))


def limit_files_to(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


class OutputCase(Case):
    def setUp(self):
        super().setUp()
        for run, kind in ("clean", "clean"), ("racy", "racy"):
            subprocess.run([PROCESS, f"open={run}", kind], cwd=self.scratch, check=True)

    def do(self, *arguments, **options):
        return depverify(*arguments, cwd=self.scratch, **options)

    def start(self, *arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, **options}
        return subprocess.Popen([BUILD / "depverify", *arguments], cwd=self.scratch, **options)

    def files(self):
        return {path: path.read_bytes() for path in self.scratch.rglob("*") if path.is_file()}

    def assert_refused(self, message, *arguments):
        before, result = self.files(), self.do(*arguments)
        self.assertEqual((result.returncode, result.stdout), (UNUSABLE, ""), arguments)
        self.assertIn(message, result.stderr)
        self.assertEqual(self.files(), before, arguments)

    def pass_yesterday(self):
        self.assertEqual(self.do("check", "clean", *ALL_REPORTS).returncode, PASS)

    def assert_reports_say(self, cause):
        report = json.loads((self.scratch / "r.json").read_text())
        self.assertEqual(report["verdict"], "UNUSABLE")
        self.assertIn(cause, report["runs"][0]["summary"])
        self.assertIn(cause, ET.parse(self.scratch / "r.xml").find(".//error").get("message"))
        self.assertIn(cause, read_rows(self.scratch / "r.csv")[0]["message"])
        self.assertRegex((self.scratch / "r.html").read_text(), rf'(?s){cause}.*"verdict":"UNUSABLE"}}')
        self.assertEqual(list(self.scratch.rglob("*.tmp")), [])


class Inputs(OutputCase):
    def spellings(self, path):
        links = self.fresh()
        (links / "soft").symlink_to(path)
        (links / "softer").symlink_to("soft")
        (links / "folder").symlink_to(path.parent)
        os.link(path, links / "hard")
        roundabout = f"./racy/../{path.relative_to(self.scratch)}"
        return path, roundabout, links / "soft", links / "softer", links / "folder" / path.name, links / "hard"

    def test_no_output_replaces_a_trace_file(self):
        for path in (self.scratch / "racy/dep_verify_dump").iterdir():
            for spelling in self.spellings(path):
                for command, option in WRITERS:
                    self.assert_refused("would destroy the input", command, "racy", option, spelling)

    def test_nor_one_that_the_trace_only_links_to(self):
        path = self.scratch / "racy/dep_verify_dump/trace_info.csv"
        path.symlink_to(path.rename(self.scratch / "kept.csv"))
        self.assert_refused("would destroy the input", "check", "racy", "--report", "kept.csv")
        self.assert_refused("would destroy the input", "check", "missing", "racy", "--report", "kept.csv")

    def test_nor_what_pypto_leaves_beside_its_trace(self):
        run = self.copy(shared("pypto-runs") / "adjacent_small_args")
        for path in run / "program.json", run / "dyn_topo.txt", *run.glob("kernel_aicpu/*"):
            for given in run, run / "dep_verify_dump":
                self.assert_refused("would destroy the input", "check", given, "--json", path)

    def test_nor_another_runs_file_nor_one_that_a_run_lacks(self):
        for path in "clean/dep_verify_dump/trace_info.csv", "racy/dep_verify_dump/task_labels.csv", "racy/dyn_topo.txt":
            for command, option in WRITERS:
                self.assert_refused("name another output", command, "racy", option, path)
            self.assert_refused("name another output", "run", "--report", path, PROCESS, "clean")

    def test_nor_a_name_that_the_next_check_would_take_for_a_resaved_trace_file(self):
        for path in "clean/op_info.xlsx", "clean/dyn_topo.csv", "clean/dep_verify_dump/DYN_SLOT_ACCESS.txt":
            self.assert_refused("would be taken for a trace's file", "export", "clean", "--xlsx", path)

    def test_nor_a_runtimes_own_table_though_an_earlier_output_may_lie_beside_it(self):
        (self.scratch / "clean/dep_verify_dump/tiles.csv").write_text("tile,core\n1,2\n")
        for command, option in WRITERS:
            self.assert_refused("would destroy a table", command, "racy", option, "clean/dep_verify_dump/tiles.csv")
        for command, option in [("check", "--report"), ("stats", "--edges")] * 2:
            self.assertEqual(self.do(command, "clean", option, "clean/dep_verify_dump/mine.csv").returncode, PASS)

    def test_nor_the_suppressions(self):
        path = self.scratch / "accepted.csv"
        path.write_text("rule,tensor,func\ncycle,,\n")
        for spelling in self.spellings(path):
            for command, option in WRITERS[:-1]:
                self.assert_refused("would destroy the input", command, "racy", "--suppress", path, option, spelling)
            self.assert_refused("would destroy the input", "run", "--suppress", path, "--json", spelling, "true")
        self.assert_refused("would destroy the input", "check", "racy", "--suppress", "new.csv", "--report", "new.csv")

    def test_nor_does_a_default_output(self):
        self.do("check", "racy")
        self.assert_refused("copy that elsewhere", "check", ".", "--suppress", "racy/dep_check_report.csv")
        for command, name in ("check", "dep_check_report.csv"), ("stats", "dep_spare_edges.csv"):
            (self.scratch / "clean" / name).symlink_to("dep_verify_dump/trace_info.csv")
            self.assert_refused("would destroy the input", command, "clean")

    def test_nor_the_program_or_a_file_that_it_is_given(self):
        shutil.copy(PROCESS, self.scratch / "program")
        (self.scratch / "settings.json").write_text("{}")
        self.assert_refused("would destroy the input", "run", "--html", "program", "./program", "clean")
        self.assert_refused("would destroy the input", "run", "--json", "settings.json", "cat", "settings.json")

    def test_two_outputs_never_share_a_file(self):
        (self.scratch / "dangling").symlink_to("x")
        for _ in "before it exists", "and after":
            for other in "x", "./x", "racy/../x", "dangling":
                self.assert_refused("cannot both go to", "check", "racy", "--json", "x", "--junit", other)
                self.assert_refused("cannot both go to", "export", "racy", "--xlsx", "x", "--dot", other)
            (self.scratch / "x").write_text("old")
        self.assert_refused("cannot both go to", "check", "racy", "--json", "racy/dep_check_report.csv")
        self.assert_refused("both go to standard output", "check", "racy", "--json", "-", "--junit", "/dev/stdout")
        self.assertEqual(self.do("check", "racy", "--json", "/dev/null", "--junit", "/dev/null").returncode, FAIL)


class BadPaths(OutputCase):
    def test_they_are_refused_before_the_work(self):
        self.pass_yesterday()
        (self.scratch / "loop").symlink_to("loop")
        for path in "no/such/folder", "racy", "r.json/x", "loop", "", "x" * 300, "/proc/x":
            self.assert_refused("cannot write", "run", "--json", "r.json", "--html", path, "touch", "ran")
            for command, option in WRITERS:
                self.assert_refused("cannot write", command, "racy", option, path)

    def test_so_are_options_that_run_needs_only_afterwards(self):
        (self.scratch / "bad.csv").write_text("rule,tensor,func\nno_such_rule,,\n")
        for option in ("--suppress", "missing.csv"), ("--suppress", "bad.csv"), ("--parallel-batches", "nonsense"):
            self.pass_yesterday()
            self.assertEqual(self.do("run", *option, *ALL_REPORTS, "touch", "ran").returncode, UNUSABLE)
            self.assertFalse((self.scratch / "ran").exists())
            self.assert_reports_say(option[1])

    def test_what_is_merely_unusual_is_written(self):
        (self.scratch / "link").symlink_to("racy/target")
        for path in "x" * 255, "link", "racy/dep_verify_dump/report.json", "output/report.json":
            self.assertEqual(self.do("run", "--json", path, PROCESS, "racy").returncode, FAIL)
            self.assertEqual(json.loads((self.scratch / path).read_text())["verdict"], "FAIL")
        self.assertTrue((self.scratch / "link").is_symlink())

    def test_a_report_that_is_discarded_with_the_console_leaves_it_silent(self):
        process = self.start("check", "racy", "--report", os.devnull, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        self.assertEqual((process.communicate()[1], process.returncode), (b"", FAIL))

    def test_a_pipe_gets_one_whole_report(self):
        os.mkfifo(self.scratch / "pipe")
        with self.start("run", "--json", "pipe", PROCESS, "racy"):
            self.assertEqual(json.loads((self.scratch / "pipe").read_text())["verdict"], "FAIL")
        self.assertEqual(json.loads(self.do("check", "racy", "--json", "/dev/stdout").stdout)["verdict"], "FAIL")


class StaleOutputs(OutputCase):
    def test_the_reports_say_why_there_is_no_verdict(self):
        (self.scratch / "empty").mkdir()
        (self.scratch / "racy/dep_verify_dump/trace_info.csv").write_text("key,value\nformat,99\n")
        for command, operands, cause in [
            ("check", ["missing"], "No such file"),
            ("check", ["empty"], "no trace here"),
            ("check", ["racy"], "trace_info.csv"),
            ("check", ["clean", "--parallel-batches", "nonsense"], "nonsense"),
            ("run", ["true"], "recorded nothing"),
            ("run", [PROCESS, "abort"], "killed by signal 6"),
            ("run", ["./absent"], "cannot run"),
            ("run", ["--dir", "r.csv/traces", "true"], "cannot make a folder"),
        ]:
            self.pass_yesterday()
            self.assertNotEqual(self.do(command, *ALL_REPORTS, *operands).returncode, PASS)
            self.assert_reports_say(cause)
            self.assertEqual(json.loads(self.do(command, "--json", "-", *operands).stdout)["verdict"], "UNUSABLE")

    def test_so_does_the_default_report(self):
        self.do("check", "clean")
        (self.scratch / "clean/dep_verify_dump/trace_info.csv").write_text("key,value\nformat,99\n")
        for cause in "trace_info.csv", "no trace here":
            self.assertEqual(self.do("check", "clean").returncode, UNUSABLE)
            self.assertIn(cause, read_rows(self.scratch / "clean/dep_check_report.csv")[0]["message"])
            shutil.rmtree(self.scratch / "clean/dep_verify_dump", ignore_errors=True)

    def test_a_report_tells_of_a_program_that_failed_after_a_clean_trace(self):
        self.do("run", "--json", "r.json", "sh", "-c", '"$0" clean; exit 7', PROCESS)
        [run] = json.loads((self.scratch / "r.json").read_text())["runs"]
        self.assertEqual(run["notes"], ["sh failed with exit status 7"])

    def test_a_failed_export_or_listing_leaves_no_file(self):
        for command, option in WRITERS[len(REPORTS) :]:
            self.assertEqual(self.do(command, "clean", option, "out").returncode, PASS)
            self.assertEqual(self.do(command, "missing", option, "out").returncode, UNUSABLE)
            self.assertFalse((self.scratch / "out").exists())

    def test_nor_does_a_kill_leave_yesterdays_pass(self):
        self.pass_yesterday()
        with self.start("run", *ALL_REPORTS, "sh", "-c", "echo ready; read line", stdin=subprocess.PIPE) as run:
            run.stdout.readline()
            run.kill()
        self.assert_reports_say("was stopped")

    def test_a_signal_during_the_reports_leaves_no_draft(self):
        races(self.scratch / "many", 2000)
        for sent in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            self.pass_yesterday()
            # It cannot finish, since nobody reads the rest of what it prints.
            with self.start("check", "many", "--show", "0", *ALL_REPORTS) as check:
                check.stdout.readline()
                self.assertEqual(len(list(self.scratch.glob("*.tmp"))), len(REPORTS))
                check.send_signal(sent)
                self.assertEqual(check.wait(), -sent)
            self.assert_reports_say("was stopped")

    def test_the_reports_are_finished_although_the_console_is_cut_off(self):
        races(self.scratch / "many", 2000)
        with self.start("check", "many", "--show", "0", *ALL_REPORTS) as check:
            check.stdout.readline()
            check.stdout.close()
        self.assertEqual(len(read_rows(self.scratch / "r.csv")), 2000)

    def test_a_file_size_limit_is_an_error_in_the_reports_too(self):
        races(self.scratch / "many", 2000)
        self.pass_yesterday()
        self.assertEqual(self.do("check", "many", *ALL_REPORTS, preexec_fn=limit_files_to(200000)).returncode, UNUSABLE)
        self.assert_reports_say("File too large")

    def test_with_no_room_at_all_there_is_no_report(self):
        self.pass_yesterday()
        self.assertEqual(self.do("check", "racy", *ALL_REPORTS, preexec_fn=limit_files_to(10)).returncode, UNUSABLE)
        self.assertEqual([path for path in self.scratch.iterdir() if path.is_file()], [])

    def test_a_file_keeps_its_mode_and_owner(self):
        owner = (65534, 65534) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
        default = self.scratch / "racy/dep_check_report.csv"
        for path, arguments in [
            (default, ["check"]),
            *((self.scratch / "out", [*writer, "out"]) for writer in WRITERS),
        ]:
            for mode in 0o600, 0o664:
                path.write_text("old")
                os.chown(path, *owner)
                path.chmod(mode)
                self.do(*arguments, "racy")
                status = path.stat()
                self.assertEqual((stat.S_IMODE(status.st_mode), status.st_uid, status.st_gid), (mode, *owner))
                self.assertNotEqual(path.read_bytes(), b"old")


class Workbooks(OutputCase):
    def export_with(self, script, book):
        """Runs a shell script that ends in the export, with mounts of its own."""
        command = [BUILD / "depverify", "export", FIXTURES / "pypto/two_stage", "--xlsx", book]
        unshare = ["unshare", "--map-root-user", "--mount", "sh", "-c", f'{script} && "$@"', "sh"]
        return subprocess.run([*unshare, *command], cwd=self.scratch, capture_output=True, text=True)

    def parts(self, book):
        with zipfile.ZipFile(book) as archive:
            return {name: archive.read(name) for name in archive.namelist() if name != "docProps/core.xml"}

    def test_one_is_whole_or_absent_however_little_room_there_is_for_temporary_files(self):
        (self.scratch / "small").mkdir()
        book, statuses = self.scratch / "run.xlsx", set()
        mount = "mount -t tmpfs -o size={}k none small && export TMPDIR=small"
        if self.export_with(mount.format(10000), book).returncode != PASS:
            self.skipTest("no file system can be mounted here")
        whole = self.parts(book)
        for size in range(4, 300, 8):
            result = self.export_with(mount.format(size), book)
            statuses.add(result.returncode)
            if result.returncode == PASS:
                self.assertEqual(self.parts(book), whole, size)
            else:
                self.assertIn("set TMPDIR to a folder with more room", result.stderr)
                self.assertFalse(book.exists())
        self.assertEqual(statuses, {PASS, UNUSABLE})


if __name__ == "__main__":
    unittest.main()
