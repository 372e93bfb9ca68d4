"""Every export, as a program that is not ours reads it, against the text report."""

import json
import os
import pty
import re
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from support.boards import BOARDS, Project, Scenario, WayOut
from support.commands import ARCHIVE, ARCPROF, CASES, GPROF2DOT, Word, arcprof, run
from support.export_inputs import (HOSTILE_NAMES, Inputs, as_line, as_unicode, documented_fields,
                                   export, hostile_inputs, made_up, pipeline_line,
                                   profile_pipeline, written_fields)
from support.export_readers import (ESTIMATED_FRAME, READERS, Figures, folded_stacks, from_stacks,
                                    json_stacks, laid_out, pprof, pprof_top, quietly, read_dot,
                                    read_json)
from support.report_text import OWN_LINE, call_graph
from support.synthetic import random_program

ROUNDING = 0.0051  # the text report has two decimals


@pytest.fixture(scope="module")
def stacks(tmp_path_factory: pytest.TempPathFactory) -> Inputs:
    return profile_pipeline(tmp_path_factory.mktemp("stacks"))


@pytest.fixture(scope="module")
def plain(tmp_path_factory: pytest.TempPathFactory) -> Inputs:
    return profile_pipeline(tmp_path_factory.mktemp("plain"), runtime=())


@pytest.fixture(scope="module")
def firmware(tmp_path_factory: pytest.TempPathFactory) -> Inputs:
    """A debugger's dump of the RAM of an emulated Cortex-M3."""
    directory = tmp_path_factory.mktemp("firmware")
    built = Project(BOARDS["cortex-m3"], directory / "build").build("scenarios")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(directory)
        return built.elf, built.run(WayOut.DEBUGGER, 4096, Scenario.SMALL).profile.resolve()


def assert_as_in_text(figures: Figures, *arguments: Word) -> None:
    report = arcprof("-b", *arguments).stdout
    entries = call_graph(report)
    assert sum(entry.self_seconds for entry in entries.values()) > 0
    listings = Counter(own[6] for own in map(OWN_LINE.fullmatch, report.split("\n")) if own)
    for name, entry in entries.items():
        # libc and the vDSO both have a clock_gettime, which only some readers keep apart.
        if name.startswith("<cycle") or listings[name] > 1:
            continue
        if figures.is_pruned and name not in figures.own:
            assert len(figures.own) >= 24
            continue
        assert figures.own[name] == pytest.approx(entry.self_seconds, abs=ROUNDING), name
        if figures.total:
            assert figures.total[name] == pytest.approx(
                entry.self_seconds + entry.children_seconds, abs=2 * ROUNDING), name
        if figures.calls and (entry.calls or not figures.counts_sampled_calls):
            assert figures.calls[name] == (entry.calls or 0) + entry.recursive_calls, name
    assert {name for name, time in figures.own.items() if time} <= {*entries, "<frames left out>"}


@pytest.mark.parametrize("kind", READERS)
@pytest.mark.parametrize("source", ["stacks", "plain", "firmware"])
def test_figures_equal_the_text_reports(kind: str, source: str,
                                        request: pytest.FixtureRequest) -> None:
    inputs = request.getfixturevalue(source)
    assert_as_in_text(READERS[kind](export(kind, *inputs)), *inputs)


@pytest.mark.parametrize("kind", READERS)
def test_selection_applies(kind: str, stacks: Inputs) -> None:
    figures = READERS[kind](export(kind, "--thread=worker", *stacks))
    assert_as_in_text(figures, "--thread=worker", *stacks)
    assert figures.own["compute"] > 0 and figures.own["decode"] == 0


@pytest.mark.parametrize("source", ["stacks", "plain"])
@pytest.mark.parametrize("option", ["-fping", "-ecompute", "-Fping", "-Ncompute", "-kmain/compute",
                                    "--inlines", "--by=module"])
def test_paths_follow_every_filter(source: str, option: str,
                                   request: pytest.FixtureRequest) -> None:
    inputs = request.getfixturevalue(source)
    path = export("json", option, *inputs)
    assert_as_in_text(read_json(path), option, *inputs)
    assert_as_in_text(from_stacks(json_stacks(json.loads(path.read_text()))), option, *inputs)


@pytest.mark.parametrize("kind", READERS)
def test_hostile_names_stay_text(kind: str) -> None:
    figures = READERS[kind](export(kind, *hostile_inputs()))
    for n, name in enumerate(HOSTILE_NAMES, 1):
        seen = {"folded": as_line(name, "; " if name == "worker 2" else ";"),
                "callgrind": as_line(name), "dot": as_line(name),
                # pprof's table is one more format of lines.
                "pprof": re.split("[\r\n]", as_unicode(name))[0]}.get(kind, as_unicode(name))
        assert figures.own[seen] == pytest.approx(n / 10), name
    assert sum(figures.own.values()) == pytest.approx(sum(range(len(HOSTILE_NAMES) + 1)) / 10)


@pytest.mark.parametrize("kind", READERS)
def test_hostile_file_names_stay_text(kind: str) -> None:
    name = 'a "b";\n<\udcff\\'
    Path("p.c").write_text('#line 1 "a \\"b\\";\\n<\\377\\\\.c"\n'
                           "int main(void) { SPIN_MS(100); }\n")
    run("gcc", "-g", "-pg", "-include", CASES / "spin.h", "p.c", *ARCHIVE, "-o", name)
    run(f"./{name}", env={"ARCPROF_HZ": "2000"})
    assert READERS[kind](export(kind, name, "gmon.out")).own["main"] > 0


@pytest.mark.parametrize("kind", ["json", "pprof", "speedscope", "dot"])
def test_a_profile_without_samples_is_valid(kind: str) -> None:
    path = export(kind, *made_up("prog", {}, [("main", "f", 7)]))
    if kind == "dot":
        assert laid_out(path)["edges"][0]["label"] == " 7 calls"
    else:
        figures = READERS[kind](path)
        assert sum(figures.own.values()) == 0
        assert kind == "speedscope" or figures.calls["f"] == 7


@pytest.mark.parametrize("options", ["-l", "-z -c", "--inlines --clones", "--by=thread", "-pscan",
                                     "--module=libc.so.6", "-fdescend"])
def test_every_format_is_whole_under_any_option(options: str, stacks: Inputs) -> None:
    expected = sum(read_json(export("json", *options.split(), *stacks)).own.values())
    for kind in "speedscope", "folded", "callgrind", "pprof":
        path = export(kind, *options.split(), *stacks)
        if expected:
            assert sum(READERS[kind](path).own.values()) == pytest.approx(expected, abs=1e-4), kind
    laid_out(export("dot", *options.split(), *stacks))
    assert export("html", *options.split(), *stacks).read_text().endswith("</html>\n")
    assert "<all>" in arcprof("diff", *options.replace("-z", "").replace("-p", "-f").split(),
                              *stacks, *stacks).stdout


def test_only_estimated_paths_are_labelled(stacks: Inputs, plain: Inputs) -> None:
    for inputs, estimated in (stacks, False), (plain, True):
        for kind in "callgrind", "speedscope", "folded", "dot":
            assert ("estimated" in export(kind, *inputs).read_text()) == estimated, kind
        assert ("estimated" in pprof(export("pprof", *inputs), "-comments")) == estimated
        assert json.loads(export("json", *inputs).read_text())["estimated"] == estimated


def test_estimated_paths_share_time_by_calls() -> None:
    inputs = made_up("prog", {"leaf": 80, "even": 10, "odd": 30}, [
        ("main", "a", 1), ("main", "b", 1), ("a", "shared", 3), ("b", "shared", 1),
        ("shared", "leaf", 1), ("shared", "shared", 50),
        ("main", "even", 1), ("even", "odd", 5), ("odd", "even", 5), ("odd", "leaf", 1)])
    cycle = "main;<cycle 1 as a whole>"
    assert {";".join(stack): time for stack, time in folded_stacks(export("folded", *inputs))} == {
        f"{ESTIMATED_FRAME};{stack}": time for stack, time in {
            "main;a;shared;leaf": 0.3, "main;b;shared;leaf": 0.1, f"{cycle};even": 0.1,
            f"{cycle};odd": 0.3, f"{cycle};odd;leaf": 0.4}.items()}


def test_estimated_paths_are_bounded() -> None:
    """A ladder of 300 rungs has 2^300 paths, each 300 deep."""
    rungs = [(f"l{i}", f"r{i}") for i in range(300)]
    inputs = made_up("prog", {name: 1 for rung in rungs for name in rung}, [
        (caller, callee, 1) for above, below in zip(rungs, rungs[1:])
        for caller in above for callee in below])
    found = json_stacks(json.loads(export("json", *inputs).read_text()))
    assert len(found) < 250_000 and max(len(stack) for stack, _ in found) == 66
    assert dict(from_stacks(found).own) == pytest.approx(
        {name: 0.01 for rung in rungs for name in rung}, abs=1e-5)
    assert all(stack[-2] == "<frames left out>" for stack, _ in found if stack[-1] == "l299")


@pytest.mark.parametrize("seed", range(12))
def test_random_graphs_keep_their_self_and_total_times(seed: int) -> None:
    random_program(40, 25 + 6 * seed, seed).write()
    path = export("json")
    table, paths = read_json(path), from_stacks(json_stacks(json.loads(path.read_text())))
    for name in table.own:
        assert paths.own[name] == pytest.approx(table.own[name], abs=1e-6)
        if not name.startswith("<cycle"):
            assert paths.total[name] == pytest.approx(table.total[name], abs=0.02)


def test_pprof_has_lines_inline_frames_and_threads(stacks: Inputs) -> None:
    path = export("pprof", *stacks)
    flat = {name: time for name, time, _ in pprof_top(path, "-lines", "-unit=ms")}
    hot = [name for name, time in flat.items() if name.startswith("checksum ") and time > 30]
    assert len(hot) == 1 and hot[0].endswith(f":{pipeline_line('line of checksum')} (inline)")
    of_worker = pprof_top(path, "-tagfocus=thread=worker", "-unit=ms")
    assert {name: total for name, _, total in of_worker}["compute"] == pytest.approx(100, abs=30)


def test_callgrind_charges_each_call_site_its_own_time(stacks: Inputs) -> None:
    source = quietly("callgrind_annotate", "--show-percs=no", "--context=99",
                     export("callgrind", *stacks))
    costs = {comment: int(cost.replace(",", "")) for comment, cost in re.findall(
        r"/\* (\w+ \w+ call) \*/\n *([\d,]+) +=> .*:compute \(1x\)", source)}
    assert costs["the costly call"] == pytest.approx(120_000, rel=0.25)
    assert costs["a free call"] < 20_000


def test_gprof2dot_reads_the_arcs_of_callgrind(plain: Inputs) -> None:
    drawing = run(GPROF2DOT, "-f", "callgrind", "-n0", "-e0", export("callgrind", *plain)).stdout
    assert re.search(r'ping -> pong \[.*label="(.*\\n)?3×"', drawing)


def test_dot_is_pruned_and_connected() -> None:
    calls = [("main", "hub", 1), ("hub", "main", 1)] + [("hub", f"f{i}", 1) for i in range(500)]
    calls += [("f499", "thin", 1), ("thin", "f499", 1), ("thin", "heavy_end", 1),
              ("heavy_end", "thin", 1)]
    path = export("dot", *made_up("prog", {"heavy_end": 9000, **{f"f{i}": i for i in range(500)}},
                                  calls))
    drawn = read_dot(path).own
    assert len(drawn) <= 48 and {"hub", "f499", "heavy_end"} <= drawn.keys()
    assert not {"f1", "thin"} & drawn.keys()
    assert [edge.get("style") for edge in laid_out(path)["edges"]].count("dashed") == 1


def test_dot_keeps_the_work_at_the_end_of_a_long_chain() -> None:
    calls = [(f"w{i}", f"w{i + 1}", 1) for i in range(100)]
    path = export("dot", *made_up("prog", {"a": 5, "b": 5},
                                  [*calls, ("w100", "a", 1), ("w100", "b", 1)]))
    assert {"w0", "a", "b"} <= read_dot(path).own.keys()
    assert len(laid_out(path)["edges"]) == 47


def test_a_wide_bin_is_shared_among_lines_as_in_the_text(firmware: Inputs) -> None:
    document = json.loads(export("json", *firmware).read_text())
    exported: dict[int, float] = defaultdict(float)
    for node in document["paths"]:
        exported[node["line"]] += node["self"]
    listed: dict[int, float] = defaultdict(float)
    for row in arcprof("-A", "--line-times", *firmware).stdout.split("\n"):
        if match := re.match(r" *([\d.]+) +\d+\.\d{3}.{24} *(\d+)", row):
            listed[int(match[2])] += float(match[1])
    assert len(listed) > 1
    for line, percent in listed.items():
        assert 100 * exported[line] / document["total"] == pytest.approx(percent, abs=0.02)


def test_the_json_schema_is_as_documented(stacks: Inputs) -> None:
    documented = documented_fields("exports.md")
    assert len(documented) == 7
    assert written_fields(json.loads(export("json", *stacks).read_text()),
                          list(documented)) == documented


@pytest.mark.parametrize("name, kind", [
    ("p.html", "html"), ("P.HTM", "html"), ("p.json", "json"), ("p.pb.gz", "pprof"),
    ("p.speedscope.json", "speedscope"), ("callgrind.out.12", "callgrind"), ("p.folded", "folded"),
    ("p.gv", "dot"), ("p.dot", "dot"), ("p.txt", "text"), ("html", "text")])
def test_the_format_follows_the_name(name: str, kind: str) -> None:
    inputs = made_up("prog", {"f": 5}, [("main", "f", 1)])
    arcprof("-o", name, *inputs)
    assert Path(name).read_bytes() == export(kind, *inputs).read_bytes()


def test_binary_output_never_goes_to_a_terminal() -> None:
    ours, theirs = pty.openpty()
    command: list[Word] = [ARCPROF, "--format=pprof", *made_up("prog", {"f": 5})]
    extras: list[list[Word]] = [[], ["-o", "-"], ["-o", os.ttyname(theirs)]]
    for extra in extras:
        result = subprocess.run([*command, *extra], stdout=theirs, stderr=subprocess.PIPE)
        assert result.returncode == 2 and b"terminal" in result.stderr, extra
    os.write(theirs, b"end")
    assert os.read(ours, 100) == b"end"
    os.close(ours)
    os.close(theirs)
