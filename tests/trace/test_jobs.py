"""Which runs are found under some paths, which of them form a job, and what its ranks have in common."""

import shutil
import unittest

from harness import FAIL, INCONCLUSIVE, PASS, UNUSABLE
from recorded import RecordedCase, set_info
from tables import CELLS, cell_row, load, path_of, save

RACE = "task a; W a addr 0 8; task b; R b addr 0 8"
CLEAN = "task a; W a addr 0 8"


def job(*ranks, size=None):
    return "\n".join(f"rank {rank} of {size or len(ranks)}; {body}" for rank, body in enumerate(ranks))


class Runs(RecordedCase):
    def test_a_run_is_found_however_it_is_nested(self):
        for place in "case1", "a/b/c", "dep_verify_dump/inner", ".hidden":
            with self.subTest(place):
                outer = self.record(CLEAN)
                shutil.copytree(self.record(RACE), outer / place)
                result = self.checked(outer)
                self.assertEqual(result.returncode, FAIL)
                self.assertIn("of 2 runs, 1 passed, 1 failed", result.stdout)

    def test_files_beside_a_dump_folder_are_a_run_too(self):
        outer = self.record(CLEAN)
        shutil.copy(path_of(self.typed({CELLS: [cell_row(0, "W", 0), cell_row(1, "R", 0)]}), CELLS), outer)
        self.assertEqual(self.checked(outer).returncode, FAIL)

    def test_a_run_that_is_reached_twice_counts_once(self):
        run = self.record(RACE)
        (run.parent / "link").symlink_to(run)
        (run / "loop").symlink_to(run.parent)
        result = self.checked(run.parent, run, run / "dep_verify_dump", f"{run}/../run/")
        self.assertEqual(result.stdout.count("read before write"), 1)
        self.assertNotIn("runs", result.stdout)

    def test_a_link_to_a_run_that_is_gone_is_no_pass(self):
        folder = self.record(CLEAN).parent
        (folder / "latest").symlink_to("gone")
        self.assertEqual(self.checked(folder).returncode, PASS)
        (folder / "out.0123abcd").symlink_to("gone")
        self.assertEqual(self.checked(folder).returncode, UNUSABLE)

    def test_a_job_is_joined_across_paths_and_beside_other_runs(self):
        first = self.record(job("share x 0 8; task a; W a addr 0 8", "share x 64 72; task a; W a addr 64 72"))
        second = self.record(CLEAN).parent
        shutil.move(first / "rank1", second / "host2")
        result = self.checked(first, second)
        self.assertEqual(result.returncode, FAIL)
        self.assertIn("of 2 runs, 1 passed, 1 failed", result.stdout)


class Jobs(RecordedCase):
    def test_what_is_not_shared_is_a_ranks_own(self):
        body = "task a; alloc a x 64 72; W a addr 0 8; W a addr 64 72; W a t cells 0; add a n 1; holds a l"
        self.assert_found(self.record(job(body, body)), PASS)
        self.assert_found(self.record(job(body, "task a; await a n 1")), FAIL, "deadlock")
        self.assert_found(self.record(job(body, "task a; R a t cells 0")), FAIL, "unwritten_read")

    def test_batches_are_a_ranks_own(self):
        later = "share x 0 8; task a; W a addr 64 72; batch; task b; W b addr 0 8; batch; task c; R c addr 0 8"
        self.assert_found(self.record(job(later, CLEAN)), PASS)
        self.assertEqual(self.check(self.record(job(later, "share x 0 8; task a; R a addr 0 8"))).returncode, FAIL)

    def test_shared_ranges_meet_offset_for_offset(self):
        writer = "share x 100 164; task a; W a addr 96 108; W a addr 160 200"
        for begin, verdict in (496, PASS), (500, FAIL), (508, PASS), (556, PASS), (560, FAIL), (564, PASS):
            run = self.record(job(writer, f"share x 500 564; task a; W a addr {begin} {begin + 4}"))
            self.assertEqual(self.check(run).returncode, verdict, begin)

    def test_bytes_under_two_keys_cannot_hide_a_race_between_their_peers(self):
        for inner in "0 64", "32 40", "32 96":
            with self.subTest(inner):
                owner, write = f"share x 0 64; share y {inner}", "task a; W a addr 32 40"
                peers = f"share x 0 64; {write}", f"share y {inner}; {write}"
                result = self.assert_found(self.record(job(owner, *peers)), INCONCLUSIVE, "incomplete_trace?")
                self.assertIn("rank 0 shares the same bytes under keys 1 and 2", result.stdout)
                self.assert_found(self.record(job(owner, f"{owner}; {write}", owner)), PASS)
                for peer in peers:
                    self.assert_found(self.record(job(f"{owner}; {write}", peer)), FAIL, "write_after_write")

    def test_a_lock_excludes_across_ranks_only_if_it_is_shared(self):
        for lock, verdict in ("job.l", PASS), ("l", FAIL):
            body = f"share x 0 8; task a; holds a {lock}; W a addr 0 8"
            self.assertEqual(self.check(self.record(job(body, body))).returncode, verdict)

    def test_a_peer_may_be_the_one_that_fills_a_buffer(self):
        owner = "task n on host; alloc n x 0 64; share x 0 64; task r on s; await r job.ready 1; R r addr 0 64"
        for end, rules in (576, []), (544, ["unwritten_read"]):
            peer = f"share x 512 576; task w; W w addr 512 {end}; add w job.ready 1"
            self.assert_found(self.record(job(owner, peer)), FAIL if rules else PASS, *rules)

    def test_a_peer_must_be_done_before_the_owner_frees(self):
        peer = "share x 512 576; task r; R r addr 512 576; add r job.done 1"
        for wait, rules in ("await f job.done 1;", []), ("", ["use_after_free"]):
            owner = f"task n on host; alloc n x 0 64 data; share x 0 64; task f on s; {wait} free f x"
            self.assert_found(self.record(job(owner, peer)), FAIL if rules else PASS, *rules)

    def test_a_share_ends_with_its_allocation(self):
        peer = "share x 512 576; task r; R r addr 512 576; add r job.done 1"
        owner = """task n on host; alloc n x 0 64 data; share x 0 64; task f on s; await f job.done 1; free f x
                   task m on t; alloc m y 0 64 guarded; W m addr 0 64"""
        self.assert_found(self.record(job(owner, peer)), PASS)

    def test_a_key_may_name_one_rendezvous_after_another(self):
        rounds = "share x 0 8; task a on s; meet a k 2; task b on s; {}; task c on s; meet c k 2; task d on s; {}"
        first, second = rounds.format("W b addr 0 8", ""), rounds.format("", "R d addr 0 8")
        self.assert_found(self.record(job(first, second)), PASS)
        self.assertEqual(self.check(self.record(job(first, first))).returncode, FAIL)

    def test_turns_that_no_trace_tells_invent_no_deadlock(self):
        first, second = (
            "task a on s; take a job.f; task b on s; set b job.f",
            "task a on s; set a job.f; task b on s; take b job.f",
        )
        said = self.assert_found(self.record(job(first, second)), INCONCLUSIVE, "incomplete_trace?").stdout
        self.assertIn("several ranks set", said)
        said = self.assert_found(
            self.record(job(*["task a; meet a k 2"] * 3)), INCONCLUSIVE, "incomplete_trace?"
        ).stdout
        self.assertIn("who meets whom", said)

    def test_a_key_that_is_shared_again_blames_no_peer_for_the_first_free(self):
        owner = """task n on host; alloc n x 0 64 data; share x 0 64; task f on s; free f x
                   task m on s; alloc m y 0 64; share x 0 64; W m addr 0 64; add m job.ready 1"""
        self.assert_found(self.record(job(owner, "share x 0 64; task r; await r job.ready 1; R r addr 0 64")), PASS)

    def test_names_are_a_ranks_own(self):
        run = self.record(job("share x 0 8; task put; W put addr 0 8", "share x 0 8; task get; R get addr 0 8"))
        said = self.check(run).stdout
        self.assertRegex(said, r"put.*rank 0")
        self.assertRegex(said, r"get.*rank 1")

    def test_a_shared_range_has_the_name_that_any_rank_gives_it(self):
        writer = "share x 512 576; task a; W a addr 512 520"
        for begin, name in (64, "'heap'"), (0, "'heap+64'"):
            run = self.record(job(writer, f"task a; alloc a heap {begin} 256; share x 64 128; W a addr 64 72"))
            self.assertIn(name, self.check(run).stdout)

    def test_a_missing_rank_lowers_only_what_it_might_have_settled(self):
        said = self.assert_found(self.record(job(RACE, CLEAN, size=5)), FAIL, "read_before_write", "incomplete_trace?")
        self.assertIn("ranks 2-4 of the 5 in job scenario left no trace", said.stdout)
        relayed = "task a; W a addr 0 8; add a job.out 1; task b; await b job.in 1; R b addr 0 8"
        self.assertEqual(self.check(self.record(job(relayed, CLEAN, size=3))).returncode, INCONCLUSIVE)

    def test_a_killed_job_still_proves_its_deadlock(self):
        crossed = "task a on s; meet a {} 2; task b on s; meet b {} 2; W b addr 0 8"
        run = self.record(job(crossed.format("x", "y"), crossed.format("y", "x")))
        for rank in run.iterdir():
            set_info(rank, "closed", 0)
        said = self.assert_found(run, FAIL, "deadlock", "incomplete_trace?").stdout
        self.assertEqual(said.count("the trace was not closed"), 1)
        self.assertIn("ranks 0-1: the trace was not closed", said)

    def test_ranks_that_cannot_be_one_job_are_refused(self):
        twice = self.record(job(CLEAN, CLEAN))
        shutil.copytree(twice / "rank1", twice / "yesterday")
        self.assert_refused(self.check(twice), "has rank 1 twice", "rank1", "yesterday", "launched twice")
        sizes = self.record(f"rank 0 of 2; {CLEAN}; rank 1 of 3; {CLEAN}")
        self.assert_refused(self.check(sizes), "has 2 ranks by", "but 3 by")
        ranges = self.record(job(f"share x 0 8; {CLEAN}", f"share x 0 16; {CLEAN}"))
        self.assert_refused(self.check(ranges), "has 8 bytes in rank 0", "but 16 in rank 1")

    def test_a_damaged_or_second_membership_is_refused(self):
        for rows, cause in ([["scenario", "n/a", 2]], "rank: 'n/a'"), ([["a", 1, 2], ["b", 1, 2]], "can be only one"):
            run = self.record(job(CLEAN, CLEAN))
            save(path_of(run / "rank1", "job_rank.csv"), [["job", "rank", "size"], *rows])
            result = self.checked(run)
            self.assertEqual(result.returncode, UNUSABLE)
            self.assertIn(cause, result.stderr + result.stdout)

    def test_lanes_cannot_be_declared_for_a_job(self):
        self.assert_refused(self.check(self.record(job(CLEAN, CLEAN)), "--parallel-batches", "0-1:2"), "each rank")

    def test_sorted_rows_keep_the_turns_of_a_flag(self):
        program = """task a on s; W a addr 0 8; set a f; task b on t; take b f; R b addr 0 8; set b g
                     task c on s; take c g; W c addr 0 8; set c f; task d on t; take d f; R d addr 0 8"""
        path = path_of(run := self.record(program), "sync_operations.csv")
        header, *rows = load(path)
        save(path, [header, *rows[::-1]])
        self.assert_found(run, PASS)


if __name__ == "__main__":
    unittest.main()
