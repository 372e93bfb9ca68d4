"""The HTML page: its figures, flame graph, table and source."""

import json
import re
import shutil
from pathlib import Path

import pytest
from selenium.webdriver.common.keys import Keys

from support.browser import Browser, Chromium
from support.commands import CASES, arcprof, run
from support.export_inputs import (HOSTILE_NAMES, PIPELINE, Inputs, as_unicode, export,
                                   hostile_inputs, made_up, pipeline_line, profile_pipeline)
from support.page import click_frame, colour_of_frame, point_at_frame, search, seconds_in, table
from support.synthetic import Symbol, random_program
from support.synthetic_run import Thread, write_run
from support.workloads import DUKTAPE_O2, JSON_O0


@pytest.fixture(scope="module")
def stacks(tmp_path_factory: pytest.TempPathFactory) -> Inputs:
    return profile_pipeline(tmp_path_factory.mktemp("stacks"))


@pytest.fixture(scope="module")
def duktape(tmp_path_factory: pytest.TempPathFactory) -> Inputs:
    folder = tmp_path_factory.mktemp("duktape")
    run(*DUKTAPE_O2.command(DUKTAPE_O2.build(str(folder / "duk"), "-pg"), 40), cwd=folder)
    return folder / "duk", folder / "gmon.out"


@pytest.fixture(scope="module")
def templates(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The page of nlohmann/json, whose names have thousands of characters."""
    folder = tmp_path_factory.mktemp("json")
    run(*JSON_O0.command(JSON_O0.build(str(folder / "json"), "-pg"), 5), cwd=folder)
    arcprof("-o", folder / "json.html", folder / "json", folder / "gmon.out")
    return folder / "json.html"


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
    small.press("/", "/^(EMIT|co)/")
    small.wait_for("!document.querySelector('[aria-busy=true]')")
    assert table(small).keys() == {"emit", "copy"}
    assert small.text("#matches") == "2 functions, in 40.0% of the time"
    assert colour_of_frame(small, 2, 0.3) != parse and colour_of_frame(small, 2, 0.9) == emit
    search(small, "/(")
    assert table(small) == {} and small.text("#matches") == "This is no regular expression"
    small.press(Keys.ESCAPE)
    assert len(table(small)) == 4


def test_a_search_is_literal(page: Browser) -> None:
    page.open(export("html", *made_up("prog", {
        "_ZN1AclEv": 3, "_ZN1AplEi": 2, "_ZN1AixEi": 2, "parse": 1})))
    for query, expected in [("operator()", ["A::operator()"]), ("OPERATOR+", ["A::operator+"]),
                            ("[]", ["A::operator[]"]), (".*parse", []), ("ars", ["parse"])]:
        search(page, query)
        assert list(table(page)) == expected


def test_a_pattern_that_never_ends_does_not_freeze_the_page(page: Browser) -> None:
    page.open(export("html", *made_up("prog", {"a" * 60: 1, "other": 2})), "#search=/(a*)*b")
    assert page.text("#matches") == "Searching…"
    search(page, "other")
    assert list(table(page)) == ["other"]
    page.evaluate("void (setTimeout = ((real) => (action, ms) => real(action, ms / 20))"
                  "(setTimeout.bind(window)))")
    search(page, "/(a*)*b")
    assert "was stopped" in page.text("#matches")


def test_a_search_scrolls_to_its_widest_match(page: Browser) -> None:
    chain = [f"f{i}" for i in range(90)]
    write_run({"a.out": ["main", "needle", "thin", *chain]}, Thread({
        "main": 5000, "main needle": 200, f"main {' '.join(chain)} needle": 3000, "main thin": 1}))
    page.open(export("html"))
    search(page, "needle")
    click_frame(page, 92, 0.2)
    assert page.text("#zoomed").startswith("needle: 30.0 s")
    search(page, "thin")
    assert page.find("#unseen").is_displayed() and page.text("#chosen") == "thin"


def test_the_graph_opens_where_it_branches(page: Browser) -> None:
    trunk = [f"f{i}" for i in range(40)]
    write_run({"a.out": [*trunk, "left", "right"]},
              Thread({f"{' '.join(trunk)} left": 70, f"{' '.join(trunk)} right": 30}))
    page.open(export("html"))
    click_frame(page, 41, 0.9)
    assert page.text("#zoomed").startswith("right")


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


def test_light_and_dark(small: Browser) -> None:
    light = colour_of_frame(small, 1, 0.5)
    small.press("d")
    assert small.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 23, 28)"
    assert sum(colour_of_frame(small, 1, 0.5)) < sum(light)
    if isinstance(small, Chromium):  # Firefox's driver cannot stand in for the system's setting.
        small.prefer_dark(True)
        small.reload()
        assert sum(colour_of_frame(small, 1, 0.5)) < sum(light)


def line_times(*inputs: Path) -> tuple[str, dict[str, float]]:
    """The program's hottest function by --line-times, and the seconds of each of its FILE:LINE.
    A function of the system's has no calls here, and no lines in the page."""
    sections = [text.split("\n") for text in arcprof("--line-times", *inputs).stdout.split("*** ")]
    heading, *lines = next(section for section in sections[1:] if " call" in section[0])
    file, times = "", {}
    for line in lines:
        if line.startswith(" % time"):
            file = line.split()[-1]
        elif line[:17].strip() and line[41:48].strip():
            times[f"{file}:{line[41:48].strip()}"] = float(line[7:17])
    return heading.split(":")[0], times


def check_hottest_lines(page: Browser, inputs: Inputs) -> None:
    function, expected = line_times(*inputs)
    page.open(export("html", *inputs), f"#function={function}")
    assert page.text("#hot-lines span") == "Hottest lines, by self time"
    links = {place: seconds_in(time) for place, time in (
        text.split(" ", 1) for text in page.texts("#hot-lines button"))}
    assert links == pytest.approx({place: expected[place] for place in links}, abs=1e-3)
    assert list(links.values()) == pytest.approx(sorted(expected.values())[:-7:-1], abs=1e-3)


def test_hottest_lines_agree_with_line_times(page: Browser, duktape: Inputs) -> None:
    check_hottest_lines(page, duktape)
    assert not page.find("#source").is_displayed()
    page.find("#hot-lines button").click()
    assert page.find("#source").is_displayed() and "(not found" in page.text("#source")


def test_hottest_lines_of_a_plain_profile(page: Browser, tmp_path: Path) -> None:
    check_hottest_lines(page, profile_pipeline(tmp_path, runtime=()))


def test_source_lines_have_their_heat(page: Browser, stacks: Inputs) -> None:
    page.open(export("html", *stacks), "#function=main")
    assert not page.find("#estimated").is_displayed() and "samples" in page.text("#summary")
    assert page.text("#hot-lines").startswith(
        f"Costliest callspipeline.c:{pipeline_line('the costly call')} ")
    lines = {row[2]: row for row in page.rows("#source tr")}
    total, own, _, text = lines[str(pipeline_line("the costly call"))]
    assert float(total.split()[0]) == pytest.approx(120, abs=30)
    assert own == "" and text == "    compute(120); /* the costly call */"
    search(page, "strlen")
    assert "came with the system" in page.text("#source")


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
    search(page, "allocator<int>")
    assert list(table(page)) == ["vector::push_back"] and "by full name" in page.text("#matches")


@pytest.mark.parametrize("width", [1280, 1024])
def test_template_names_can_be_told_apart(page: Browser, templates: Path, width: int) -> None:
    page.resize(width, 800)
    page.open(templates)
    for query in ["parse", "basic_json::basic_json", "_Tuple_impl"]:
        search(page, query)
        names = page.texts("#table-rows .name")
        assert len(set(names)) == len(names) > 4 and all(query in name for name in names)
        # Each is on the screen in full, in the table and among the callers and callees.
        cells = page.evaluate("[...document.querySelectorAll('.row > span.name')].map("
                              "(e) => [e.clientWidth, e.scrollHeight - e.clientHeight])")
        assert len(cells) > len(names)
        assert [cell for cell in cells if cell[0] < 200 or cell[1] > 1] == []


def test_full_names_are_searched_on_request(page: Browser, templates: Path) -> None:
    page.open(templates, "#search=parse")
    shown, more = int(page.text("#matches").split()[0]), int(page.text("#full-names").split()[0])
    page.find("#full-names").click()
    assert more > 0 and page.text("#matches").startswith(f"{shown + more} functions")


def test_the_tooltip_stays_on_the_screen(page: Browser) -> None:
    plain, template = "long_" * 1000, f"_Z1fI{'St6vectorIiE' * 14}Evv"
    write_run({"a.out": [plain, template]}, Thread({f"{plain} {template} {template}": 5, plain: 1}))
    page.resize(1024, 240)
    page.open(export("html"))
    for depth, across in [(1, 0.99), (3, 0.01)]:
        point_at_frame(page, depth, across)
        box = page.box("#tooltip")
        assert 0 <= box["left"] < box["right"] <= 1024 and 0 <= box["top"] < box["bottom"] <= 240


def test_functions_of_one_name_and_lines_say_where_they_are(page: Browser) -> None:
    for name in "ab":
        Path(f"{name}.c").write_text(
            f"static void helper(void) {{}}\nvoid {name}(void) {{ helper(); }}\n")
    # glibc rounds call sites down to 16 bytes, so the stores keep the calls' lines apart.
    Path("main.c").write_text("void a(void), b(void);\nint main(void)\n{\na();\n"
                              "int x = 1, y = 2, z = 3;\nb();\nb();\n}\n")
    run("gcc", "-g", "-pg", "a.c", "b.c", "main.c")
    run("./a.out")
    page.open(export("html"), "#function=helper+(b.c:1)")
    assert {name: row[2] for name, row in table(page).items() if "helper" in name} == {
        "helper  a.c:1": "1", "helper  b.c:1": "2"}
    assert page.text("#chosen") == "helper (b.c:1)" and page.texts("#callers .name") == ["b"]
    page.open(export("html", "-l"))
    assert all(re.fullmatch(r"\w+  \w+\.c:\d", name) for name in table(page))
    assert len([name for name in table(page) if name.startswith("main")]) > 1


def test_functions_of_one_name_without_lines(page: Browser) -> None:
    write_run({"a.out": ["main", "init", Symbol("init", 0x500000, 32)], "libx.so": ["main"]},
              Thread({"main libx.so:main": 1}))
    page.open(export("html", "-z"))
    assert sorted(re.sub("0x[0-9a-f]+", "ADDRESS", name) for name in table(page)) == [
        "init  ADDRESS", "init  ADDRESS", "main  a.out", "main  libx.so"]


def test_no_samples(page: Browser) -> None:
    page.open(export("html", *made_up("prog", {}, [("main", "f", 7)])))
    assert page.text("#headline") == "no samples, 7 calls" and table(page)["f"][2] == "7"
    assert page.find("#advice").is_displayed() and "Make the run longer" in page.text("#advice")
    write_run({"a.out": ["main", "f"]}, Thread({}, {"main f": 7}))
    page.open(export("html"))
    assert "ARCPROF_HZ" in page.text("#advice")


def test_counts_beyond_32_bits(page: Browser) -> None:
    write_run({"a.out": ["main", "f"]}, Thread({"main f": 2**33}, {"main f": 2**52 + 1}))
    page.open(export("html"))
    assert page.rows("#callers .row") == [["85,899,346 s100%", f"{2**52 + 1:,}", "main"]]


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


def test_a_comparison_marks_the_changes_that_diff_finds(page: Browser) -> None:
    """`lucky` moved by more than two standard errors, as one of so many functions will."""
    steady = {f"f{i}": 100 for i in range(200)}
    calls = [("main", name, 1) for name in ["slower", "lucky", *steady]]
    inputs = [*made_up("old", {"slower": 2000, "lucky": 2000, **steady}, calls),
              *made_up("new", {"slower": 4000, "lucky": 2150, **steady}, calls)]
    report = json.loads(arcprof("diff", "--format=json", *inputs).stdout)
    assert [row["name"] for row in report["functions"] if row["self_significant"]] == ["slower"]
    arcprof("diff", "-o", "changes.html", *inputs)
    page.open(Path("changes.html"), "#function=main")
    assert (table(page)["slower"][0], table(page)["lucky"][0]) == ("+20.0 s", "~ +1.50 s")
    assert page.rows("#callees .row")[:2] == [["+20.0 s", "slower"], ["~ +1.50 s", "lucky"]]
    slower, lucky = colour_of_frame(page, 2, 0.05), colour_of_frame(page, 2, 0.16)
    assert slower[0] > slower[2] + 40 and abs(lucky[0] - lucky[2]) < 20
