"""Every output gives the same figures, on any mix of inputs and filters.
ARCPROF_SEEDS_TO_AGREE sets how many mixes are tried."""

import json
import os
import random
import re
from collections import Counter
from pathlib import Path
from typing import Mapping, Sequence

import pytest

from support.commands import arcprof, build_case, run
from support.export_inputs import export, made_up
from support.export_readers import (Figures, folded_stacks, from_stacks, json_stacks, pprof,
                                    read_callgrind, read_html, read_json, read_pprof)
from support.report_text import call_counts, call_graph, flat_profile
from support.synthetic import Program, histogram_record, tile, write_executable, write_profile
from support.synthetic_run import Thread, write_run

NAMES = ["main", *(f"f{i}" for i in range(7))]
LIBRARY = ["g0", "g1"]
GAP = "<frames left out>"
TEXT_ROUNDING = 0.0101  # of a sum of two columns
EXPORT_ROUNDING = 1e-4  # whole microseconds, over many paths
# An estimated path under 1/20,000 of the time joins a heavier one, and a total may gain a few.
LIGHT_PATHS = 4 / 20_000


def random_thread(rng: random.Random, number: int) -> Thread:
    """The stacks recurse in every way, and only some of their calls are counted."""
    stacks = {" ".join(["main", *rng.choices(NAMES[1:] + LIBRARY, k=rng.randrange(6))]):
              rng.randint(1, 90) for _ in range(8)}
    stacks[" ".join(NAMES + LIBRARY)] = 5
    calls = {f"{a} {b}": rng.randint(1, 9) for stack in stacks
             for a, b in zip(stack.split(), stack.split()[1:]) if b in NAMES[:6]}
    for mark in rng.sample(["<profiler>", "<unsampled>", "<cut> f1"], 2):
        stacks[mark] = rng.randint(1, 90)
    return Thread(stacks, calls, name=f"t{number}", process=number % 2,
                  rate=rng.choice([100, 250, 1000]))


def write_plain(rng: random.Random) -> None:
    program = Program(tile(NAMES), rate=rng.choice([100, 1000]))
    for name in NAMES:
        program.sample(name, rng.randint(1, 200))
    for _ in range(rng.randrange(4, 14)):
        program.call(rng.choice(NAMES), rng.choice(NAMES[1:]), rng.randint(1, 9))
    program.write("same", "plain.out")


def random_inputs(rng: random.Random, kind: int) -> list[str]:
    """A recorded run, a plain profile or both, with the executable or packed."""
    write_run({"a.out": NAMES, "libx.so": LIBRARY}, *(random_thread(rng, i) for i in range(3)))
    write_plain(rng)
    profiles = [["gmon.out"], ["plain.out"], rng.sample(["gmon.out", "plain.out"], 2)][kind]
    if rng.random() < 0.7:
        return ["a.out", *profiles]
    arcprof("pack", "-o", "packed", "a.out", *profiles)
    Path("a.out").unlink()
    Path("libx.so").unlink()
    return ["packed"]


def random_options(rng: random.Random, has_threads: bool) -> list[str]:
    def name() -> str:
        return rng.choice(NAMES)

    options = [f"-n{name()}", f"-N{name()}", f"-f{name()}", f"-e{name()}", f"-k{name()}/{name()}",
               f"-P{name()}", "--module=a.out", "--by=module"]
    if has_threads:
        options += ["--thread=t1", "--process=1", "--by=thread", "--by=process"]
    chosen = rng.sample(options, rng.randrange(4))
    return [word for word in chosen if word != "--process=1" or "--thread=t1" not in chosen]


def assert_close(seen: Mapping[str, float], expected: Mapping[str, float], error: float) -> None:
    """A cycle and the gap are frames of paths alone, and `folded` escapes a name's last space."""
    figures = {name.replace("\\x20", " "): value for name, value in seen.items()
               if not name.startswith(("<cycle", "<estimated", GAP))}
    for name in {*figures, *expected}:
        assert figures.get(name, 0) == pytest.approx(expected.get(name, 0), abs=error), name


def text_figures(arguments: Sequence[str]) -> Figures:
    figures = Figures()
    for name, entry in call_graph(arcprof("-bq", *arguments).stdout).items():
        figures.own[name] = entry.self_seconds
        figures.total[name] = entry.self_seconds + entry.children_seconds
        figures.calls[name] = (entry.calls or 0) + entry.recursive_calls
    return figures


def diff_figures(options: Sequence[str], inputs: Sequence[str]) -> Figures:
    arcprof("pack", "-o", "side", *inputs)
    figures = Figures()
    for row in json.loads(arcprof("diff", "--format=json", *options, "side",
                                  "side").stdout)["functions"]:
        figures.own[row["name"]] = row["new_self"]
        figures.total[row["name"]] = row["new_total"]
        figures.calls[row["name"]] = row["new_calls"]
    return figures


def speedscope_figures(path: Path) -> Figures:
    document = json.loads(path.read_text(encoding="utf-8"))
    names = [frame["name"] for frame in document["shared"]["frames"]]
    return from_stacks(
        ([names[frame] for frame in stack], weight) for profile in document["profiles"]
        for stack, weight in zip(profile["samples"], profile["weights"]))


@pytest.mark.parametrize("seed", range(int(os.environ.get("ARCPROF_SEEDS_TO_AGREE", 36))))
def test_all_outputs_agree(seed: int) -> None:
    rng = random.Random(seed)
    inputs = random_inputs(rng, seed % 3)
    options = random_options(rng, has_threads=seed % 3 != 1)
    arguments = [*options, *inputs]
    path = export("json", *arguments)
    expected = read_json(path)

    of_functions = [(text_figures(arguments), TEXT_ROUNDING),
                    (read_html(export("html", *arguments)), 0)]
    if not any(option.startswith("-P") for option in options):  # diff has no flat profile.
        of_functions.append((diff_figures(options, inputs), 1e-8))
    for figures, error in of_functions:
        assert_close(figures.own, expected.own, error)
        assert_close(figures.total, expected.total, error)
        assert_close(figures.calls, expected.calls, 0)
    of_paths = [from_stacks(json_stacks(json.loads(path.read_text()))),
                from_stacks(folded_stacks(export("folded", *arguments))),
                speedscope_figures(export("speedscope", *arguments))]
    if seed < 3:  # Its reader is slow to start.
        of_paths.append(read_pprof(export("pprof", *arguments)))
    joined = LIGHT_PATHS * sum(expected.own.values()) if seed % 3 else 0
    for figures in of_paths:
        assert_close(figures.own, expected.own, EXPORT_ROUNDING)
        assert_close(figures.total, expected.total, EXPORT_ROUNDING + joined)
    if any(expected.own.values()):
        assert_close(read_callgrind(export("callgrind", *arguments)).own, expected.own,
                     EXPORT_ROUNDING)


@pytest.mark.parametrize("seed", range(9))
def test_prof_agrees_with_the_flat_profile(seed: int) -> None:
    arcprof("pack", "-o", "sum", *random_inputs(random.Random(seed), seed % 3))
    shares: Counter[str] = Counter()
    calls: Counter[str] = Counter()
    for name, row in flat_profile(arcprof("-bp", "sum").stdout).items():
        shares["libx.so" if name in LIBRARY else name] += round(100 * row.percent)
    for name, count in text_figures(["sum"]).calls.items():
        calls[name] = count
    rows = re.findall(r"(?m)^(\S+) +([\d.]+)%(?: +(\d+))?", arcprof("prof", "sum").stdout)
    assert_close({name: 100 * float(share) for name, share, _ in rows}, shares, 2)
    assert_close({name: int(count or 0) for name, _, count in rows},
                 {name: count for name, count in calls.items() if "cycle" not in name}, 0)


def test_a_split_function_has_one_count() -> None:
    run(build_case("split_function.c"))
    assert "f.part.0" in run("nm", "prog").stdout
    assert call_counts(arcprof("-b", "prog").stdout)["f"] == 1000
    assert re.search(r"(?m)^f +(\S+% +)?1000 ", arcprof("prof", "prog").stdout)


def test_the_paths_of_a_sum_include_the_estimated_part() -> None:
    write_run({"a.out": NAMES}, Thread({"main f0": 48}, {"main f0": 1}))
    made_up("plain", {"main": 0, "f0": 52}, [("main", "f0", 1)])
    inputs = ["a.out", "gmon.out", "plain.out"]
    assert call_graph(arcprof(*inputs).stdout)["main"].percent == 100
    assert folded_stacks(export("folded", *inputs)) == [(["main", "f0"], 1)]


@pytest.mark.parametrize("rate, unit", [(1, "cache misses"), (100, "1/100 cache misses")])
def test_a_histogram_of_another_metric_keeps_its_name(rate: int, unit: str) -> None:
    write_executable("a.out", tile(["main"]))
    write_profile("gmon.out",
                  histogram_record(0x10000, 0x10040, [700] + [0] * 15, rate=rate,
                                   unit="cache misses"))
    raw = pprof(export("pprof"), "-raw")
    assert f"calls/count cache misses/{'count' if rate == 1 else unit}\n" in raw
    assert re.search(r"\n +0 +700: ", raw) and "cpu" not in raw
    callgrind = export("callgrind").read_text()
    assert f"event: Count : {unit}\n" in callgrind and callgrind.endswith("totals: 700\n")
    document = json.loads(export("json").read_text())
    assert (document["metric"], document["total"]) == ("cache misses", 700 / rate)
