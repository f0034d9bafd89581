"""The HTML report in headless Chromium."""

import os
import shutil
import tempfile
import unittest
from pathlib import Path

from harness import skip_without
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select
from traces import HOSTILE_NAMES, ReportCase, Trace, hostile_trace, many_races, mixed_trace

FLAGS = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
SNAP_DRIVER = shutil.which("/snap/bin/chromium.chromedriver")
DRIVER = SNAP_DRIVER or shutil.which("chromedriver") or skip_without("chromedriver")

if SNAP_DRIVER:
    # Ubuntu's Chromium is a snap: its driver finds the browser itself, and neither can see /tmp.
    tempfile.tempdir = str(Path.home() / "snap" / "chromium" / "common")
    os.makedirs(tempfile.tempdir, exist_ok=True)


class Page(ReportCase):
    @classmethod
    def setUpClass(cls):
        options = webdriver.ChromeOptions()
        if not SNAP_DRIVER:
            options.binary_location = shutil.which("chromium")
        for flag in [*FLAGS.split(), "disable-sync", "window-size=1400,900"] + ["no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(f"--{flag}")
        cls.browser = webdriver.Chrome(service=Service(DRIVER), options=options)
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])

    def open(self, *traces):
        page = self.fresh() / "report.html"
        self.check(*map(self.save, traces), "--html", page)
        self.browser.get(page.as_uri())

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
        self.assertIn("8 rows of 8 elements", self.texts("#detail")[0])
        self.assertIn(f"starts at {2**63:#x}", self.texts("#detail")[0])

    def test_every_kind_of_finding_is_drawn(self):
        huge = Trace().cells(0, "W", 0, [4000000000]).cells(1, "W", 0, [4000000000])
        huge.view(2, "W", 0, [0, 0, 1], [2**10, 2**19, 1], [2**10, 2**20, 2**10], 2**40).range(3, "R", 2**30, 2)
        self.open(mixed_trace(), huge, Trace().edge(0, 1))
        headlines = set()
        for _ in self.all("#faults li"):
            headlines.update(self.texts("h2"))
            self.assertNotRegex(self.all("#detail")[0].get_attribute("innerHTML"), "NaN|undefined|Infinity")
            self.press(Keys.DOWN)
        self.assertEqual(len(headlines), 9)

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

    def test_filters_combine(self):
        self.open(mixed_trace())
        self.choose("tensor", "scores")
        self.assertEqual(self.texts("#count"), ["2 of 6 faults"])
        self.choose("function", "softmax")
        self.assertEqual(self.texts("#count"), ["1 of 6 faults"])
        self.choose("rule", "cycle")
        self.assertEqual(self.texts("#detail"), ["No fault matches these filters."])

    def test_keyboard(self):
        self.open(many_races(6, 3))
        for key, cell in (Keys.DOWN, 1), (Keys.RIGHT, 4), (Keys.END, 2), (Keys.LEFT, 5), (Keys.HOME, 0):
            self.press(key)
            self.assertIn(f"cell {cell},", self.texts("h2")[0])
        self.press("/")
        self.press("589824", Keys.ENTER)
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

    def test_a_hundred_thousand_findings_and_what_is_left_out(self):
        self.open(many_races(100000, 100000))
        self.assertEqual(len(self.texts("#faults li")), 1000)
        self.assertIn("1,000 of the 100,000 faults", self.texts("#notes")[0])
        self.open(many_races(100000, 1))
        self.assertIn("100,000 instances, and 25 can be seen here", self.texts("#detail")[0])

    def test_a_pass_and_an_unusable_run(self):
        self.open(Trace().cells(0, "W", 0, [0]))
        self.assertRegex(self.all("body")[0].text, "(?s)^PASS.*Nothing was found")
        self.open(Trace().cells(0, "?", 0, [0]))
        self.assertRegex(self.all("body")[0].text, "(?s)^UNUSABLE.*column accessType.*Not everything")


if __name__ == "__main__":
    unittest.main()
