import os
import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)


@pytest.fixture(scope="package")
def server():
    """The address of a running `relweave serve`, with one worker and small limits."""
    options = ["--port", "0", "--workers", "1", "--queue", "2", "--max-bytes", "100000"]
    process = subprocess.Popen([sys.executable, "-m", "relweave", "serve", *options], stderr=subprocess.PIPE, text=True)
    yield re.search(r"http://127\.0\.0\.1:\d+", process.stderr.readline())[0]
    process.terminate()
    assert "Traceback" not in process.communicate()[1]


# Playwright holds an event loop, in which no other test could start its own.
@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the browser tests need Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(browser):
    """Fails on any script error, and on any request past loopback."""
    page, faults = browser.new_page(viewport={"width": 1360, "height": 720}), []
    page.on("pageerror", faults.append)
    page.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), lambda route: (faults.append(route.request), route.abort()))
    yield page
    page.close()
    assert not faults
