"""Headless Chromium."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = (
    os.environ.get("GRAPHIRE_TEST_CHROMIUM")
    or shutil.which("chromium")
    or shutil.which("google-chrome")
)
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]

needs_browser = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")


@contextmanager
def open_page(url, **options):
    """A page that fails the test if it throws, or asks anything of another host."""
    faults = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page = browser.new_page(**options)
        page.on("pageerror", faults.append)
        page.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or faults.append(r.url))
        page.goto(url)
        yield page
        browser.close()
    assert faults == []
