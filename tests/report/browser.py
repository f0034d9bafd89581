"""One headless Chromium, for all the tests of the page."""

import os
import shutil
import tempfile
from pathlib import Path

from harness import skip_without
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

FLAGS = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
SNAP_DRIVER = shutil.which("/snap/bin/chromium.chromedriver")
DRIVER = SNAP_DRIVER or shutil.which("chromedriver") or skip_without("chromedriver")
LAPTOP, PHONE = (1366, 768), (390, 844)

if SNAP_DRIVER:
    # Ubuntu's Chromium is a snap: its driver finds the browser itself, and neither can see /tmp.
    tempfile.tempdir = str(Path.home() / "snap" / "chromium" / "common")
    os.makedirs(tempfile.tempdir, exist_ok=True)


def start_browser():
    options = webdriver.ChromeOptions()
    if not SNAP_DRIVER:
        options.binary_location = shutil.which("chromium")
    for flag in [*FLAGS.split(), "disable-sync"] + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    return webdriver.Chrome(service=Service(DRIVER), options=options)


def set_screen(browser, screen):
    metrics = {"width": screen[0], "height": screen[1], "deviceScaleFactor": 1, "mobile": screen == PHONE}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
