"""The HTML report in headless Chromium."""

import os
import re
import subprocess
import unittest

from browser import LAPTOP, PHONE, set_screen, start_browser
from harness import BUILD, FIXTURES, depverify, shared
from jobs import DEADLOCK_OF_RANKS, RACE_OF_RANKS, Scenario
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select
from traces import HOSTILE_NAMES, ReportCase, Trace, hostile_trace, many_races, mixed_trace

# How many pixels of a screenshot, within each drawing of the data, have the red of a fault.
COUNT_RED = """
const [screenshot, done] = arguments;
createImageBitmap(new Blob([Uint8Array.from(atob(screenshot), (letter) => letter.charCodeAt(0))])).then((bitmap) => {
  const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d", { willReadFrequently: true });
  context.drawImage(bitmap, 0, 0);
  done([...document.querySelectorAll(".data svg")].map((svg) => {
    const { x, y, width, height } = svg.getBoundingClientRect(), { data } = context.getImageData(x, y, width, height);
    const reds = ["207,34,46", "255,144,151"];
    return data.filter((red, i) => i % 4 === 0 && reds.includes(`${data.slice(i, i + 3)}`)).length;
  }));
});
"""

# Texts of the drawings that are too small, leave their drawing, or lie on another.
UNREADABLE_TEXTS = """
const meet = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 2 && b.top < a.bottom - 2;
const texts = [...document.querySelectorAll("svg text")].filter((text) => text.textContent);
const boxes = new Map(texts.map((text) => [text, text.getBoundingClientRect()]));
return texts.filter((text) => {
  const box = boxes.get(text), frame = text.closest("svg").getBoundingClientRect();
  return box.height < 11 || box.left < frame.left - 1 || box.right > frame.right + 1 ||
    texts.some((other) => other !== text && meet(box, boxes.get(other)));
}).map((text) => text.textContent);
"""
TOPS = "return [...arguments].map((box) => Math.round(box.getBoundingClientRect().top))"


def setUpModule():
    PageCase.browser = start_browser()
    unittest.addModuleCleanup(PageCase.browser.quit)


def ring(length):
    trace = Trace()
    for task in range(length):
        trace.edge(task, (task + 1) % length)
    return trace


class PageCase(ReportCase):
    def setUp(self):
        super().setUp()
        self.use(LAPTOP)

    def use(self, screen):
        set_screen(self.browser, screen)
        self.width = screen[0]

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])

    def open(self, *runs, options=()):
        page = self.fresh() / "report.html"
        paths = [self.save(run) if isinstance(run, Trace) else run for run in runs]
        depverify("check", *paths, *options, "--report", os.devnull, "--html", page)
        self.browser.get(page.as_uri())

    def play(self, scenario):
        return Scenario(scenario).record(self.fresh() / "run")

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(element => element.textContent)", selector
        )

    def press(self, *keys):
        self.browser.switch_to.active_element.send_keys(*keys)

    def choose(self, facet, value):
        Select(self.all(f"#{facet}")[0]).select_by_value(value)

    def filled(self, selector, columns, rows):
        """The squares of the data's picture, numbered row by row, whose middle lies in that shape."""
        return self.browser.execute_script(
            """const [selector, columns, rows] = arguments, space = document.querySelector(".space").getBBox();
            return [...Array(columns * rows).keys()].filter(i => document.querySelector(selector).isPointInFill(
                new DOMPoint(space.x + (i % columns + 0.5) * space.width / columns,
                             space.y + (Math.floor(i / columns) + 0.5) * space.height / rows)));""",
            *(selector, columns, rows),
        )

    def text(self, selector):
        return self.all(selector)[0].text

    def search(self, words):
        self.all("#search")[0].send_keys(Keys.CONTROL, "a", Keys.NULL, words)

    def shown(self):
        """All that depends on the page's state."""
        values = [field.get_attribute("value") for field in self.all("#filters select, #search")]
        return values, self.texts("#count, #faults li, #place, h2, [aria-selected=true]")

    def assert_readable(self):
        self.assertNotRegex(self.all("main")[0].get_attribute("innerHTML"), "NaN|undefined|Infinity|false<")
        self.assertEqual(self.browser.execute_script(UNREADABLE_TEXTS), [], self.text("h2"))
        overflows = (
            "return [document.body, detail].map(box => box.scrollWidth > Math.min(box.clientWidth, arguments[0]))"
        )
        self.assertEqual(self.browser.execute_script(overflows, self.width), [False, False])


class Address(PageCase):
    def test_a_link_and_a_reload_show_the_same(self):
        self.open(mixed_trace(), many_races(6, 3))
        self.choose("rule", "read_before_write")
        self.search("slot")
        self.all("#faults li")[2].click()
        self.all("#next")[0].click()
        before, link = self.shown(), self.browser.current_url
        self.assertIn("cell 4,", self.text("h2"))
        self.browser.refresh()
        self.assertEqual(self.shown(), before)
        self.browser.get("about:blank")
        self.browser.get(link)
        self.assertEqual(self.shown(), before)

    def test_back_retraces_each_choice_also_from_another_page(self):
        self.open(mixed_trace())
        steps = [self.shown()]
        for act in (
            lambda: self.all("#faults li")[2].click(),
            lambda: self.choose("tensor", "scores"),
            lambda: self.search("softmax"),
        ):
            act()
            self.assertNotIn(self.shown(), steps)
            steps.append(self.shown())
        self.browser.get("about:blank")
        for step in reversed(steps):
            self.browser.back()
            self.assertEqual(self.shown(), step)
        self.browser.forward()
        self.assertEqual(self.shown(), steps[1])

    def test_an_address_that_names_nothing_says_so_and_offers_the_way_back(self):
        self.open(mixed_trace())
        self.browser.get(f"{self.browser.current_url}#rule=%3Cimg%3E&finding=9.99&theme=%&run=gone")
        self.assertIn("No fault matches", self.text("#finding"))
        self.all("#finding a")[0].click()
        self.assertEqual(len(self.all("#faults li")), 6)

    def test_keyboard(self):
        self.open(many_races(6, 3))
        for key, cell in (Keys.DOWN, 1), (Keys.RIGHT, 4), (Keys.END, 2), (Keys.LEFT, 5), (Keys.HOME, 0):
            self.press(key)
            self.assertIn(f"cell {cell},", self.texts("h2")[0])
        self.press("/")
        self.press("task 589824", Keys.ENTER)
        self.assertIn("cell 4,", self.texts("h2")[0])
        self.assertEqual(self.browser.switch_to.active_element.get_attribute("id"), "faults")

    def test_light_and_dark(self):
        def is_dark():
            return self.browser.execute_script("return getComputedStyle(document.body).backgroundColor") < "rgb(2"

        for scheme in "dark", "light":
            features = [{"name": "prefers-color-scheme", "value": scheme}]
            self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
            self.open(mixed_trace())
            self.assertEqual(is_dark(), scheme == "dark")
            self.all("#theme")[0].send_keys(Keys.SPACE)
            self.assertEqual(is_dark(), scheme != "dark")
            self.browser.refresh()
            self.assertEqual(is_dark(), scheme != "dark")


class Counts(PageCase):
    def test_filters_combine(self):
        self.open(mixed_trace())
        self.choose("tensor", "scores")
        self.assertEqual(self.texts("#count"), ["2 of 6 faults"])
        self.choose("function", "softmax")
        self.assertEqual(self.texts("#count"), ["1 of 6 faults"])
        self.assertEqual(self.texts("#rule option"), ["all", "read_before_write (1)"])

    def test_each_choice_shows_as_many_faults_as_it_says(self):
        runs = self.save(mixed_trace()), self.save(many_races(6, 3))
        self.open(*runs)
        self.choose("run", str(runs[1]))
        self.assertEqual(self.texts("#count, #rule option"), ["all", "read_before_write (3)", "3 faults, 6 findings"])
        for run in "", *map(str, runs):
            self.choose("run", run)
            for facet in "rule", "tensor", "function":
                for index, label in [*enumerate(self.texts(f"#{facet} option"))][1:]:
                    Select(self.all(f"#{facet}")[0]).select_by_index(index)
                    self.assertTrue(label.endswith(f" ({len(self.all('#faults li'))})"), label)
                self.choose(facet, "")

    def test_a_function_matches_either_task(self):
        self.open(Trace().label(0, "writer").label(1, "reader").cells(0, "W", 0, [0]).cells(1, "R", 0, [0]))
        for function in "writer", "reader":
            self.choose("function", function)
            self.assertEqual(self.texts("#count"), ["1 of 1 fault"])

    def test_stepping_counts_the_instances_that_match(self):
        self.open(many_races(12, 1))
        self.search("cell 1")
        self.assertIn("×3", self.text("#faults li"))
        for place, cell in (1, 1), (2, 10), (3, 11), (1, 1):
            self.assertEqual(self.text("#place"), f"instance {place} of 3")
            self.assertIn(f"cell {cell},", self.text("h2"))
            self.all("#next")[0].click()

    def test_what_is_on_the_screen_can_be_searched_for(self):
        run = mixed_trace().save(self.fresh() / "nightly")
        self.open(run, Trace().label(3 << 16, "k.c").cells(3 << 16, "W", 7, [0]).cells(4 << 16, "W", 7, [0]))
        for words, found in ("unwritten_read", 1), ("nightly", 6), ("task 196608", 1), ("k.c:7", 1), ("SCORES soft", 1):
            self.search(words)
            self.assertEqual(len(self.all("#faults li")), found, words)
        self.search("mem_rawtensor_access.csv:3")
        self.assertIn("write after read", self.text("h2"))

    def test_a_flood_and_what_is_left_out(self):
        self.open(many_races(100000, 100000))
        self.assertEqual(len(self.texts("#faults li")), 1000)
        self.assertIn("1,000 of the 100,000 faults", self.text("#left-out"))
        self.open(many_races(100000, 1))
        self.assertIn("100,000 instances, and 25 can be seen here", self.text("#detail"))


class Runs(PageCase):
    def test_a_pass_and_an_unusable_run(self):
        self.open(Trace().cells(0, "W", 0, [0]))
        self.assertRegex(self.all("body")[0].text, "(?s)^PASS.*Nothing was found")
        self.open(Trace().cells(0, "?", 0, [0]))
        self.assertRegex(self.all("body")[0].text, "(?s)^UNUSABLE.*Nothing was checked.*column accessType")

    def test_a_suppressed_finding_is_not_nothing(self):
        (self.scratch / "accepted.csv").write_text("rule,tensor,func\nread_before_write,,\n")
        self.open(many_races(1, 1), options=["--suppress", self.scratch / "accepted.csv"])
        self.assertEqual(self.text("#finding"), "Nothing was found but 1 suppressed finding.")

    def test_failed_runs_come_first_and_notes_stay_small(self):
        folder = self.fresh()
        for number in range(97):
            (many_races(1, 1) if number % 5 == 4 else Trace().cells(0, "W", 0, [0])).save(folder / f"case{number}")
        (self.scratch / "accepted.csv").write_text("rule,tensor,func\ncycle,,\n")
        self.open(folder, options=["--suppress", self.scratch / "accepted.csv"])
        self.assertLessEqual(len(self.texts("#notes li")), 1)
        self.assertIn("in case4", self.text("#faults li"))
        self.all("#runs summary")[0].click()
        self.assertEqual(self.texts("#runs .toned"), ["FAIL"] * 19 + ["PASS"] * 78)
        self.all("#runs a")[1].click()
        self.assertEqual((self.text("#count"), len(self.all("#faults li"))), ("1 fault, 1 finding", 1))
        self.assertIn(f"in {folder}/case9", self.text("#finding"))

    def test_a_pypto_run_goes_by_its_kernel_and_its_lines(self):
        self.open(shared("pypto-runs") / "race_par_shared_scratch", many_races(1, 1))
        self.assertRegex(self.texts("#runs li")[0], r"^FAIL\w+ \(.*race_par_shared_scratch\)")
        for selector in "#faults li", "#finding dd", ".graph .first":
            self.assertRegex(self.texts(selector)[0], r"\.py:\d+")


class Words(PageCase):
    def test_hostile_names_stay_text(self):
        self.open(hostile_trace())
        for name in HOSTILE_NAMES:
            self.choose_tensor_by_script(name)
            self.assertEqual(len(self.all("#faults li")), 1)
            self.assertIn(name.split("\n")[0], self.texts("h2")[0])
            self.assertNotRegex(self.texts("main")[0], "[\x01\x1b\u202e]")
            self.assertEqual(self.all("img, r"), [])
        self.assertEqual(len(self.all("script")), 2)
        self.assertIsNone(self.browser.execute_script("return window.hacked"))
        self.assertEqual(self.browser.execute_script("return performance.getEntriesByType('resource')"), [])

    def choose_tensor_by_script(self, name):
        script = "tensor.value = arguments[0]; tensor.dispatchEvent(new Event('change', {bubbles: true}))"
        self.browser.execute_script(script, name)

    def copied(self, selector):
        self.all(selector)[0].click()
        self.search(Keys.CONTROL + "v")
        return self.all("#search")[0].get_attribute("value")

    def explained(self):
        environment = {**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"}
        return subprocess.run(["sh", "-c", self.copied(".more .copy")], env=environment, capture_output=True, text=True)

    def test_the_explain_command_runs_as_it_is_copied(self):
        trace = Trace().cells(0, "W", 0, [0], batch=1).cells(0, "R", 0, [0], batch=2)
        self.open(trace.save(self.fresh() / "it's a $run"), options=["--parallel-batches", "1-2:2"])
        self.assertRegex(self.explained().stdout, "^UNORDERED")

    def test_so_it_does_for_two_ranks(self):
        self.open(self.play(RACE_OF_RANKS))
        self.assertRegex(self.text("#faults li"), r"rank \d: .* → rank \d: ")
        self.assertRegex(self.explained().stdout, "^UNORDERED")

    def test_also_if_the_ranks_lie_apart_or_beside_other_runs(self):
        job = self.play(RACE_OF_RANKS.replace("of 2", "of 3") + "rank 2 of 3; task idle")
        self.open(job)
        self.assertNotIn("rank2", self.text(".more .copy"))
        self.assertRegex(self.explained().stdout, "^UNORDERED")
        Scenario("task a; W a addr 0 8").record(job / "other")
        self.open(job)
        self.assertRegex(self.explained().stdout, "^UNORDERED")
        elsewhere = (job / "rank1").rename(self.fresh() / "rank1")
        self.open(job / "rank0", elsewhere, job / "rank2")
        self.assertRegex(self.explained().stdout, "^UNORDERED")

    def test_the_option_that_settles_a_warning_stands_out_and_a_click_copies_it(self):
        self.open(FIXTURES / "pypto/splitk_atomic")
        self.choose("rule", "write_after_write")
        self.assertRegex(self.copied(".advice .key .copy"), r"^--atomic \S+$")

    def test_names_keep_their_spelling(self):
        self.open(self.play("task kv_cache on 26; W kv_cache x cells 0; task b on 27; R b x cells 0"))
        self.assertNotIn("Kv_cache", self.text("main"))
        self.open(mixed_trace())
        self.choose("rule", "write_after_read")
        self.assertEqual(set(re.findall(r"stream \w+", self.text("#finding"))), {"stream 2", f"stream {2**64 - 1:#x}"})


class Pictures(PageCase):
    def test_the_graph_and_the_cell_grid(self):
        self.open(mixed_trace())
        self.choose("rule", "read_before_write")
        tasks = [title.split("(task ")[1][:-1] for title in self.texts(".graph .task title")]
        self.assertCountEqual(tasks, ["0", "10", "1", "2", "9"])
        self.assertNotEqual(self.all(".missing .edge")[0].value_of_css_property("stroke-dasharray"), "none")
        parts = [self.filled(f".part.{role}", 4, 4) for role in ("first", "second", "faulty")]
        self.assertEqual(parts, [[4, 5, 6], [6, 10], [6]])

    def test_views_keep_their_strides(self):
        self.open(mixed_trace())
        self.choose("rule", "write_after_read")
        self.assertEqual(self.filled(".part.first", 8, 8), [i for i in range(64) if i % 8 < 4])
        self.assertEqual(self.filled(".part.faulty", 8, 8), [18, 19, 26, 27])
        self.assertEqual(self.all(".solid")[0].get_attribute("d"), "")
        self.assertIn("8 rows of 8 elements", self.texts("#detail")[0])
        self.assertIn(f"starts at {2**63:#x}", self.texts("#detail")[0])

    def red_pixels(self):
        self.browser.execute_script("document.querySelector('.data').scrollIntoView({block: 'center'})")
        return self.browser.execute_async_script(COUNT_RED, self.browser.get_screenshot_as_base64())

    def test_an_overlap_is_visible_however_thin(self):
        def tiles(*views):
            trace = Trace()
            for task, (offset, shape) in enumerate(views):
                trace.view(task, "W", 4096, offset, shape, [512, 512], 4 * 512 * 512)
            return trace

        grid = Trace().add("slot_cell_table", 0, "partial", "[1;1]", 128 * 128).add("slot_shapes", 0, "[128;128]")
        for trace in [
            tiles(([0, 0], [257, 256]), ([256, 0], [256, 256])),
            tiles(([0, 0], [257, 512]), ([256, 0], [256, 512])),
            tiles(([0, 0], [512, 257]), ([0, 256], [512, 256])),
            tiles(([0, 0], [257, 257]), ([256, 256], [256, 256])),
            tiles(([0, 0], [512, 512]), ([511, 511], [1, 1])),
            grid.cells(0, "W", 0, range(128 * 128)).cells(1, "R", 0, [8000]),
            Trace().range(0, "W", 0, 2**40 + 1).range(1, "R", 2**40, 2**40),
        ]:
            for screen in LAPTOP, PHONE:
                self.use(screen)
                self.open(trace)
                whole, close_up = self.red_pixels()
                self.assertGreaterEqual(whole, 9, self.text("h2"))
                self.assertGreaterEqual(close_up, 100, self.text("h2"))
                self.assert_readable()

    def test_every_unwritten_cell_is_red_or_the_picture_says_that_some_are_not(self):
        def read_of(cells, count):
            trace = Trace().tensor(0, "scratch", "INTERNAL").add("slot_cell_table", 0, "partial", "[1]", count)
            written = sorted(set(range(count)) - set(cells))
            return trace.cells(0, "W", 0, written).edge(0, 1).cells(1, "R", 0, range(count))

        self.open(read_of(range(0, 400, 2), 448))
        self.assertEqual(self.filled(".part.faulty", 64, 7), [*range(0, 400, 2)])
        self.assertEqual(self.texts(".data figcaption span")[1:], ["not written before this read"])
        self.open(read_of([n * n for n in range(2, 400)], 160000))
        self.assertIn("more pieces than are drawn", self.text(".data"))

    def test_an_access_to_some_cells_is_drawn_within_them(self):
        trace = Trace().add("slot_cell_table", 0, "partial", "[1]", 8).cells(0, "W", 0, None).cells(1, "R", 0, [3])
        self.open(trace)
        self.assertEqual([self.filled(f".part.{role}", 8, 1) for role in ("first", "faulty")], [[*range(8)], [3]])
        self.open(self.play("task a; Wsome a x cells 2,3; task b; R b x cells 3,4,5,6,7"))
        self.choose("rule", "unknown_region")
        self.assertEqual([self.filled(f".part.{role}", 8, 1) for role in ("first", "faulty")], [[2, 3], [3]])

    def test_only_the_unwritten_bytes_are_red(self):
        self.open(self.play("task a on host; alloc a x 0 64; W a addr 0 48; task b on host; R b addr 32 64"))
        self.assertEqual([self.filled(f".part.{role}", 4, 1) for role in ("second", "faulty")], [[2, 3], [3]])

    def test_a_cycle_shows_each_task_once_and_closes(self):
        for length in 1, 3, 6:
            self.open(ring(length))
            tasks = [int(re.search(r"task (\d+)", box)[1]) for box in self.texts(".chain .closed .box")]
            self.assertIn(tasks, [[(tasks[0] + way * step) % length for step in range(length)] for way in (1, -1)])
        self.open(ring(1000))
        self.assertEqual(self.text(".chain h3"), "Who waits for whom 1,000 tasks")
        self.assertIn("976 more tasks", self.text(".chain .gap"))

    def test_a_deadlock_shows_who_waits_for_whom(self):
        self.open(self.play(DEADLOCK_OF_RANKS))
        self.assertCountEqual(
            [re.search(r"rank \d", box)[0] for box in self.texts(".closed .box")[::2]], ["rank 0", "rank 1"]
        )
        self.open(self.play("task a on s; await a ready 1"))
        self.assertIn("'ready'", self.text(".chain .link"))
        self.assertEqual(self.texts(".chain .box")[1:], ["nobody ends this wait"])

    def test_a_fault_of_lifetimes_is_a_missing_order_only_if_order_would_mend_it(self):
        for steps, red, has_way_back in [
            ("task b on t; W b addr 0 8; task c on s; free c x", "missing", False),
            ("task b on s; free b x; task c on s; uses c x", "missing", True),
            ("task b on s; free b x; task c on s; free c x", "twice", False),
        ]:
            self.open(self.play(f"task a on host; alloc a x 0 64; {steps}"))
            self.assertEqual((self.texts(".graph .faulty text"), bool(self.all(".back"))), ([red], has_way_back))

    def test_each_rule_has_its_fault_in_red_on_any_screen(self):
        rules = sorted(path.name for path in (FIXTURES / "rules").iterdir())
        self.open(*(FIXTURES / "rules" / rule / "fail" for rule in rules))
        page = self.browser.current_url
        for screen in LAPTOP, PHONE:
            self.use(screen)
            for rule in rules:
                self.browser.get(f"{page}#rule={rule}")
                self.assert_readable()
                self.assertEqual(bool(self.all("svg .faulty, .chain .link")), rule != "incomplete_trace", rule)

    def test_what_each_flaw_shows(self):
        for rule, selector, words in [
            ("dangling_edge", ".absent text", ["task 131072", "does not exist"]),
            ("out_of_bounds", ".bounds text.faulty", ["4"]),
            ("static_integrity", ".missing text", ["missing"]),
            ("stitch_legality", ".absent text", ["function 0 op 1", "lacks slot 2"]),
        ]:
            self.open(FIXTURES / "rules" / rule / "fail")
            self.choose("rule", rule)
            self.assertEqual(self.texts(selector), words)
        self.open(Trace().view(0, "W", 0, [6, 0], [4, 8], [8, 8], 256))
        self.assertEqual(self.texts(".bounds text.faulty"), ["8 to 9"])

    def test_odd_and_crowded_findings_stay_readable(self):
        huge = Trace().cells(0, "W", 0, [4000000000]).cells(1, "W", 0, [4000000000])
        huge.view(2, "W", 0, [0, 0, 1], [2**10, 2**19, 1], [2**10, 2**20, 2**10], 2**40).range(3, "R", 2**30, 2)
        crowded = Trace().cells(10, "W", 0, [0]).cells(11, "W", 0, [0])
        for task in 10, 11:
            crowded.label(task, "a_long_name_" * 6)
            for other in range(5):
                crowded.edge(other, task, "full_cover").edge(task, 20 + other + task % 2 * 2, "partial")
        for screen in LAPTOP, PHONE:
            self.use(screen)
            self.open(mixed_trace(), huge, crowded, hostile_trace())
            for _ in self.all("#faults li"):
                self.assert_readable()
                self.press(Keys.DOWN)

    def test_next_shows_the_headline_and_stays_under_the_pointer(self):
        for screen in (LAPTOP[0], 480), PHONE:
            self.use(screen)
            self.open(many_races(6, 1))
            tops = set()
            for _ in range(3):
                self.browser.execute_script("detail.scrollTop = 1e6; scrollTo(0, 1e6)")
                self.all("#next")[0].click()
                tops.add(tuple(self.browser.execute_script(TOPS, *self.all("#next, h2"))))
            [(button, headline)] = tops
            self.assertTrue(0 <= button < headline < screen[1])


if __name__ == "__main__":
    unittest.main()
