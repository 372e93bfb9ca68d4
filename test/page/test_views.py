"""The HTML page's view: choosing threads, modules and the kind of time, the address, and Reset."""

import json
import random
import shutil
from pathlib import Path
from typing import Any, Callable

import pytest
from selenium.webdriver.common.keys import Keys

from support.browser import Browser
from support.export_inputs import export
from support.page import click_frame, colour_of_frame, search, seconds_in, table, tick
from support.synthetic_run import Thread, write_run

MODULES = {"a.out": ["main", "work", "solve", "idle"], "libm.so.6": ["sin", "reduce"],
           "libc.so.6": ["lock", "sort"]}


def write_server() -> None:
    """CPU time: 10 s in main, and n s in worker-n. main waits for 3 s, and each worker for 20 s."""
    main = Thread({"main solve": 900, "main solve sin": 60, "main solve sin reduce": 40,
                   "main solve lock <lock>": 300}, {"main solve": 10, "solve sin": 5})
    workers = [Thread({"work solve": 100 * n, "work idle <poll>": 2000}, {"work solve": n},
                      start="work", name=f"worker-{n}", number=n) for n in range(1, 6)]
    write_run(MODULES, main, *workers, elapsed=25, watched=True)


@pytest.fixture
def server(page: Browser) -> Browser:
    write_server()
    page.open(export("html"))
    return page


def screen(page: Browser) -> Any:
    """All that the page shows, the pixels of the flame graph included."""
    return page.evaluate("""document.getElementById("flame").blur() ?? [
        [...document.querySelectorAll("#headline, summary, #zoomed, #matches, #table, #details")]
          .map((element) => element.textContent),
        [...document.querySelectorAll("[aria-pressed=true], [aria-sort], :disabled")]
          .map((element) => element.textContent + element.getAttribute("aria-sort")),
        document.getElementById("search").value,
        document.getElementById("canvas").toDataURL()]""")


def test_the_address_holds_the_view(server: Browser) -> None:
    steps: list[Callable[[], None]] = [
        lambda: click_frame(server, 2, 0.1), lambda: tick(server, "thread", "main"),
        lambda: search(server, "/s[io]/"), lambda: server.press("2"), lambda: server.press("w"),
        lambda: tick(server, "module", "libm.so.6"), lambda: server.press("f"),
        lambda: server.press("i")]
    seen = [screen(server)]
    for step in steps:
        step()
        seen.append(screen(server))
        assert seen[-1] != seen[-2]

    def check(expected: Any) -> None:
        server.wait_for("!document.querySelector('[aria-busy=true]')")
        assert screen(server) == expected

    fragment = server.evaluate("location.hash")
    server.reload()
    check(seen[-1])
    for expected in seen[-2::-1]:
        server.driver.back()
        check(expected)
    server.driver.forward()
    check(seen[1])
    server.open(Path(shutil.copy("export.html", "sent.html")), fragment)
    check(seen[-1])


def test_back_from_another_page(server: Browser) -> None:
    tick(server, "thread", 'work "worker-2"')
    expected = screen(server)
    server.open(Path(shutil.copy("export.html", "other.html")))
    server.driver.back()
    assert screen(server) == expected and server.text("#headline").startswith("2.00 s")


def test_a_link_fits_a_page_that_was_made_anew(server: Browser) -> None:
    click_frame(server, 2, 0.9)
    assert server.text("#zoomed") == "solve: 10.0 s (40.0%)"
    fragment = server.evaluate("location.hash")
    write_run({"a.out": ["new", "solve", "main"]}, Thread({"main new": 300, "main solve": 100}))
    server.open(export("html"), fragment)
    assert (server.text("#zoomed"), server.text("#chosen")) == ("solve: 1.00 s (25.0%)", "solve")


def test_a_wrong_address_gives_the_start(server: Browser) -> None:
    start = screen(server)
    server.open(Path("export.html"), "#thread=0,99,x&module=none&time=__proto__&sort=7&focus=%ff"
                "&function=gone&%")
    assert screen(server) == start
    server.open(Path("export.html"), "#zoom=..x")
    assert server.text("#zoomed") == ""


def test_a_held_key_changes_the_address_once(server: Browser) -> None:
    """Browsers refuse a page that changes its address hundreds of times in a few seconds."""
    steps = server.evaluate("history.length")
    server.evaluate("[...Array(31)].map(() => document.body.dispatchEvent("
                    "new KeyboardEvent('keydown', {key: 'i', repeat: true, bubbles: true})))")
    assert server.evaluate("location.hash") == ""
    server.press(Keys.SHIFT)
    assert server.evaluate("location.hash") == "#inverted"
    assert server.evaluate("history.length") <= steps + 1


@pytest.mark.parametrize("way", ["button", "keys"])
def test_reset_gives_the_start(server: Browser, way: str) -> None:
    start = screen(server)
    tick(server, "thread", "main")
    search(server, "solve")
    server.press("w", "i", "r", "f", "3")
    if way == "button":
        server.find("#reset").click()
    else:
        server.press(Keys.ESCAPE * 4)  # the open menu, the search, the focus, and the rest
    assert screen(server) == start and server.evaluate("location.hash") == ""


def test_threads_are_chosen_together(server: Browser) -> None:
    def shown() -> tuple[str, str]:
        return server.text("#thread summary"), server.text("#headline")

    tick(server, "thread", 'work "worker-*"')
    assert shown() == ('work "worker-*"', "15.0 s of CPU time, 15 calls")
    assert server.texts("#thread .faint")[1:4] == ["10.0 s", "15.0 s", "1.00 s"]
    tick(server, "thread", 'work "worker-1"')
    assert shown() == ("4 of 6 threads", "14.0 s of CPU time, 14 calls")
    assert server.text("#summary").startswith("In all threads")
    tick(server, "thread", "All threads")
    assert shown() == ("All threads", "25.0 s of CPU time, 30 calls")
    tick(server, "thread", 'work "worker-2"')
    tick(server, "thread", 'work "worker-4"', shift=True)
    assert shown() == ("3 of 6 threads", "9.00 s of CPU time, 9 calls")


def test_the_chosen_function_stays_while_it_has_figures(server: Browser) -> None:
    server.open(Path("export.html"), "#function=reduce")
    server.press("2", "w")
    tick(server, "thread", "main")
    assert server.text("#chosen") == "reduce"
    server.press("w")
    assert server.text("#chosen") != "reduce" and "reduce" not in server.evaluate("location.hash")


def test_keys_work_in_a_menu(server: Browser) -> None:
    server.find("#thread summary").click()
    server.press(Keys.DOWN, Keys.DOWN, " ", "i")
    assert server.evaluate("location.hash") == "#thread=1&inverted"
    server.press(Keys.ESCAPE, "r")
    assert not server.find("#thread .menu").is_displayed()
    assert server.evaluate("location.hash") == "#thread=1&inverted&flattened"


def test_a_caller_outside_the_module_has_only_the_modules_time(server: Browser) -> None:
    tick(server, "module", "libm.so.6")
    assert server.text("#chosen") == "sin"
    server.find("#callers .row").click()
    assert server.text("#facts").startswith("self 0  ·  total 1.00 s")
    assert server.rows("#callers .row") == [["1.00 s100%", "", "main"]]


def random_thread(rng: random.Random, number: int) -> Thread:
    names = [name for functions in MODULES.values() for name in functions]
    stacks = {" ".join(rng.choices(names, k=rng.randint(1, 6)) + rng.choice([[], ["<lock>"]])):
              rng.randint(1, 9) for _ in range(12)}
    calls = {" ".join(rng.choices(names, k=2)): rng.randint(1, 99) for _ in range(12)}
    return Thread(stacks, calls, start="work" if number else "", name=f"t{number}", number=number)


@pytest.mark.parametrize("seed, time, threads, modules", [
    (1, "cpu", [], []), (2, "wall", [], []), (3, "wait", [2], []), (4, "wall", [1, 3], []),
    (5, "cpu", [], ["libm.so.6"]), (6, "wall", [2, 3], ["a.out", "libc.so.6"])])
def test_a_selection_equals_that_of_the_options(page: Browser, seed: int, time: str,
                                                threads: list[int], modules: list[str]) -> None:
    rng = random.Random(seed)
    write_run(MODULES, *(random_thread(rng, n) for n in range(3)), elapsed=9, watched=True)
    report = json.loads(export("json", f"--time={time}", *(f"--thread={n}" for n in threads),
                               *(f"--module={name}" for name in modules)).read_text())
    chosen = max(report["functions"], key=lambda row: int(row["calls"]))["name"]
    page.open(export("html"), f"#time={time}&thread={','.join(map(str, threads))}&function={chosen}"
              + "".join(f"&module={name}" for name in modules))

    def shown(selector: str, times: int) -> dict[str, list[float]]:
        rows = {row[-1].split("  ")[0]: [*map(seconds_in, row[:times]), float(row[times] or 0)]
                for row in page.rows(f"{selector} .row")}
        return {name: figures for name, figures in rows.items() if any(figures)}

    def check(actual: dict[str, Any], expected: dict[str, list[float]]) -> None:
        assert actual and actual == {
            name: pytest.approx(figures) for name, figures in expected.items() if any(figures)}

    if not threads and not modules:
        assert page.text("#summary").split("  ·  ") == report["summary"]
    names = [row["name"] for row in report["functions"]]
    check(shown("#table-rows", 2), {
        row["name"]: [row["self"], row["total"], row["calls"] + row["recursive_calls"]]
        for row in report["functions"]})
    for near, far in [("callee", "caller"), ("caller", "callee")]:
        check(shown(f"#{far}s", 1), {names[arc[far]]: [arc["total"], arc["calls"] or 0]
                                     for arc in report["arcs"] if names[arc[near]] == chosen})


RANDOM_STEPS = """(() => {
    let seed = 1;
    const pick = (list) => list[(seed = seed * 48271 % 2147483647) % list.length];
    const shares = [];
    history.pushState = history.replaceState = () => {};  // Browsers limit how fast they may come.
    for (let step = 0; step < 60; step++) {
        const controls = document.querySelectorAll("nav button, .row, summary, .menu input");
        const key = pick([..."irbfsw12345", "Escape", "Enter", "ArrowDown", "ArrowRight"]);
        pick(controls).click();
        document.getElementById(pick(["flame", "table"])).dispatchEvent(
            new KeyboardEvent("keydown", {key, bubbles: true}));
        document.querySelectorAll("small").forEach((e) => shares.push(parseFloat(e.textContent)));
    }
    return shares.reduce((most, share) => Math.max(most, share), 0);
})()"""


@pytest.mark.parametrize("option", ["-z", "-esolve", "--by=module"])
def test_random_steps_give_no_error_and_no_share_above_the_whole(page: Browser,
                                                                 option: str) -> None:
    rng = random.Random(7)
    write_run(MODULES, *(random_thread(rng, n) for n in range(3)), elapsed=9, watched=True)
    page.open(export("html", option))
    assert 0 < page.evaluate(RANDOM_STEPS) <= 100


def test_the_three_kinds_of_time(server: Browser) -> None:
    assert "<lock wait>" not in table(server) and "of waiting" not in server.text("#summary")
    server.press("w")
    assert server.text("#headline") == "128 s of wall time, 30 calls"
    assert "103.00 s of waiting" in server.text("#summary")
    assert "2500 samples" in server.text("#summary")
    # The idle pool does not bury the main thread, which has a frame of its own, and comes first.
    click_frame(server, 1, 0.05)
    assert server.text("#zoomed") == "thread main: 13.0 s (10.2%)"
    server.find("#times button:last-child").click()
    assert server.text("#zoomed") == "thread main: 3.00 s (2.9%)"
    assert server.text("#chosen") == "<poll wait>" and "sin  libm.so.6" in table(server)
    red, _, blue, _ = colour_of_frame(server, 5, 0.5)
    assert red < blue < red + 40
    server.press(Keys.ESCAPE, "g", Keys.DOWN, Keys.RIGHT, Keys.ENTER)
    assert server.text("#zoomed") == 'threads work "worker-*": 100 s (97.1%)'


def test_the_page_opens_with_the_time_that_it_was_made_with(page: Browser) -> None:
    write_server()
    page.open(export("html", "--time=wait", "-fidle"))
    assert page.text("#headline").startswith("100 s of waiting")
    page.press("w")
    assert "Press w" in page.text("#advice") and page.evaluate("location.hash") == (
        "#time=cpu&byThread=no")


def test_without_waits_there_is_no_switch(small: Browser) -> None:
    small.press("w", "b")
    assert not small.find("#times").is_displayed() and small.evaluate("location.hash") == ""


def test_a_page_of_a_part_says_so(server: Browser) -> None:
    assert not server.find("#selection").is_displayed()
    server.open(export("html", "--thread=worker-2", "--module=a.out", "-Qidle"))
    assert server.find("#selection").text == "only --thread=worker-2 --module=a.out -Qidle"
    assert not server.find("#thread").is_displayed()


@pytest.mark.parametrize("fragment, advice", [
    ("#thread=2&module=libm.so.6", "in the chosen threads and modules"),
    ("#thread=2&focus=sin", "in or under sin. Press Esc")])
def test_an_empty_graph_says_why(page: Browser, fragment: str, advice: str) -> None:
    write_server()
    page.open(export("html"), fragment)
    assert advice in page.find("#advice").text
