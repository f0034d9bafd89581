"""What the checker makes of the recorder's crashes, losses, names and rarer calls."""

import random
import subprocess
import time
import unittest
from collections import Counter
from itertools import product
from pathlib import Path

from harness import BUILD, FAIL, INCONCLUSIVE, PASS, Case, read_rows
from playing import INTERNAL, PLAYER, READ, WRITE, line_of, pair_of, play

FIRST, SECOND = (0, 0), (0, 1)
RACE = [("cells", *FIRST, WRITE, 0, 7), ("cells", *SECOND, READ, 0, 7)]
BYTE_RACE = [("range", *FIRST, WRITE, 0, 8), ("range", *SECOND, READ, 0, 8)]
CLEAN = [*RACE, ("edge", *FIRST, *SECOND)]
FORMAT_1 = Path(__file__).parents[2] / "fixtures" / "format-1"
MEMORY_FILE = "dep_verify_dump/mem_rawtensor_access.csv"
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
NAMES = [
    "a,b", 'say "hi"', '"', "two\nlines", "crlf\r\nend", "注意力分数", " padded ", "a;b\tc", "x" * 5000,
    "=1+1", "+1", "-1", "@SUM(A1)", "\ttab", "\rreturn", "'quoted", "'=1", '=cmd|"/c calc"!A1', "\n0,0,INPUT,a,b\n",
]  # fmt: skip


def random_tensor(chance):
    """The arguments of its call, and its bytes."""
    address, size, rank = chance.randrange(1000, 1016), chance.choice([1, 2, 4]), chance.randint(0, 4)
    shape = [chance.choice([1, 2, 3, 4]) for _ in range(rank)]
    strides = [chance.randint(-9, 9) for _ in range(rank)]
    starts = (address + size * sum(map(int.__mul__, index, strides)) for index in product(*map(range, shape)))
    return (address, size, rank, *shape, *strides), {start + byte for start in starts for byte in range(size)}


class Recorded(Case):
    def record(self, calls, check=True):
        run = self.fresh() / "run"
        play([("open", run), *calls], check)
        return run

    def assert_verdict(self, run, verdict, *rules):
        result = self.check(run)
        self.assertEqual(result.returncode, verdict, result.stdout + result.stderr)
        self.assertEqual({finding["rule"] for finding in result.findings}, set(rules))
        return result


class Losses(Recorded):
    def test_a_whole_trace_passes(self):
        self.assert_verdict(self.record(CLEAN), PASS)

    def test_a_crash_lowers_the_last_batch_only(self):
        self.assert_verdict(self.record([*CLEAN, ("kill",)], False), INCONCLUSIVE, "incomplete_trace")
        rules = "incomplete_trace", "read_before_write"
        self.assert_verdict(self.record([*RACE, ("kill",)], False), INCONCLUSIVE, *rules)
        self.assert_verdict(self.record([*RACE, ("cells", 1, 0, READ, 0, 7), ("kill",)], False), FAIL, *rules)

    def test_a_crash_lowers_nothing_if_order_comes_first(self):
        run = self.record([("promise_order_first",), *RACE, ("kill",)], False)
        self.assert_verdict(run, FAIL, "incomplete_trace", "read_before_write")

    def test_a_torn_row_is_skipped_in_every_file(self):
        calls = [("name_slot", 0, INTERNAL, "a,b"), ("name_range", 0, 8, "c"), ("label", *FIRST, 'd"e')]
        run = self.record(
            [*calls, ("stream_launch", 1, *FIRST), *CLEAN, ("range", *FIRST, READ, 0, 8), ("kill",)], False
        )
        for path in set(run.glob("*/*.csv")) - set(run.glob("*/trace_info.csv")):
            whole = path.read_bytes().rstrip(b"\n") + b"\n"
            row = whole.splitlines()[-1]
            for size in range(2, len(row) + 1, 3):
                path.write_bytes(whole + b'?"' + row[2:size] + b"\n" * 100)
                self.assert_verdict(run, INCONCLUSIVE, "incomplete_trace")
            self.assertEqual(len(read_rows(path)), whole.count(b"\n"))

    def test_a_kill_at_any_moment_leaves_a_usable_trace(self):
        chance = random.Random(1)
        for mode in ["cells", "view", "event", "label", "allocation"] * 3:
            run = self.fresh()
            with subprocess.Popen([BUILD / "record_bench", run, "4000000000", "2", "4", mode]) as program:
                while len(list(run.glob("*/*.csv"))) < 2 and program.poll() is None:
                    time.sleep(0.0001)
                time.sleep(chance.uniform(0, 0.002))
                program.kill()
            for path in run.glob("*/*.csv"):
                self.assertNotIn(b"\0", path.read_bytes())
            result = self.check(run)
            # The workload has real races, which stay errors in a batch that ended before the kill.
            self.assertIn(result.returncode, (FAIL, INCONCLUSIVE), result.stderr)
            self.assertIn("incomplete_trace", {finding["rule"] for finding in result.findings})

    def test_a_dropped_row_lowers_every_finding(self):
        invalid = ("range", 1, 0, READ, 2, 1)
        self.assert_verdict(self.record([*CLEAN, invalid]), INCONCLUSIVE, "incomplete_trace")
        self.assert_verdict(self.record([*RACE, invalid]), INCONCLUSIVE, "incomplete_trace", "read_before_write")

    def test_a_loss_that_cannot_be_counted_never_passes(self):
        for limit in 0, 30, 100:
            for reopens in False, True:
                run = self.fresh()
                pause = [("close",), ("open", run)] if reopens else []
                play([("open", run), *CLEAN, *pause, ("limit_file_size", limit), ("range", *FIRST, READ, 0, 8)])
                self.assert_verdict(run, INCONCLUSIVE, "incomplete_trace")
            self.assertNotIn(self.check(self.record([("limit_file_size", limit), *CLEAN])).returncode, (PASS, FAIL))


class Names(Recorded):
    def test_any_name_comes_back_and_none_is_a_formula(self):
        for name in NAMES:
            with self.subTest(name[:20]):
                functions = [("name_function", key, name) for key in (0, 1)]
                ranges = [("name_range", 0, 8, name), ("range", 0, 0, WRITE, 0, 8), ("range", 0, 1, WRITE, 0, 8)]
                run = self.record([("name_slot", 0, INTERNAL, name), *functions, *ranges, *RACE])
                result = self.assert_verdict(run, FAIL, "read_before_write", "write_after_write")
                for finding in result.findings:
                    self.assertEqual(finding["tensor"].removeprefix("'"), name)
                    self.assertIn(name, finding["func"])
                rows = [row for path in run.glob("*/*name*.csv") for row in read_rows(path)]
                rows += read_rows(run / "dep_verify_dump" / "slot_mapping.csv") + result.findings
                texts = [value for row in rows for column, value in row.items() if column != "slot"]
                self.assertEqual([text for text in texts if text.startswith(FORMULA_STARTS)], [])

    def test_the_later_name_wins_in_any_order_of_rows(self):
        for early, late in ("aaa", "zzz"), ("zzz", "aaa"):
            calls = [("name_function", 0), ("name_slot", 0, INTERNAL), ("label", *SECOND), ("name_stream", 1)]
            names = [(*call, name) for name in (late, early, late) for call in calls]
            run = self.record([("stream_launch", 1, *FIRST), *names, *RACE])
            for _ in range(2):
                self.assertNotIn(early, self.assert_verdict(run, FAIL, "read_before_write").stdout)
                for path in run.glob("*/*.csv"):
                    header, *rows = path.read_text().splitlines(keepends=True)
                    path.write_text("".join([header, *sorted(rows, key=lambda row: early in row)]))

    def test_a_finding_shows_labels_and_allocations(self):
        before = [("name_range", 0, 64, "gradients"), ("label", *FIRST, "reduce"), ("range", *FIRST, READ, 0, 64)]
        after = [("name_range", 32, 96, "logits"), ("range", *SECOND, WRITE, 32, 96)]
        result = self.assert_verdict(self.record([*before, *after]), FAIL, "write_after_read")
        for part in "gradients", "logits", "reduce", "player.c:":
            self.assertIn(part, result.stdout)


class Calls(Recorded):
    def test_a_region_past_its_grid_is_out_of_bounds(self):
        grid = 64, 64, 32, 32
        calls = [("region", *FIRST, WRITE, *grid, 0, 32, 32, 64), ("region", *SECOND, WRITE, *grid, 32, 0, 32, 32)]
        self.assert_verdict(self.record(calls), FAIL, "out_of_bounds")

    def test_a_region_of_an_empty_tensor_is_out_of_bounds_and_hides_no_race(self):
        run = self.record([("region", *FIRST, WRITE, 0, 64, 32, 32, 0, 0, 1, 1), *BYTE_RACE])
        self.assert_verdict(run, FAIL, "out_of_bounds", "read_before_write")

    def test_cells_of_two_grids_never_pass(self):
        coarse, fine = (64, 64, 32, 32), (64, 64, 16, 16)
        overlap = [("region", *FIRST, WRITE, *coarse, 32, 32, 32, 32), ("region", *SECOND, READ, *fine, 48, 48, 16, 16)]
        declared = [("set_slot_grid", *coarse), ("cells", *FIRST, WRITE, 0, 3)]
        for calls in overlap, [*declared, overlap[1]], [*declared, ("set_slot_grid", *fine)]:
            self.assertIn(self.check(self.record(calls)).returncode, (FAIL, INCONCLUSIVE), calls)

    def test_a_later_trace_may_use_another_grid(self):
        later = self.fresh()
        regions = [("region", *FIRST, WRITE, 64, 64, side, side, 0, 0, 1, 1) for side in (16, 32)]
        self.record([regions[0], ("open", later), regions[1], regions[1]])
        self.assert_verdict(later, PASS)

    def test_a_barrier_that_the_launches_disprove_never_passes(self):
        launches = [("stream_launch", 1, 1, 0), ("stream_launch", 2, 0, 0), ("stream_launch", 1, 1, 1)]
        accesses = [("range", 1, 0, WRITE, 0, 8), ("range", 0, 0, READ, 0, 8)]
        result = self.assert_verdict(self.record([*launches, *accesses]), INCONCLUSIVE, "incomplete_trace")
        self.assertIn("no barrier lies between", result.stdout)

    def test_a_stream_created_twice_is_named_as_the_cause(self):
        calls = [call for task in (FIRST, SECOND) for call in (("stream_create", 5), ("stream_launch", 5, *task))]
        result = self.assert_verdict(self.record([*calls, *RACE]), INCONCLUSIVE, "read_before_write")
        self.assertIn("depv_stream_create was called twice", result.stdout)
        self.assert_verdict(self.record([*calls[:2], ("stream_sync", 5), *calls[2:], *RACE]), PASS)

    def test_a_created_stream_keeps_its_device_in_later_traces(self):
        created = [("set_device", 1), ("stream_create", 5), ("set_device", 0)]
        for history, own_device in (created, 1), ([*created, ("stream_retire", 5)], 0):
            for device in 0, 1:
                later = self.fresh()
                work = [("stream_launch", 5, *FIRST), ("set_device", device), ("device_sync",), ("host_task", *SECOND)]
                self.record([*history, ("open", later), *work, *BYTE_RACE])
                self.assertEqual(self.check(later).returncode, PASS if device == own_device else FAIL)

    def test_strided_runs_need_room_only_for_the_bytes_that_they_touch(self):
        top = (1 << 64) - 1
        for begin, width, stride, count in (top - 308, 8, 100, 4), (64, 8, top, 1):
            last = begin + (count - 1) * stride + width - 1
            for byte, verdict in (last, FAIL), (last - width, PASS):
                calls = [
                    ("strided", *FIRST, WRITE, begin, width, stride, count),
                    ("range", *SECOND, READ, byte, byte + 1),
                ]
                self.assertEqual(self.check(self.record(calls)).returncode, verdict, calls)

    def test_files_that_pypto_writes_too_have_its_columns_and_decimal_addresses(self):
        address = 1 << 60
        names = [("name_slot", 0, INTERNAL, name) for name in ("b", "a", "c", "b")]
        run = self.record([*names, ("set_slot_grid", 8, 8, 1, 1), *RACE, ("edge", *SECOND, 0, 2),
                           ("range", *FIRST, WRITE, address, address + 8)])  # fmt: skip
        for file in "dyn_slot_access", "dyn_stitch_edges", "mem_rawtensor_access", "slot_mapping", "slot_cell_table":
            ours, released = (folder / "dep_verify_dump" / f"{file}.csv" for folder in (run, FORMAT_1))
            self.assertEqual(ours.read_text().splitlines()[0], released.read_text().splitlines()[0])
        self.assertEqual(read_rows(run / MEMORY_FILE)[0]["base"], str(address))
        self.assertEqual({finding["tensor"] for finding in self.check(run).findings}, {"b"})

    def test_the_memory_file_keeps_its_rows_when_it_gains_columns(self):
        early = [("range", 0, 2, READ, 100 + row, 101 + row) for row in range(3000)]
        needs = [("tensor", 0, 2, READ, 64, 1, 1, 2, 2)], [("uncertain_range", 0, 2, READ, 64, 65)]
        for need in *needs, [("allocate", 0, 2, 8000, 8008, "a", 0)]:
            run = self.fresh()
            play([("open", run), BYTE_RACE[0], *early, ("close",), ("open", run), *need, BYTE_RACE[1]])
            self.assert_verdict(run, FAIL, "read_before_write")
            rows = read_rows(run / MEMORY_FILE)
            self.assertEqual([(row["base"], row["doubt"]) for row in rows[1:3001]], [(str(c[4]), "") for c in early])

    def test_a_memory_file_that_cannot_gain_columns_keeps_its_rows(self):
        rows = [("range", 0, 2, READ, 100, 101)] * 3000
        calls = [*BYTE_RACE, *rows, ("limit_file_size", 20000), ("allocate", 0, 2, 8000, 8008, "a", 0)]
        run = self.record(calls)
        self.assertEqual(self.assert_verdict(run, INCONCLUSIVE, "incomplete_trace", "read_before_write").stderr, "")
        self.assertEqual(list(run.glob("*/.*")), [])

    def test_a_forked_child_may_read_what_its_parent_wrote(self):
        for slot, verdict in (0, INCONCLUSIVE), (1, FAIL):
            names = [("name_slot", 0, INTERNAL, "written"), ("name_slot", 1, INTERNAL, "unwritten")]
            run = self.record([*names, RACE[0], ("fork",), ("cells", *SECOND, READ, slot, 7)])
            self.assert_verdict(run.parent, verdict, "unwritten_read")

    def test_a_forked_child_may_use_and_free_what_its_parent_allocated(self):
        parent = [("host_task", *FIRST), ("allocate", *FIRST, 0, 8, "a", 0), ("range", *FIRST, WRITE, 0, 8), ("fork",)]
        child = [("host_task", *SECOND), ("range", *SECOND, READ, 0, 8), ("host_task", 0, 2), ("free", 0, 2, 0)]
        self.assert_verdict(self.record([*parent, *child]).parent, PASS)
        late = [("host_task", 0, 3), ("range", 0, 3, READ, 0, 8)]
        self.assert_verdict(self.record([*parent, *child, *late]).parent, FAIL, "use_after_free")

    def test_the_race_of_a_process_that_lost_its_directory_is_found(self):
        run = self.fresh()
        with subprocess.Popen([PLAYER], stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as loser:
            # The refusal on stderr shows that the first call has returned.
            print(line_of("open", run), line_of("try_open", self.record(CLEAN)), file=loser.stdin, flush=True)
            self.assertIn("already holds", loser.stderr.readline())
            play([("open", run), *CLEAN])
            loser.communicate("".join(line_of(*call) for call in RACE))
        self.assert_verdict(run, FAIL, "read_before_write")

    def test_a_tensor_touches_exactly_its_elements(self):
        chance, outcomes = random.Random(1), Counter()
        for _ in range(150):
            tensors = [random_tensor(chance) for _ in range(2)]
            calls = [("tensor", 0, task, WRITE, *arguments) for task, (arguments, _) in enumerate(tensors)]
            verdict = FAIL if tensors[0][1] & tensors[1][1] else PASS
            self.assertEqual(self.check(self.record(calls)).returncode, verdict, calls)
            outcomes[verdict] += 1
        self.assertGreater(min(outcomes[PASS], outcomes[FAIL]), 30)

    def test_unknown_regions_warn_until_ordered(self):
        cells = [("unknown_cells", *FIRST, WRITE, 0), ("cells", *SECOND, READ, 0, 7)]
        memory = [("unknown_range", *FIRST, WRITE, 16, 64), ("range", *SECOND, READ, 32, 40)]
        for calls in cells, memory:
            self.assert_verdict(self.record(calls), INCONCLUSIVE, "unknown_region")
            self.assert_verdict(self.record([*calls, ("edge", *FIRST, *SECOND)]), PASS)

    def test_a_range_may_span_the_address_space(self):
        top = (1 << 64) - 1
        run = self.record([("range", *FIRST, WRITE, 0, top), ("range", *SECOND, READ, top - 1, top)])
        self.assertEqual(pair_of(self.assert_verdict(run, FAIL, "read_before_write").findings[0]), (0, 1))

    def test_a_task_launched_twice_never_passes(self):
        for second_stream in 1, 2:
            run = self.record([*CLEAN, ("stream_launch", 1, *FIRST), ("stream_launch", second_stream, *FIRST)])
            self.assertIn(self.check(run).returncode, (FAIL, INCONCLUSIVE))


if __name__ == "__main__":
    unittest.main()
