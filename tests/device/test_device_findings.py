"""What the random programs leave out: wording, killed jobs, batches in turn, cycles and uncertain edges."""

import unittest

from harness import FAIL, INCONCLUSIVE, PASS, Case, depverify
from playing import pair_of, play
from scenario import Scenario


class Cut(Scenario):
    """`killed` ends a process there, and `promise` is depv_promise_order_first."""

    def on_killed(self):
        self.calls.append(("kill",))

    def on_promise(self):
        self.calls.append(("promise_order_first",))

    def on_maybe(self, producer, consumer):
        self.calls.append(("uncertain_edge", *self.tasks[producer], *self.tasks[consumer]))

    def record(self, folder):
        for rank, calls in enumerate(self.processes):
            play([("open", folder / f"rank{rank}"), *calls], check=False)
        return folder


class DeviceCase(Case):
    def expect(self, verdict, body, *phrases):
        self.run_dir = Cut(body).record(self.fresh())
        result = self.check(self.run_dir)
        self.assertEqual(result.returncode, verdict, result.stdout + result.stderr)
        for phrase in phrases:
            self.assertIn(phrase, result.stdout)
        return result

    def rules(self, body):
        return sorted(row["rule"] for row in self.expect(FAIL, body).findings)


class Signals(DeviceCase):
    def test_a_low_wait_is_raised_whichever_task_has_the_lower_id(self):
        producers = "task p0 on s0; W p0 addr 0 64; add p0 n 8; task p1 on s1; W p1 addr 64 128; add p1 n 8"
        merge = "task merge on s2; await merge n 8; R merge addr 64 128"
        for body in (f"{producers}; {merge}", f"{merge}; {producers}"):
            self.expect(FAIL, body, "from 8 to 16")

    def test_a_loop_that_waits_for_the_round_before_has_its_first_wait_raised_too(self):
        step = """task p{0} on s; W p{0} addr {0} {1}; add p{0} n 1
            task c{0} on t; await c{0} n {0}; R c{0} addr {0} {1}"""
        self.expect(FAIL, f"{step.format(0, 1)}; {step.format(1, 2)}", "from 0 to 1")

    def test_a_wait_is_not_raised_for_an_add_that_comes_after_it(self):
        result = self.expect(
            FAIL,
            """task p0 on s0; add p0 n 1; task p1 on s1; W p1 addr 0 64
            task merge on s2; await merge n 1; R merge addr 0 64; add merge back 1
            task late on s1; await late back 1; add late n 1""",
        )
        self.assertNotIn("raise", result.stdout)

    def test_two_parties_of_one_rendezvous_are_not_told_to_wait_for_each_other(self):
        result = self.expect(FAIL, "task a on s0; meet a k 2; W a addr 0 8; task b on s1; meet b k 2; R b addr 0 8")
        self.assertIn("no wait can order them", result.stdout)
        self.assertEqual([row["rule"] for row in result.findings], ["read_before_write"])
        self.assertNotIn("record an event", result.stdout)

    def test_a_counter_carries_its_value_from_batch_to_batch(self):
        start = "task a on s0; add a n 1; batch; task b on s0; W b addr 0 8; add b n 1; task c on s1; R c addr 0 8"
        self.expect(PASS, f"{start}; await c n 2")
        self.expect(FAIL, f"{start}; await c n 1", "from 1 to 2")

    def test_a_wait_for_a_later_batch_is_a_deadlock(self):
        self.expect(FAIL, "task a; await a n 1; R a addr 0 8; batch; task b; add b n 1", "waits for an earlier batch")

    def test_adds_on_top_of_a_raise(self):
        start = """task init on host; raise init n 10
            task a on s0; W a addr 0 8; add a n 1; task b on s1; W b addr 8 16; add b n 1
            task c on s2; R c addr 0 16"""
        self.expect(PASS, f"{start}; await c n 12")
        self.expect(FAIL, f"{start}; await c n 11")

    def test_a_raise_that_races_with_adds_never_passes_on_one_order_of_them(self):
        body = """task a on s0; add a n 1; task r on s1; raise r n 1; task w on s2; W w addr 0 8; add w n 1
            task c on s3; await c n 2; R c addr 0 8"""
        self.assertIn(self.check(Cut(body).record(self.fresh())).returncode, (FAIL, INCONCLUSIVE))

    def test_sums_do_not_wrap_round(self):
        most = (1 << 64) - 1
        start = f"task a on s0; add a n {most}; task b on s1; W b addr 0 8; add b n 2; task c on s2; R c addr 0 8"
        self.assertEqual(self.rules(f"{start}; await c n {most}"), ["read_before_write"])

    def test_explain_goes_through_a_signal(self):
        self.expect(
            PASS,
            """task setup on s0; W setup addr 0 64; record e s0; wait s1 e
            task p0 on s0; add p0 n 1; task p1 on s1; add p1 n 1; task use on s2; await use n 1; R use addr 0 64""",
        )
        answer = depverify("explain", self.run_dir, 0, 3 << 16).stdout
        self.assertTrue(answer.startswith("ORDERED") and "-> signal" in answer, answer)

    def test_a_set_that_its_take_follows_is_not_told_to_wait_for_it(self):
        sets = "task a on s; W a addr 0 8; set a f; task b on s; set b f"
        takes = "task c on t; take c f; task d on t; take d f"
        self.expect(FAIL, f"{sets}; {takes}", "second flag", "in return")
        self.assertNotIn("in return", self.expect(FAIL, f"{sets}; record e s; wait t e; {takes}", "second flag").stdout)


class MissingRank(DeviceCase):
    def errors(self, body):
        return [row["rule"] for row in self.expect(FAIL, body).findings if row["level"] == "error"]

    def test_faults_that_it_cannot_settle_stay_errors_behind_a_collective(self):
        start = "rank 0 of 2; task m on host; meet m all 2"
        for rule, fault in (
            ("read_before_write", "task w on s; W w addr 0 8; task r on t; R r addr 0 8"),
            ("use_after_free", "task r on s; alloc r b 0 8 data; R r addr 0 8; task f on host; free f b"),
            ("use_after_free", "task f on s; alloc f b 0 8; free f b; task r on s; W r addr 0 8; meet r last 2"),
            ("deadlock", "task r on s; await r own 1; R r addr 0 8"),
            ("lost_signal", "task a on s; W a addr 0 8; set a own; task b on s; set b own"),
        ):
            with self.subTest(fault):
                self.assertIn(rule, self.errors(f"{start}; {fault}"))

    def test_a_race_needs_a_way_out_and_a_way_back_to_be_a_warning(self):
        race = "rank 0 of 2; task w on s; W w addr 0 8; {}; task r on t; R r addr 0 8; {}"
        self.expect(INCONCLUSIVE, race.format("add w job.out 1", "await r job.back 1"))
        self.expect(INCONCLUSIVE, race.format("task x on s; meet x out 2; task y on t; meet y back 2", ""))
        self.assertEqual(self.errors(race.format("", "await r job.back 1")), ["read_before_write"])
        self.assertEqual(self.errors(race.format("meet w out 2", "meet r back 2")), ["read_before_write"])

    def test_the_ranks_that_are_there_keep_the_order_of_their_collectives(self):
        result = self.expect(
            INCONCLUSIVE,
            """rank 0 of 3; share k 0 8; task w on s; W w addr 0 8; task m on s; meet m all 3
            rank 1 of 3; share k 0 8; task m on s; meet m all 3; task r on s; R r addr 0 8""",
        )
        self.assertEqual([row["rule"] for row in result.findings], ["incomplete_trace"])


class Hangs(DeviceCase):
    def test_a_host_that_waits_too_soon_is_not_told_to_change_streams(self):
        for body in (
            "task p on host; await p n 1; task k on s; W k addr 0 8; raise k n 1",
            "task k on s; await k n 1; R k addr 0 8; hostsync s; task h on host; raise h n 1",
        ):
            self.assertNotIn("different streams", self.expect(FAIL, body, "do not let the host wait").stdout)

    def test_a_wait_that_is_too_high_says_what_would_be_met(self):
        body = "task p on s0; W p addr 0 8; add p n 1; task c on s1; await c n 2; R c addr 0 8"
        self.assertEqual(len(self.expect(FAIL, body, "signal 'n'", "lower the wait from 2 to 1").findings), 1)

    def test_races_behind_a_cycle_are_found_and_paths_through_it_are_kept(self):
        knot = (
            "task w; task a; task b; task c; task r; task x; edge a b; edge b c; edge c a; edge w c; edge a r; edge b x"
        )
        result = self.expect(FAIL, f"{knot}; W w addr 0 8; R r addr 0 8; W r addr 8 16; W x addr 8 16")
        self.assertEqual(sorted(row["rule"] for row in result.findings), ["cycle", "write_after_write"])

    def test_each_cycle_is_reported(self):
        body = "task a; task b; task c; task d; edge a b; edge b a; edge b c; edge c d; edge d c; R a addr 0 8"
        self.assertEqual(self.rules(body), ["cycle", "cycle"])

    def test_an_uncertain_edge_closes_no_cycle(self):
        start = "task a; task b; task c; W a addr 0 8; R c addr 0 8"
        self.expect(PASS, f"{start}; edge a b; edge b c; maybe c a")
        self.expect(PASS, f"{start}; add a n 1; await c n 1; maybe c a")
        result = self.expect(INCONCLUSIVE, f"{start}; maybe a b; edge b c; maybe c a")
        self.assertEqual([pair_of(row) for row in result.findings], [(0, 2)])

    def test_a_killed_job_proves_a_circle_of_rendezvous(self):
        rank = "rank {} of 2; task x on s; meet x {} 2; R x addr 0 8; task y on s; meet y {} 2; killed"
        self.expect(FAIL, f"{rank.format(0, 'a', 'b')}; {rank.format(1, 'b', 'a')}", "in a circle", "rank 0", "rank 1")

    def test_ranks_that_each_block_in_another_collective_are_a_deadlock(self):
        rank = "rank {} of 2; task x on {}; meet x {} 2; R x addr 0 8; killed"
        phrases = "rank 0 never arrived", "rank 1 never arrived"
        self.expect(FAIL, f"{rank.format(0, 'host', 'a')}; {rank.format(1, 'host', 'b')}", *phrases)
        # Either could still have put the other collective on another stream.
        self.expect(INCONCLUSIVE, f"{rank.format(0, 's', 'a')}; {rank.format(1, 's', 'b')}", *phrases)

    def test_a_rank_that_was_only_late_is_named_in_a_warning(self):
        waiting = "rank 0 of 2; task x on host; meet x a 2; R x addr 0 8; killed"
        late = "rank 1 of 2; task y on host; R y addr 0 8"
        self.expect(INCONCLUSIVE, f"{waiting}; {late}; killed", "rank 1 never arrived")
        self.expect(FAIL, f"{waiting}; {late}", "rank 1 never arrived")

    def test_a_signal_that_a_killed_process_had_yet_to_report_is_no_race(self):
        body = """promise; task new on host; alloc new b 0 8 data; task w on s0; W w addr 0 8
            task r on s1; await r n 1; R r addr 0 8; free r b; killed"""
        self.expect(INCONCLUSIVE, body)


class Lifetimes(DeviceCase):
    def test_batches_order_a_lifetime(self):
        self.expect(PASS, "task a; alloc a b 0 8; batch; task w; W w addr 0 8; batch; task f; free f b")
        late = "task a; alloc a b 0 8 data; batch; task f; free f b; batch; task r; R r addr 0 8"
        self.expect(FAIL, late, "use after free of 'b'", "it is freed first")

    def test_a_second_free(self):
        body = "task a on s; alloc a b 0 8; W a addr 0 8; task f on s; free f b; task g on s; free g b"
        self.assertEqual([pair_of(row) for row in self.expect(FAIL, body, "second free of 'b'").findings], [(1, 2)])

    def test_a_free_of_nothing(self):
        run = self.fresh()
        play([("open", run), ("range", 0, 0, 0, 0, 8), ("free", 0, 0, 64)])
        self.assertEqual([row["rule"] for row in self.check(run).findings], ["use_after_free"])

    def test_bytes_that_were_never_freed_cannot_be_taken_over(self):
        for flag in ("", "guarded"):
            body = f"task a on s; alloc a old 0 8; W a addr 0 8; task b on s; alloc b new 4 12 {flag}"
            self.expect(FAIL, body, "'new' takes over bytes of 'old'")

    def test_a_peer_must_be_done_before_the_owner_frees(self):
        peer = "rank 1 of 2; share k 64 72; task r on s; R r addr 64 72; add r job.done 1"
        for start in ("alloc a b 0 8 data; share k 0 8", "share k 0 8; alloc a b 0 8 data"):
            owner = f"rank 0 of 2; task a on host; {start}; task f on s; free f b"
            self.expect(FAIL, f"{owner}; {peer}", "wait for rank 1 first")
            self.expect(PASS, f"{owner}; await f job.done 1; {peer}")

    def test_a_peer_must_be_done_before_a_block_of_a_shared_heap_is_freed(self):
        owner = "rank 1 of 2; share k 0 64; task a on host; alloc a b 16 32 data; task f on host; free f b"
        peer = "rank 0 of 2; share k 64 128; task r on s; add r job.done 1"
        for read in ("R r addr 95 96", "R r addr 64 128", "Rsome r addr 80 96"):
            self.assertEqual(self.rules(f"{peer}; {read}; {owner}"), ["use_after_free"])
            self.expect(PASS, f"{peer}; {read}; {owner}; await f job.done 1")
        for read in ("R r addr 64 80", "R r addr 96 128", "R r tensor 64 4 shape 2 strides 8"):
            self.expect(PASS, f"{peer}; {read}; {owner}")

    def test_a_peer_waits_for_an_allocation_on_a_stream(self):
        owner = "rank 0 of 2; task a on s; alloc a b 0 8; share k 0 8; add a job.made 1"
        peer = "rank 1 of 2; share k 64 72; task w on s; W w addr 64 72"
        self.assertEqual(self.rules(f"{owner}; {peer}"), ["use_before_allocation"])
        self.expect(PASS, f"{owner}; {peer}; await w job.made 1")

    def test_bytes_that_are_shared_first_start_out_unwritten(self):
        body = "rank 0 of 1; share k 0 8; task a on host; alloc a b 0 8; task r on s; R r addr 0 8"
        self.assertEqual(self.rules(body), ["unwritten_read"])

    def test_a_shared_range_outlives_the_blocks_that_are_cut_from_it(self):
        owner = """rank 0 of 2; share k 0 8; task a on host; alloc a b 0 8 data; task f on host; free f b
            task c on host; alloc c d 0 8; W c addr 0 8; add c job.full 1"""
        peer = "rank 1 of 2; share k 64 72; task r on s; R r addr 64 72"
        self.expect(FAIL, f"{owner}; {peer}")
        self.expect(PASS, f"{owner}; {peer}; await r job.full 1")

    def test_a_free_that_only_an_uncertain_edge_orders_is_a_warning(self):
        body = "task a; alloc a b 0 8; W a addr 0 8; task f; free f b; maybe a f"
        self.assertEqual({row["level"] for row in self.expect(INCONCLUSIVE, body).findings}, {"warning"})


if __name__ == "__main__":
    unittest.main()
