"""arcprof diff, on made-up profiles whose changes are known and on two real builds."""

import json
import re
from pathlib import Path
from typing import Any, Sequence

import pytest

from support.commands import Word, arcprof, build_case, run
from support.export_inputs import (HOSTILE_NAMES, Inputs, as_line, as_unicode, documented_fields,
                                   hostile_inputs, made_up, written_fields)
from support.export_readers import flame_graph, from_stacks, json_stacks
from support.synthetic import histogram_record, write_profile

REGRESSION = 3


def leaves(stem: str, rate: int = 100, **functions: tuple[int, int]) -> Inputs:
    """Functions that main calls, each with its samples and its calls."""
    return made_up(stem, {name: samples for name, (samples, _) in functions.items()},
                   [("main", name, calls) for name, (_, calls) in functions.items()], rate)


def compare(*arguments: Word) -> Any:
    return json.loads(arcprof("diff", "--format=json", *arguments).stdout)


def by_name(document: Any) -> dict[str, Any]:
    return {function["name"]: function for function in document["functions"]}


@pytest.fixture
def builds() -> list[Path]:
    """The functions come in another order, so their addresses differ."""
    return [*leaves("old", slower=(100, 5), faster=(300, 8), noisy=(10000, 1), gone=(50, 2),
                    same=(70, 3), busier=(0, 10)),
            *leaves("new", busier=(0, 1010), same=(70, 3), fresh=(30, 4), noisy=(10250, 1),
                    faster=(200, 6), slower=(300, 5))]


def test_text_lists_certain_changes_first_and_marks_the_rest(builds: list[Path]) -> None:
    table = arcprof("diff", *builds).stdout.split("name\n")[1]
    assert [" ".join(line.split()) for line in table.splitlines()] == [
        "105.200 108.500 +3.300 105.200 108.500 +3.300 29 1029 +1000 <all>",
        "1.000 3.000 +2.000 1.000 3.000 +2.000 5 5 0 slower",
        "3.000 2.000 -1.000 3.000 2.000 -1.000 8 6 -2 faster",
        "0.500 0.000 -0.500 0.500 0.000 -0.500 2 0 -2 gone (removed)",
        "0.000 0.300 +0.300 0.000 0.300 +0.300 0 4 +4 fresh (added)",
        "0.000 0.000 0 0.000 0.000 0 10 1010 +1000 busier",
        "100.000 102.500 +2.500~ 100.000 102.500 +2.500~ 1 1 0 noisy",
        "0.000 0.000 0 105.200 108.500 +3.300~ 0 0 0 main"]


def test_json_is_as_documented_and_its_paths_add_up(builds: list[Path]) -> None:
    document = compare(*builds)
    documented = documented_fields("diff.md")
    assert len(documented) == 4 and written_fields(document, list(documented)) == documented
    assert not by_name(document)["noisy"]["self_significant"]
    assert by_name(document)["slower"]["self_significant"]
    for side in "old", "new":
        paths = from_stacks(json_stacks(document, f"{side}_self"))
        for name, function in by_name(document).items():
            assert paths.total[name] == pytest.approx(function[f"{side}_total"])


def test_flamegraph_pl_draws_the_difference(builds: list[Path]) -> None:
    arcprof("diff", "-o", "changes.folded", *builds)
    picture = flame_graph(Path("changes.folded"))
    assert re.search(r"<title>slower \(3,000,000 samples, [\d.]+%; \+1.84%\)", picture)
    assert re.search(r"<title>faster \(2,000,000 samples, [\d.]+%; -0.92%\)", picture)


def test_functions_of_one_name_count_once() -> None:
    deleting, complete = "_ZN1TD0Ev", "_ZN1TD1Ev"
    inputs = made_up("prog", {deleting: 10, complete: 20, "free": 40},
                     [("main", deleting, 1), (deleting, complete, 1), (complete, "free", 1)])
    both = by_name(compare(*inputs, *inputs))["T::~T()"]
    assert (both["new_calls"], both["new_self"], both["new_total"]) == (2, 0.3, 0.7)


def test_rates_may_differ_and_set_the_error() -> None:
    new = leaves("new", 1000, f=(1300, 1), g=(5000, 1))
    coarse = leaves("old", 100, f=(100, 1), g=(500, 1))
    assert not by_name(compare(*coarse, *new))["f"]["self_significant"]
    finer = by_name(compare(*leaves("fine", 1000, f=(1000, 1), g=(5000, 1)), *new))["f"]
    assert finer["self_significant"] and (finer["old_self"], finer["new_self"]) == (1, 1.3)


def runs(stem: str, *samples: dict[str, int], calls: Sequence[int] = ()) -> list[Path]:
    """An executable and one profile for each run. `calls` are those of f, by run."""
    profiles = []
    for number, run_samples in enumerate(samples):
        arcs = [("main", "f", calls[number])] if calls else []
        program, profile = made_up(stem, run_samples, arcs)
        profiles.append(profile.rename(f"{stem}{number}.out"))
    return [program, *profiles]


def blamed(*arguments: Word) -> list[str]:
    result = arcprof("diff", *arguments, status=None)
    culprits = re.findall(r"regression: (\S+):", result.stderr)
    assert result.returncode == (REGRESSION if culprits else 0), result.stderr
    return culprits


def test_several_runs_a_side_show_their_means() -> None:
    old = runs("old", dict(f=100, g=0), dict(f=200, g=30), calls=[10, 21])
    new = runs("new", *[dict(f=300, g=60)] * 3, calls=[7] * 3)
    document = compare(*old, "--vs", *new)
    f = by_name(document)["f"]
    assert (f["old_self"], f["new_self"], f["old_calls"], f["new_calls"]) == (1.5, 3, 16, 7)
    assert [document[side]["runs"] for side in ("old", "new")] == [2, 3]
    assert from_stacks(json_stacks(document, "old_self")).total["g"] == pytest.approx(0.15)
    text = arcprof("diff", *old, "--vs", *new).stdout
    assert "Old: old, the mean of 2 runs" in text
    Path("words").write_text("\n".join(map(str, [*old, "--vs", new[0], "-o-", "--", *new[1:]])))
    assert arcprof("diff", "@words").stdout == text


def test_the_spread_between_runs_sets_the_error() -> None:
    def side(stem: str, *times: int) -> list[Path]:
        return runs(stem, *(dict(f=time, g=4000) for time in times))

    assert blamed("--fail-above=5", *side("a", 990, 1000, 1010, 1005, 995), "--vs",
                  *side("b", *range(1480, 1521, 10))) == ["<all>", "f"]
    assert blamed("--fail-above=5", *side("c", 200, 1800, 1000, 400, 1600), "--vs",
                  *side("d", 700, 2300, 1500, 900, 2100)) == []


@pytest.mark.parametrize("count", [1, 5])
def test_a_slower_machine_blames_no_function(count: int) -> None:
    old = runs("old", *[dict(f=5000, g=3000, h=500)] * count)
    assert blamed("--fail-above=1", *old, "--vs",
                  *runs("slow", *[dict(f=7500, g=4500, h=750)] * count)) == ["<all>"]
    assert blamed("--fail-above=1", *old, "--vs",
                  *runs("worse", *[dict(f=7500, g=4500, h=1500)] * count)) == ["<all>", "h"]
    assert blamed("--fail-above=1", *old, "--vs",
                  *runs("better", *[dict(f=1000, g=3000, h=500)] * count)) == []


@pytest.mark.parametrize("count", [1, 5])
def test_a_change_that_no_machine_explains_is_the_functions_own(count: int) -> None:
    slow = runs("slow", *[dict(f=260, g=38)] * count)
    fast = runs("fast", *[dict(f=10, g=2)] * count)
    first = compare(*slow, "--vs", *fast)["functions"][0]
    assert (first["name"], first["self_significant"]) == ("f", True)
    assert blamed("--fail-above=5", *fast, "--vs", *slow)[:2] == ["<all>", "f"]


def test_a_function_that_was_not_sampled_is_not_removed() -> None:
    document = compare(*made_up("old", dict(f=500, rare=3, gone=60)), *made_up("new", dict(f=500)))
    assert {name: row["status"] for name, row in by_name(document).items()} == {
        "f": "both", "rare": "both", "gone": "removed"}


def test_the_gate_on_calls_ignores_trifles_and_noise_unless_its_limit_is_0() -> None:
    old = leaves("old", busy=(1, 64_000_000), rare=(0, 11))
    one_more = leaves("new", busy=(1, 64_000_000), rare=(0, 12))
    assert blamed("--fail-above=5", *old, *one_more) == []
    assert blamed("--fail-above=0", *old, *one_more) == ["<all>", "rare"]
    assert blamed("--fail-above=5", *old, *leaves("b", busy=(1, 64_000_000), rare=(0, 4000))) == [
        "rare"]
    idle = [dict(f=0)] * 3
    varying = runs("a", *idle, calls=[800, 1000, 1200])
    gate: list[Word] = ["--fail-above=5", "--fail-on=calls", *varying, "--vs"]
    assert blamed(*gate, *runs("b", *idle, calls=[900, 1100, 1300])) == []
    assert blamed(*gate, *runs("c", *idle, calls=[2900, 3100, 3300])) == ["<all>", "f"]


@pytest.mark.parametrize("new, options, culprit", [
    (dict(f=(1000, 100), g=(1000, 1000)), "0", None),
    (dict(f=(1000, 110), g=(1000, 1000)), "10", None),
    (dict(f=(1000, 111), g=(1000, 1000)), "10", "f"),
    (dict(f=(1000, 101), g=(1000, 900)), "0.5% --fail-on=calls", "f"),
    (dict(f=(1000, 111), g=(1000, 1000)), "10 --fail-on=time", None),
    (dict(f=(1000, 100), renamed=(0, 1000)), "0 --fail-on=calls", None),
    (dict(f=(1000, 100), g=(1000, 1000), fresh=(0, 200)), "10", "<all>"),
    (dict(f=(1300, 100), g=(700, 1000)), "10", "f"),
    (dict(f=(1300, 100), g=(700, 1000)), "20", None),
    (dict(f=(1150, 100), g=(1150, 1000)), "10", "<all>"),
    (dict(f=(1300, 100), g=(1000, 1000)), "10 --fail-on=calls", None),
    (dict(f=(1050, 100), g=(1000, 1000)), "1", None),  # within sampling error
    (dict(f=(10, 1), g=(10, 1)), "0", None)])
def test_fail_above(new: Any, options: str, culprit: str) -> None:
    result = arcprof("diff", "--fail-above", *options.split(),
                     *leaves("old", f=(1000, 100), g=(1000, 1000)), *leaves("new", **new),
                     status=REGRESSION if culprit else 0)
    assert "<all>" in result.stdout
    assert re.findall(r"regression: (\S+):", result.stderr) == ([culprit] if culprit else [])


def test_a_gate_without_data_is_refused() -> None:
    timed, counted = made_up("timed", {"f": 5}), made_up("counted", {}, [("main", "f", 1)])
    for gate, inputs in ("calls", timed), ("time", counted):
        refusal = arcprof("diff", "--fail-above=1", f"--fail-on={gate}", *inputs, *inputs, status=1)
        assert inputs[1].name in refusal.stderr and refusal.stdout == ""
        arcprof("diff", "--fail-above=1", *inputs, *inputs)
    arcprof("diff", "--fail-above=1", *timed, *counted, status=1)


@pytest.mark.parametrize("option", ["--fail-above=x", "--fail-above=-1", "--fail-above=nan",
                                    "--fail-above=", "--fail-on=calls", "--format=pprof",
                                    "-op.dot", "--nonsense", "fifth", "--vs"])
def test_bad_usage(option: str, builds: list[Path]) -> None:
    result = arcprof("diff", option, *builds, status=2)
    assert result.stderr and not result.stdout


def test_bad_input_leaves_the_output_alone(builds: list[Path]) -> None:
    Path("kept.json").write_text("kept")
    assert "absent" in arcprof("diff", "-o", "kept.json", *builds[:3], "absent", status=1).stderr
    write_profile("misses.out", histogram_record(0x10000, 0x10040, [1] * 16, unit="misses"))
    assert "misses" in arcprof("diff", "-o", "kept.json", *builds[:3], "misses.out",
                               status=1).stderr
    assert Path("kept.json").read_text() == "kept"


def test_hostile_names_stay_text() -> None:
    inputs = [*hostile_inputs("old"), *hostile_inputs("new", factor=2)]
    assert by_name(compare(*inputs)).keys() == {"main", *map(as_unicode, HOSTILE_NAMES)}
    result = arcprof("diff", "--fail-above=1", *inputs, status=REGRESSION)
    assert all(f"  {as_line(name)}\n" in result.stdout for name in HOSTILE_NAMES)
    assert "\x1b" not in result.stderr


def test_selection_applies_to_both_sides(builds: list[Path]) -> None:
    assert by_name(compare("-f", "slower", *builds)).keys() == {"slower"}


def test_two_real_builds() -> None:
    """The edit moves the functions. One profile has stacks, and the other is plain."""
    run(build_case("rebuilt.c", output="old"), env={"ARCPROF_OUT": "old.out"})
    run(build_case("rebuilt.c", "-DEDITED", output="new", runtime=()))
    document = compare("old", "old.out", "new", "gmon.out")
    assert (document["old"]["estimated"], document["new"]["estimated"]) == (False, True)
    heavy = by_name(document)["heavy"]
    assert (heavy["old_calls"], heavy["new_calls"]) == (3, 3)
    assert heavy["old_self"] == pytest.approx(0.9, abs=0.15)
    assert "old.out" in arcprof("diff", "new", "old.out", "new", "gmon.out", status=1).stderr
