import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.serving import moot_serve


@pytest.fixture
def served(panel):
    with moot_serve(panel.evidence.parent) as client:
        yield client


@pytest.fixture
def page():
    """A page of a real Chromium. Any script error or blocked load on it fails the test."""
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        page, problems = browser.new_page(viewport={"width": 1280, "height": 900}), []
        page.on("pageerror", lambda error: problems.append(error.message))
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        yield page
        browser.close()
    assert not problems
