"""Runs each test of the HTML page in Chromium and in Firefox."""

import re
from typing import Any, Iterator

import pytest

from support.browser import USUAL_SIZE, Browser, Chromium, chromium, firefox
from support.export_inputs import export, made_up


@pytest.fixture(scope="session", params=[chromium, firefox])
def browser(request: Any) -> Iterator[Browser]:
    with request.param() as started:
        yield started


@pytest.fixture
def page(browser: Browser) -> Iterator[Browser]:
    """After the test, there must have been no script error, and no request but for local files."""
    browser.resize(*USUAL_SIZE)
    if isinstance(browser, Chromium):
        browser.requests()
        browser.prefer_dark(False)
    yield browser
    assert browser.errors() == []
    if isinstance(browser, Chromium):
        assert [url for url in browser.requests()
                if not re.match(r"data:|blob:|file:.*\.html$", url)] == []


@pytest.fixture
def small(page: Browser) -> Browser:
    """main 10 s: parse 7.5 s (of which 1.5 s in copy), then emit 2.5 s (0.5 s in copy)."""
    page.open(export("html", *made_up("prog", {"parse": 600, "emit": 200, "copy": 200}, [
        ("main", "parse", 2), ("main", "emit", 1234567), ("parse", "copy", 3),
        ("emit", "copy", 1)])))
    return page
