"""The HTML page in Chromium. After each test: no script error, and no request but for the file."""

import json
import shutil
from pathlib import Path
from typing import Iterator

import pytest
from selenium.webdriver.common.keys import Keys

from support.browser import Browser, chromium
from support.commands import CASES, arcprof, run
from support.export_inputs import (HOSTILE_NAMES, PIPELINE, Inputs, as_unicode, export,
                                   hostile_inputs, made_up, pipeline_line, profile_pipeline)
from support.synthetic import random_program
from support.synthetic_run import Thread, write_run

FRAME_HEIGHT = 19


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    with chromium() as started:
        yield started


@pytest.fixture
def page(browser: Browser) -> Iterator[Browser]:
    browser.requests()
    browser.prefer("light")
    yield browser
    assert browser.errors() == []
    assert [url for url in browser.requests() if not url.startswith("data:")] == [
        browser.driver.current_url]


@pytest.fixture(scope="module")
def stacks(tmp_path_factory: pytest.TempPathFactory) -> Inputs:
    return profile_pipeline(tmp_path_factory.mktemp("stacks"))


@pytest.fixture
def small(page: Browser) -> Browser:
    """main 10 s: parse 7.5 s (of which 1.5 s in copy), then emit 2.5 s (0.5 s in copy)."""
    page.open(export("html", *made_up("prog", {"parse": 600, "emit": 200, "copy": 200}, [
        ("main", "parse", 2), ("main", "emit", 1234567), ("parse", "copy", 3),
        ("emit", "copy", 1)])))
    return page


def table(page: Browser) -> dict[str, list[str]]:
    return {row[-1]: row[:-1] for row in page.rows("#table-rows .row")}


def click_frame(page: Browser, depth: int, across: float) -> None:
    box = page.find("#canvas").rect
    page.click_at(box["x"] + across * box["width"], box["y"] + (depth + 0.5) * FRAME_HEIGHT)


def colour_of_frame(page: Browser, depth: int, across: float) -> list[int]:
    return list(page.evaluate(
        "[...canvas.getContext('2d').getImageData(canvas.width * arguments[0], arguments[1], 1, 1)"
        ".data]", across, depth * FRAME_HEIGHT + 2))


def choose_option(page: Browser, select: str, text: str) -> None:
    next(option for option in page.find(select).find_elements("tag name", "option")
         if option.text.startswith(text)).click()


def test_load_shows_the_figures(small: Browser) -> None:
    assert small.text("#headline") == "10.0 s, 1,234,573 calls"
    assert small.find("#estimated").is_displayed()
    assert table(small)["parse"] == ["6.00 s60.0%", "7.50 s75.0%", "2", "3.75 s"]
    assert small.text("#chosen") == "parse"
    assert small.rows("#callers .row") == [["7.50 s75.0%", "2", "main"]]
    small.find("#callees .row").click()
    assert small.rows("#callers .row") == [["1.50 s15.0%", "3", "parse"],
                                           ["500 ms5.0%", "1", "emit"]]


def test_zoom(small: Browser) -> None:
    assert colour_of_frame(small, 3, 0.18) == [0, 0, 0, 0]
    click_frame(small, 2, 0.9)
    assert small.text("#zoomed") == "emit: 2.50 s (25.0%)"
    assert colour_of_frame(small, 3, 0.18)[3] == 255
    click_frame(small, 3, 0.18)
    assert small.text("#zoomed") == "copy: 500 ms (5.0%)"
    small.press(Keys.BACKSPACE)
    assert small.text("#zoomed").startswith("emit")
    small.find("#reset").click()
    assert small.text("#zoomed") == ""


def test_inverted_and_focused(small: Browser) -> None:
    small.find("#invert").click()
    click_frame(small, 2, 0.97)
    assert small.text("#zoomed") == "emit: 500 ms (5.0%)"
    small.press("i", "/", "copy", Keys.ENTER, "f")
    assert small.text("#zoomed") == "Callees of copy"
    click_frame(small, 1, 0.99)
    assert small.text("#zoomed") == "copy: 2.00 s (20.0%)"


@pytest.mark.parametrize("keys, expected", [("r", "leaf: 1.00 s (100%)"),
                                            ("ri", "main: 1.00 s (100%)")])
def test_flattened_recursion(page: Browser, keys: str, expected: str) -> None:
    write_run({"a.out": ["main", "walk", "leaf"]},
              Thread({"main walk leaf": 40, "main walk walk walk leaf": 60}))
    page.open(export("html"))
    page.press(keys)
    click_frame(page, 3, 0.5)
    assert page.text("#zoomed") == expected


def test_search(small: Browser) -> None:
    parse, emit = colour_of_frame(small, 2, 0.3), colour_of_frame(small, 2, 0.9)
    small.press("/", "^(EMIT|co)")
    assert table(small).keys() == {"emit", "copy"}
    assert small.text("#matches") == "2 functions, in 40.0% of the time"
    assert colour_of_frame(small, 2, 0.3) != parse and colour_of_frame(small, 2, 0.9) == emit
    small.press("(")
    assert table(small) == {}
    small.press(Keys.ESCAPE)
    assert len(table(small)) == 4


def test_sort(small: Browser) -> None:
    for column, order in [(2, "main parse emit copy"), (3, "emit copy parse main"),
                          (3, "main parse copy emit"), (5, "copy emit main parse")]:
        small.find(f"#table-head > :nth-child({column})").click()
        assert list(table(small)) == order.split()


def test_keyboard_alone(small: Browser) -> None:
    small.press("g")
    small.press(Keys.DOWN, Keys.DOWN, Keys.RIGHT, Keys.ENTER)
    assert small.text("#zoomed").startswith("emit")
    small.press(Keys.ESCAPE, "2", "t")
    small.press(Keys.HOME, Keys.DOWN)
    assert (small.text("#zoomed"), small.text("#chosen")) == ("", "parse")
    small.press("?")
    assert small.find("#help").is_displayed()


def test_light_and_dark(page: Browser) -> None:
    page.prefer("dark")
    page.open(export("html", *made_up("prog", {"f": 5}, [("main", "f", 1)])))
    dark = colour_of_frame(page, 1, 0.5)
    assert page.find("body").value_of_css_property("background-color") == "rgba(20, 23, 28, 1)"
    page.press("d")
    assert page.find("body").value_of_css_property("background-color") == "rgba(255, 255, 255, 1)"
    assert sum(colour_of_frame(page, 1, 0.5)) > sum(dark)


def test_threads_and_modules(page: Browser, stacks: Inputs) -> None:
    page.open(export("html", *stacks))
    assert not page.find("#estimated").is_displayed() and page.text("#summary")
    assert table(page)["compute"][2] == "7"
    choose_option(page, "#thread", "worker")
    expected = next(function for function in json.loads(
        export("json", "--thread=worker", *stacks).read_text())["functions"]
        if function["name"] == "compute")
    assert "decode" not in table(page) and table(page)["compute"][2] == "4"
    assert float(table(page)["compute"][0].split()[0]) == pytest.approx(1000 * expected["self"],
                                                                        abs=0.6)
    assert [row[1:] for row in page.rows("#callers .row")] == [["4", "worker"]]
    choose_option(page, "#thread", "All")
    choose_option(page, "#module", "libc")
    assert table(page) and all(name.endswith("libc.so.6") for name in table(page))


def test_source_lines_have_their_heat(page: Browser, stacks: Inputs) -> None:
    page.open(export("html", *stacks))
    page.press("/", "^main$", Keys.ENTER)
    lines = {row[2]: row for row in page.rows("#source tr")}
    total, own, _, text = lines[str(pipeline_line("the costly call"))]
    assert float(total.split()[0]) == pytest.approx(120, abs=30)
    assert own == "" and text == "    compute(120); /* the costly call */"


def test_source_that_has_moved_and_is_hostile(page: Browser) -> None:
    hostile = b"</script><b>\xff"
    Path("moved.c").write_bytes(
        PIPELINE.read_bytes().replace(b"the hot line", hostile).replace(b"\n", b"\r\n"))
    run("gcc", "-O2", "-g", "-pg", "-pthread", f"-I{CASES}", "moved.c")
    run("./a.out")
    Path("elsewhere").mkdir()
    shutil.move("moved.c", "elsewhere")
    page.open(export("html", "-I", "elsewhere"))
    assert "/* </script><b>\ufffd of compute */" in [
        row[-1].split("; ")[-1] for row in page.rows("#source tr")]


def test_hostile_names_stay_text(page: Browser) -> None:
    page.open(export("html", *hostile_inputs("<b>")))
    assert page.driver.title == "<b> · arcprof"
    page.press("t")
    page.press(Keys.END)
    assert page.text("#chosen") == "main"
    assert [row[-1] for row in page.rows("#callees .row")] == [
        as_unicode(name) for name in reversed(HOSTILE_NAMES)]


def test_long_names_are_shortened_and_the_profiler_is_set_aside(page: Browser) -> None:
    push = "_ZNSt6vectorIiSaIiEE9push_backERKi"
    write_run({"a.out": ["main", push]}, Thread({f"main {push}": 75, "<profiler>": 25}))
    page.open(export("html", "-z"))
    assert list(table(page)) == ["vector::push_back", "<profiler>", "main"]
    click_frame(page, 2, 0.99)
    assert page.text("#zoomed") == "vector::push_back: 750 ms (75.0%)"
    page.press("/", "allocator<int>")
    assert list(table(page)) == ["vector::push_back"]


def test_no_samples(page: Browser) -> None:
    page.open(export("html", *made_up("prog", {}, [("main", "f", 7)])))
    assert page.text("#headline") == "no samples, 7 calls" and table(page)["f"][2] == "7"


def test_a_large_table_is_drawn_only_where_it_is_seen(page: Browser) -> None:
    random_program(5000, 10000).write()
    page.open(export("html"))
    page.press("t")
    page.press(Keys.END)
    assert len(table(page)) < 50 and page.text("#chosen") in table(page)


def test_differential_flame_graph(page: Browser) -> None:
    calls = [("main", "slower", 1), ("main", "noisy", 1)]
    arcprof("diff", "-o", "changes.html",
            *made_up("old", {"slower": 100, "noisy": 150, "gone": 190},
                     [*calls, ("main", "gone", 9)]),
            *made_up("new", {"slower": 400, "noisy": 160}, calls))
    page.open(Path("changes.html"))
    assert page.text("#headline") == "4.40 s → 5.60 s (+1.20 s)"
    assert [(name, row[0], row[2]) for name, row in table(page).items()][:3] == [
        ("slower", "+3.00 s", "0"), ("gone  removed", "−1.90 s", "−9"), ("noisy", "~ +100 ms", "0")]
    slower, noisy, gone = (colour_of_frame(page, 2, across) for across in (0.25, 0.65, 0.9))
    assert slower[0] > slower[2] + 80 and gone[2] > gone[0] + 80 and abs(noisy[0] - noisy[2]) < 20
    click_frame(page, 2, 0.9)
    assert page.text("#zoomed") == "gone: 1.90 s → 0 (−1.90 s)"
