"""`depverify run`, around the programs that people give it."""

import json
import os
import shutil
import signal
import subprocess
import sys
import unittest
from pathlib import Path

from harness import BUILD, FAIL, INCONCLUSIVE, PASS, UNUSABLE, Case, depverify

PROCESS = BUILD / "tests" / "recording_process"
EXIT_CANNOT_RUN, EXIT_NOT_FOUND, EXIT_SIGNALLED = 126, 127, 128

AWAIT_SIGNAL = """
import signal, sys
wanted = {int(sys.argv[1])}
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
print("ready", flush=True)
sys.exit(signal.sigtimedwait(wanted, 60).si_signo + 40)
"""


class Run(Case):
    def run_program(self, *program):
        """The result also has each checked run's verdict, as `verdicts`."""
        report = self.fresh() / "report.json"
        result = depverify("run", "--json", report, "--", *program, cwd=self.scratch)
        runs = json.loads(report.read_text())["runs"] if report.exists() else []
        result.verdicts = {run["run"]: run["verdict"] for run in runs}
        return result

    def run_script(self, script):
        return self.run_program("bash", "-c", f'record() {{ "$0" "$@"; }}; {script}', PROCESS)

    def assert_outcome(self, result, status, *verdicts):
        self.assertEqual((result.returncode, sorted(result.verdicts.values())), (status, [*verdicts]), result.stderr)

    def test_the_verdict_is_the_exit_status(self):
        self.assert_outcome(self.run_program(PROCESS, "clean"), PASS, "PASS")
        self.assert_outcome(self.run_program(PROCESS, "racy"), FAIL, "FAIL")

    def test_every_child_is_checked_wherever_it_works(self):
        result = self.run_script("record clean & (cd / && record racy) & record clean; wait")
        self.assert_outcome(result, FAIL, "FAIL", "PASS", "PASS")

    def test_every_fork_is_checked(self):
        result = self.run_program(PROCESS, "clean", "fork", "fork", "racy")
        self.assert_outcome(result, FAIL, *["FAIL"] * 4)

    def test_a_trace_opened_elsewhere_is_checked_under_its_own_name(self):
        result = self.run_program(PROCESS, "clean", "open=a/run", "racy", "open=b/run", "clean", "open=a/run", "clean")
        self.assert_outcome(result, FAIL, "FAIL", "PASS", "PASS")
        self.assertEqual(result.verdicts[str(self.scratch.resolve() / "a" / "run")], "FAIL")
        self.assertEqual(self.check(self.scratch / "output").returncode, FAIL)

    def test_a_fork_of_a_process_that_records_elsewhere_is_checked(self):
        self.assert_outcome(self.run_program(PROCESS, "open=run", "clean", "fork", "racy"), FAIL, "FAIL", "FAIL")

    def test_a_run_inside_a_run_is_checked(self):
        script = 'record "open=$DEPVERIFY_DIR" clean; record clean fork racy'
        self.assert_outcome(self.run_script(script), FAIL, "FAIL", "FAIL", "PASS")
        self.assert_outcome(
            self.run_program(PROCESS, "open=out", "clean", "open=out/case1", "racy"), FAIL, "FAIL", "PASS"
        )
        self.assertEqual(self.check(self.scratch / "out").returncode, FAIL)

    def test_the_ranks_of_a_job_are_one_run_wherever_they_record(self):
        result = self.run_script("record rank=0 clean & record open=elsewhere rank=1 clean & record clean; wait")
        self.assert_outcome(result, FAIL, "FAIL", "PASS")
        self.assertRegex(result.stdout, "(?s)between ranks.*FAIL job pair: ")
        self.assert_outcome(self.run_script("record rank=0 clean"), INCONCLUSIVE, "INCONCLUSIVE")
        self.assert_outcome(
            self.run_script("for rank in 0 1 0 1; do record rank=$rank clean; done"), UNUSABLE, "UNUSABLE"
        )

    def test_a_job_leaves_one_report_and_none_from_a_check_of_one_rank(self):
        for rank in 0, 1:
            subprocess.run([PROCESS, f"open=job/{rank}", f"rank={rank}", "clean"], cwd=self.scratch, check=True)
        self.assertEqual(depverify("check", self.scratch / "job/1").returncode, INCONCLUSIVE)
        self.assertEqual(depverify("check", self.scratch / "job").returncode, FAIL)
        self.assertEqual([path.parent.name for path in self.scratch.rglob("dep_check_report.csv")], ["0"])

    def test_a_trace_is_checked_once(self):
        self.assert_outcome(self.run_script('record "open=$DEPVERIFY_DIR/inside" clean'), PASS, "PASS")
        self.assert_outcome(self.run_script("record open=run clean; rm -r run; record open=run racy"), FAIL, "FAIL")

    def test_a_folder_with_a_longer_name_lies_elsewhere(self):
        self.assert_outcome(self.run_script('record "open=$DEPVERIFY_DIR-2" racy'), FAIL, "FAIL")

    def test_a_trace_that_the_program_deleted_is_no_pass(self):
        result = self.run_script("record clean; record open=run racy; rm -r run")
        self.assert_outcome(result, UNUSABLE, "PASS", "UNUSABLE")

    def test_a_trace_that_cannot_be_created_is_no_pass(self):
        result = self.run_script("record clean; touch file; record open=file/run racy")
        self.assert_outcome(result, UNUSABLE, "PASS", "UNUSABLE")

    def test_a_link_that_cannot_be_made_is_no_pass(self):
        # Permissions do not hold root back, so root gives the program another user.
        self.scratch.chmod(0o777)
        for program in PROCESS, BUILD / "libdepverify.so.0":
            shutil.copy(program, self.scratch)
        other_user = "setpriv --reuid=65534 --regid=65534 --clear-groups" if os.geteuid() == 0 else ""
        result = self.run_script(f"""
            record clean
            chmod a=rx "$DEPVERIFY_DIR" "$DEPVERIFY_DIR/.."
            LD_LIBRARY_PATH=. {other_user} ./{PROCESS.name} open=run clean close || echo "depv_close failed"
            chmod u+w "$DEPVERIFY_DIR" "$DEPVERIFY_DIR/.."
        """)
        self.assert_outcome(result, UNUSABLE, "PASS", "UNUSABLE")
        self.assertIn("dropped the link for 'depverify run': Permission denied", result.stderr)
        self.assertIn("depv_close failed", result.stdout)
        self.assertEqual(self.check(self.scratch / "run").returncode, INCONCLUSIVE)

    def test_recording_nothing_is_no_pass_and_leaves_nothing(self):
        for program in ["true"], [PROCESS, "open=unused"]:
            result = self.run_program(*program)
            self.assert_outcome(result, UNUSABLE, "UNUSABLE")
            self.assertIn("recorded nothing", result.stderr)
            self.assertEqual(list((self.scratch / "output").iterdir()), [])

    def test_a_failing_program_keeps_its_status(self):
        self.assert_outcome(self.run_script("record clean; exit 7"), 7, "PASS")
        self.assert_outcome(self.run_program("false"), 1, "UNUSABLE")
        self.assert_outcome(self.run_program("./absent"), EXIT_NOT_FOUND, "UNUSABLE")
        self.assert_outcome(self.run_program("/"), EXIT_CANNOT_RUN, "UNUSABLE")

    def test_a_crash_is_no_pass(self):
        self.assert_outcome(self.run_program(PROCESS, "racy", "abort"), EXIT_SIGNALLED + signal.SIGABRT, "INCONCLUSIVE")
        self.assert_outcome(self.run_script("record clean abort; true"), INCONCLUSIVE, "INCONCLUSIVE")

    def test_signals_are_passed_on(self):
        for sent in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2:
            command = [BUILD / "depverify", "run", "--", sys.executable, "-c", AWAIT_SIGNAL, str(int(sent))]
            with subprocess.Popen(command, cwd=self.scratch, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
                run.stdout.readline()
                run.send_signal(sent)
                self.assertEqual(run.wait(), sent + 40)

    def test_a_child_that_outlives_the_program_is_waited_for(self):
        result = self.run_script("record clean; (sleep 1; record racy) &> /dev/null &")
        self.assert_outcome(result, FAIL, "FAIL", "PASS")

    def test_a_daemon_is_not_waited_for_without_end(self):
        result = self.run_script("record clean; while (sleep 1 &); do sleep 1; done &> /dev/null & echo $! > daemon")
        os.kill(int((self.scratch / "daemon").read_text()), signal.SIGKILL)
        self.assert_outcome(result, PASS, "PASS")
        self.assertIn("left processes running", result.stderr)

    def test_an_older_trace_in_the_same_folder_is_not_checked(self):
        subprocess.run([PROCESS, "open=output/old", "racy"], cwd=self.scratch, check=True)
        self.assert_outcome(self.run_program(PROCESS, "racy"), FAIL, "FAIL")
        result = self.run_program(PROCESS, "clean")
        self.assert_outcome(result, PASS, "PASS")
        self.assertEqual([Path(run).parts[0] for run in result.verdicts], ["output"])


if __name__ == "__main__":
    unittest.main()
