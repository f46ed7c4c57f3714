import os
import shutil

import pytest

from simclust.explorer.page import write_page


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        stop = pytest.fail if os.environ.get("SIMCLUST_REQUIRE_BROWSER") == "1" else pytest.skip
        stop("the browser tests need chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_page(browser, tmp_path):
    """Opens the explorer offline. A script error or a request for any other file fails the test."""
    context = browser.new_context(viewport={"width": 1280, "height": 720}, offline=True)
    page, path, problems = context.new_page(), tmp_path / "tree.html", []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("request", lambda sent: sent.url == path.as_uri() or problems.append(sent.url))

    def open_(source):
        write_page(source, path)
        page.goto(path.as_uri())
        return page

    yield open_
    context.close()
    assert not problems
