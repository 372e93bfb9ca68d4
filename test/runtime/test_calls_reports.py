"""What the reports, the exports and GNU gprof make of the counts of `record --calls`."""

import json
import re
import shutil
from pathlib import Path

import pytest

from support.browser import chromium
from support.commands import GPROF2DOT, Word, arcprof, run
from support.counted_calls import SHAPES, build, read_calls, record
from support.export_inputs import export
from support.export_readers import read_callgrind, read_html, read_json, read_pprof
from support.report_text import MARK, call_counts, call_graph, callers

OWN_COUNTS = {name: sum(calls.values()) for name, calls in SHAPES.items() if name not in calls}


@pytest.fixture(scope="module", name="recording")
def recording_fixture(tmp_path_factory: pytest.TempPathFactory) -> Path:
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("shapes"))
        record(build("shapes.c"))
        return Path.cwd()


@pytest.fixture(autouse=True)
def copy_recording(recording: Path, in_empty_directory: None) -> None:
    for name in ("prog", "gmon.out"):
        shutil.copy(recording / name, name)


def marked_names(text: str) -> set[str]:
    return set(re.findall(rf"(\S+){MARK}", text))


def imported_names() -> set[str]:
    return {name.removeprefix("libc:") for name in read_calls().marked if name.startswith("libc:")}


@pytest.mark.parametrize("compiler", ["gcc -O2", "gcc -O2 -g0", "gcc -Os", "clang -O2"])
def test_the_call_graph_has_the_true_callers(compiler: str) -> None:
    record(build("shapes.c", *compiler.split()[1:], compiler=compiler))
    for inputs in (["gmon.out"], ["prog", "gmon.out"]):
        graph = call_graph(arcprof("-b", *inputs).stdout)
        assert {name: {caller: count for caller, count in callers(graph[name]).items() if count}
                for name in SHAPES} == SHAPES


def test_a_function_that_gcc_splits_is_called_once() -> None:
    record(build("split.c"))
    assert "guarded.part" in run("nm", "prog").stdout
    graph = call_graph(arcprof("-b", "gmon.out").stdout)
    assert (callers(graph["guarded"]), graph["guarded"].recursive_calls) == ({"main": 10}, 0)


def test_gnu_gprof_has_the_true_callers() -> None:
    """At -Os a tail call ends where the next function starts."""
    record(build("shapes.c", compiler="gcc -Os"))
    graph = call_graph(run("gprof", "-b", "prog").stdout)
    assert {name: callers(graph[name]) for name in SHAPES} == SHAPES


@pytest.mark.parametrize("options", [["-p"], ["-q"], ["-T"], ["-l"], ["--thread=1"]])
def test_text_marks_the_functions_of_the_c_library_alone(options: list[str]) -> None:
    result = arcprof("-b", *options, "gmon.out")
    names = marked_names(result.stdout)
    assert len(names) == len(imported_names()) > 5
    assert "-l" in options or {"malloc", "free", "qsort"} <= names
    assert f"{len(names)} counts are marked <incomplete>" in result.stderr
    assert "record with --calls=libc\n" in result.stderr


def test_the_summary_counts_the_marks_that_are_shown() -> None:
    assert "1 count is marked" in arcprof("-pmalloc", "-qmalloc", "gmon.out").stderr
    assert "incomplete" not in arcprof("--module=prog", "gmon.out").stderr


def test_marks_stand_where_a_line_counts_calls_of_the_function() -> None:
    report = arcprof("-bq", "gmon.out").stdout
    assert re.search(rf"^\[\d+\] .* 20 +malloc{MARK} \[", report, re.MULTILINE)
    assert len(re.findall(rf" 10/20 +malloc{MARK} \[", report)) == 2
    assert callers(call_graph(report)["malloc"]) == {"imports": 10, "allocate": 10}
    drawing = run(GPROF2DOT, "-n0", "-e0", stdin=arcprof("gmon.out").stdout)
    assert drawing.stderr == "" and re.search(r'"malloc <incomplete>\\n.*\\n20×"', drawing.stdout)


def test_groups_and_prof() -> None:
    for command in (["--by=module", "-bp"], ["prof"]):
        assert [line.count("libc.so.6") for line in arcprof(*command, "gmon.out").stdout.split("\n")
                if MARK in line] == [1]
    listing = arcprof("prof", "-c", "gmon.out")
    assert listing.stdout.count(MARK) == len(imported_names()) and MARK in listing.stderr


def test_a_mark_with_no_calls_adds_no_row() -> None:
    """`unchangeable` cannot be given an entry stub, so its calls through a pointer are lost."""
    record(build("unchangeable.c"), "idle")
    assert "unchangeable" in read_calls().marked
    for kind in ("text", "json"):
        assert "unchangeable\"" not in (text := export(kind, "gmon.out").read_text("utf-8"))
        assert "unchangeable " not in text
    assert "unchangeable" in marked_names(arcprof("-bzp", "prog", "gmon.out").stdout)
    record("./prog", "busy")
    Path("prog").unlink()
    assert "unchangeable" in marked_names(arcprof("-bp", "gmon.out").stdout)


def test_exports() -> None:
    for kind, read in [("json", read_json), ("html", read_html), ("pprof", read_pprof),
                       ("callgrind", read_callgrind)]:
        calls = read(export(kind, "gmon.out")).calls
        assert (calls["leaf"], calls["other_leaf"]) == (
            OWN_COUNTS["leaf"], OWN_COUNTS["other_leaf"]), kind
    functions = json.loads(export("json", "gmon.out").read_text("utf-8"))["functions"]
    assert {row["name"] for row in functions if row.get("incomplete")} == marked_names(
        arcprof("-bp", "gmon.out").stdout)
    assert f"20 calls{MARK}" in export("dot", "gmon.out").read_text("utf-8")


def test_the_page() -> None:
    with chromium() as page:
        page.open(export("html", "gmon.out"))
        for name, count in [("malloc", "≥ 20"), ("other_leaf", str(OWN_COUNTS["other_leaf"]))]:
            page.find("#search").clear()
            page.find("#search").send_keys(name)
            assert [row[2] for row in page.rows("#table-rows .row")] == [count]
        assert page.errors() == []


@pytest.mark.parametrize("command, factor", [
    (["pack", "prog", "gmon.out"], 1), (["merge", "gmon.out", "gmon.out"], 2),
    (["rewrite", "-s3", "gmon.out"], 3)], ids=["pack", "merge", "rewrite"])
def test_counts_and_marks_are_carried(command: list[Word], factor: int) -> None:
    arcprof(*command, "-o", "new.out")
    old, new = read_calls(), read_calls("new.out")
    assert new.marked == old.marked
    assert new.counts == {pair: factor * count for pair, count in old.counts.items()}


def test_standard_records_alone_still_fit_the_program() -> None:
    arcprof("rewrite", "--plain", "-o", "plain.out", "gmon.out")
    counts = call_counts(arcprof("-b", "prog", "plain.out").stdout)
    assert {name: counts[name] for name in OWN_COUNTS} == OWN_COUNTS


def test_the_gate_says_when_it_judges_a_marked_count() -> None:
    gate = ["diff", "--fail-on=calls", "--fail-above=0"]
    assert "--fail-above judges the calls that" in arcprof(*gate, "gmon.out", "gmon.out").stderr
    arcprof("rewrite", "-s2", "-o", "twice.out", "gmon.out")
    result = arcprof(*gate, "gmon.out", "twice.out", status=3)
    assert "malloc: 40 calls, up from 20, by counts that may be incomplete\n" in result.stderr
    assert f"leaf: {2 * OWN_COUNTS['leaf']} calls, up from {OWN_COUNTS['leaf']}\n" in result.stderr
    assert marked_names(result.stdout) == {"<all>"} | marked_names(arcprof("gmon.out").stdout)
    document = json.loads(arcprof("diff", "--format=json", "gmon.out", "twice.out").stdout)
    marks = {row["name"]: row.get("incomplete") for row in document["functions"]}
    assert (marks["malloc"], marks["leaf"]) == (True, None)


@pytest.mark.parametrize("rate", ["1", "10000"])
def test_a_profile_without_counts_suggests_the_option(rate: str) -> None:
    """At the low rate the run gets no sample, so only its binary shows how it was linked."""
    arcprof("record", "-F", rate, "./prog")
    assert "'arcprof record --calls'" in arcprof("gmon.out").stderr
