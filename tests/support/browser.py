# SPDX-License-Identifier: GPL-3.0-or-later
"""A headless Chromium that asks nothing of the network."""

import os
import shutil

from selenium import webdriver

_QUIET = ("gpu", "quic", "background-networking", "component-update", "sync", "dev-shm-usage")


def chromium():
    browser, driver = shutil.which("chromium") or shutil.which("chromium-browser"), shutil.which("chromedriver")
    # Left to itself, selenium would download them.
    if not (browser and driver):
        raise FileNotFoundError("these tests need chromium and chromedriver: apt-get install chromium chromium-driver")
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    for argument in ("--headless", "--no-first-run", *(f"--disable-{feature}" for feature in _QUIET)):
        options.add_argument(argument)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium refuses to run as root with it
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(driver))
