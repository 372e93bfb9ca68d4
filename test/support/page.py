"""Steps for the tests of the HTML page."""

import re

from selenium.webdriver.common.keys import Keys

from support.browser import Browser

FRAME_HEIGHT = 19


def table(page: Browser) -> dict[str, list[str]]:
    """The rows that are in view, by name."""
    return {row[-1]: row[:-1] for row in page.rows("#table-rows .row")}


def seconds_in(cell: str) -> float:
    """The time that a text such as "500 ms5.0%" starts with. An empty one is 0."""
    if not cell:
        return 0
    time = re.match(r"([\d.]+) (m?)s", cell)
    assert time, cell
    return float(time[1]) / (1000 if time[2] else 1)


def point_at_frame(page: Browser, depth: int, across: float, click: bool = False) -> None:
    """The frame must be in view. `across` goes from 0 at the left to 1 at the right."""
    box = page.box("#canvas")
    y = (depth + 0.5) * FRAME_HEIGHT - page.evaluate("document.getElementById('flame').scrollTop")
    assert 0 < y < box["height"]
    page.point_at(box["x"] + across * box["width"], box["y"] + y, click)


def click_frame(page: Browser, depth: int, across: float) -> None:
    point_at_frame(page, depth, across, click=True)


def colour_of_frame(page: Browser, depth: int, across: float) -> list[int]:
    return list(page.evaluate(
        "((canvas) => [...canvas.getContext('2d').getImageData(canvas.width * arguments[0], "
        "arguments[1], 1, 1).data])(document.getElementById('canvas'))",
        across, depth * FRAME_HEIGHT + 2))


def search(page: Browser, query: str) -> None:
    """Replaces any earlier search at once, as pasting does, and waits for the answer."""
    page.evaluate("((box) => { box.value = arguments[0]; box.dispatchEvent(new Event('input')); })"
                  "(document.getElementById('search'))", query)
    page.wait_for("!document.querySelector('[aria-busy=true]')")


def tick(page: Browser, menu: str, title: str, shift: bool = False) -> None:
    """Clicks an entry of the menu of "thread" or "module", which stays open."""
    if not page.find(f"#{menu}").get_property("open"):
        page.find(f"#{menu} summary").click()
    position = page.texts(f"#{menu} input + span").index(title)
    box = page.find(f"#{menu} label:nth-child({position + 1}) input")
    if shift:
        page.actions().key_down(Keys.SHIFT).click(box).key_up(Keys.SHIFT).perform()
    else:
        box.click()
