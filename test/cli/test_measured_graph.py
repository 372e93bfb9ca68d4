"""Reports of made-up profiles with stacks, whose answers are known exactly."""

import random
import re
from pathlib import Path
from typing import Optional

import pytest

from support.commands import GPROF2DOT, arcprof, run
from support.report_text import Arc, call_counts, call_graph, flat_rows
from support.synthetic import LOCAL, TEXT_START, Program, Symbol, tile
from support.synthetic_run import Thread, write_run

MODULES = {"a.out": ["main", "cheap", "costly", "work", "worker", "twin"],
           "libx.so.1": ["sort", "twin"]}


def report(*options: str) -> str:
    return arcprof("-b", *options).stdout


def self_seconds(*options: str) -> dict[str, float]:
    return {row.name: row.seconds for row in flat_rows(report(*options)) if row.seconds}


def totals(*options: str) -> dict[str, float]:
    return {name: round(entry.self_seconds + entry.children_seconds, 2)
            for name, entry in call_graph(report(*options)).items()}


def write_two_callers() -> None:
    write_run(MODULES, Thread(
        {"main cheap work": 10, "main costly work": 60, "main costly sort work": 20,
         "main costly sort": 10},
        {"main cheap": 1, "main costly": 1, "cheap work": 1000, "costly work": 1, "sort work": 5}))


def test_callers_are_charged_by_stacks_and_uncounted_calls_show_no_count() -> None:
    write_two_callers()
    graph = call_graph(report())
    assert graph["work"].callers == {"cheap": Arc(0.1, 1000), "costly": Arc(0.6, 1),
                                     "sort": Arc(0.2, 5)}
    assert graph["sort"].callers["costly"].calls is graph["sort"].calls is None
    assert totals() == {"main": 1, "cheap": 0.1, "costly": 0.9, "sort": 0.3, "work": 0.9}
    assert "sort (libx.so.1)" in report()


def write_random_stacks(seed: int) -> Thread:
    """Stacks that recurse in every way. Only calls to the first five functions are counted."""
    rng = random.Random(seed)
    stacks = {" ".join(["main", *(f"f{rng.randrange(8)}" for _ in range(rng.randrange(12)))]):
              rng.randint(1, 50) for _ in range(rng.choice([3, 10, 40]))}
    thread = Thread(stacks, {f"{a} {b}": 3 for stack in stacks
                             for a, b in zip(stack.split(), stack.split()[1:]) if b < "f5"})
    write_run({"a.out": ["main", *(f"f{i}" for i in range(8))]}, thread)
    return thread


@pytest.mark.parametrize("seed", range(12))
def test_each_sample_counts_once_for_all_that_is_on_its_stack(seed: int) -> None:
    thread = write_random_stacks(seed)

    def seconds(run_of_names: str, leaf: str = "") -> float:
        return sum(samples for stack, samples in thread.stacks.items()
                   if f" {run_of_names} " in f" {stack} " and stack.endswith(leaf)) / 100

    for name, entry in call_graph(report()).items():
        assert entry.percent <= 100
        if "as a whole" in name:
            continue
        assert entry.self_seconds == seconds(name, leaf=name)
        assert entry.self_seconds + entry.children_seconds == pytest.approx(seconds(name))
        for callee, arc in entry.callees.items():
            assert arc.calls == thread.calls.get(f"{name} {callee}")
            assert callee == name or arc.seconds == pytest.approx(seconds(f"{name} {callee}"))


def test_gprof2dot_reads_it_without_complaint() -> None:
    thread = write_random_stacks(0)
    drawn = run(GPROF2DOT, "-n0", "-e0", stdin=arcprof().stdout)
    assert drawn.stderr == ""
    assert drawn.stdout.count(" -> ") == len(thread.calls)


def test_marks_and_unknown_code_have_rows_that_no_caller_pays_for() -> None:
    write_run(MODULES, Thread({"main work": 10, "<profiler>": 20, "<unsampled>": 30,
                               "<cut> costly work": 15, "main libx.so.1:?": 25}))
    assert self_seconds() == {"work": 0.25, "<unsampled>": 0.3, "<unknown in libx.so.1>": 0.25}
    assert (totals()["main"], totals()["<cut stack>"]) == (0.35, 0.15)


def write_run_with_stubs(flag: str, stacks: dict[str, int]) -> None:
    """A made-up profile of a real executable. "hook" and "puts" stand for their stubs."""
    Path("real.c").write_text("int puts(const char *);\nvoid work(void) {}\nvoid handler(void) {}\n"
                              'int main(void) { return puts(""); }\n', encoding="ascii")
    run("gcc", "-pg", flag, "-fno-pie", "-no-pie", "-Wl,--build-id=0x01020304",
        "real.c", "-o", "real")
    found = re.findall(r"^(\w+) <(\w+)(?:@plt)?>:", run("objdump", "-d", "real").stdout, re.M)
    symbols = [Symbol("hook" if name in ("mcount", "__fentry__") else name, int(address, 16), 8)
               for address, name in found]
    write_run({"a.out": symbols}, Thread(stacks), build_id=bytes([1, 2, 3, 4]))
    Path("real").replace("a.out")


@pytest.mark.parametrize("flag", ["-mfentry", "-mno-fentry"])
def test_the_stub_that_leads_to_the_hook_is_the_profilers(flag: str) -> None:
    write_run_with_stubs(flag, {"main work": 40, "main work hook": 20, "main hook": 10,
                                "main hook handler": 5, "main puts": 5, "<profiler>": 20})
    assert self_seconds() == {"work": 0.4, "handler": 0.05, "puts@plt": 0.05}
    assert (totals()["main"], totals()["work"], totals("-z")["<profiler>"]) == (0.5, 0.4, 0.5)
    assert "the profiler's share is 50.0%" in arcprof("-b").stderr
    write_run_with_stubs(flag, {"<cut> work": 75, "<cut> hook": 25})
    assert self_seconds("-z") == {"work": 0.75, "<profiler>": 0.25}


def test_functions_of_one_name_stay_apart() -> None:
    write_run(MODULES, Thread({"main a.out:twin": 10, "main libx.so.1:twin": 30}))
    rows = flat_rows(report())
    assert [(row.name, row.seconds) for row in rows] == [("twin", 0.3), ("twin", 0.1)]


def test_the_pieces_of_a_split_function_are_one_frame() -> None:
    pieces = [Symbol(name, TEXT_START + 128 + 64 * i, 64, LOCAL)
              for i, name in enumerate(["f.part.0", "f.cold"])]
    write_run({"a.out": ["main", "f", *pieces]}, Thread({"main f f.part.0": 10, "main f.cold": 30}))
    assert arcprof("--format=folded").stdout.split()[::2] == ["main;f"]
    assert totals("--clones") == {"main": 0.4, "f": 0.4, "f.part.0": 0.1, "f.cold": 0.3}


def test_without_any_caller_in_the_stacks_callers_are_estimated() -> None:
    write_run(MODULES, Thread({"<cut> work": 100, "<profiler>": 20},
                              {"cheap work": 3, "costly work": 1}))
    assert totals() == {"work": 1, "cheap": 0.75, "costly": 0.25}


def test_a_plain_profile_adds_estimates_to_the_measured_times() -> None:
    write_run(MODULES, Thread({"main costly work": 1000}, {"costly work": 1}, rate=1000))
    plain = Program(tile(MODULES["a.out"]))
    plain.sample("work", 100)
    plain.call("cheap", "work", 3)
    plain.write("same", "plain.out")
    for files in (["gmon.out", "plain.out"], ["plain.out", "gmon.out"]):
        assert totals("a.out", *files) == {"work": 2, "cheap": 0.75, "costly": 1.25, "main": 1}
        assert "estimated" in arcprof("a.out", *files).stderr


@pytest.mark.parametrize("option, expected", [
    ("-Ncostly", {"main": 0.1, "cheap": 0.1, "work": 0.1, "costly": 0}),
    ("-nsort", {"sort": 0.3, "work": 0.2, "cheap": 0, "costly": 0}),
    ("-qsort", {"sort": 0.3, "work": 0.9}),
    ("-qcostly", {"costly": 0.9, "sort": 0.3, "work": 0.9}),
    ("-ecostly", {"main": 1, "cheap": 0.1, "sort": 0.3, "work": 0.9}),
    ("-kcostly/work", {"main": 0.4, "cheap": 0.1, "costly": 0.3, "sort": 0.3, "work": 0.9}),
])
def test_filters(option: str, expected: dict[str, float]) -> None:
    write_two_callers()
    assert totals(option) == expected


def test_the_flat_filter_takes_time_out_of_the_graph_too() -> None:
    write_two_callers()
    assert totals("-Pwork", "-q") == {"main": 0.1, "cheap": 0, "costly": 0.1, "sort": 0.1,
                                      "work": 0}


def write_threads() -> None:
    write_run(MODULES, Thread({"main work": 10}, {"main work": 1}),
              Thread({"worker work": 200, "worker sort": 100}, {"worker work": 2}, start="worker",
                     name="pool", rate=1000),
              Thread({"main cheap": 40}, {"main cheap": 4}, process=1))


@pytest.mark.parametrize("options, seconds, calls", [
    ("--thread=worker", {"work": 0.2, "sort": 0.1}, {"work": 2}),
    ("--thread=pool", {"work": 0.2, "sort": 0.1}, {"work": 2}),
    ("--thread=main", {"work": 0.1, "cheap": 0.4}, {"work": 1, "cheap": 4}),
    ("--thread=1 --thread=3", {"work": 0.1, "cheap": 0.4}, {"work": 1, "cheap": 4}),
    ("--thread=main --process=1", {"work": 0.1}, {"work": 1}),
    ("--process=5001", {"cheap": 0.4}, {"cheap": 4}),
    ("--module=libx", {"sort": 0.1}, {}),
    ("--module=a.out --thread=2", {"work": 0.2}, {"work": 2}),
])
def test_selection(options: str, seconds: dict[str, float], calls: dict[str, int]) -> None:
    write_threads()
    assert self_seconds(*options.split()) == seconds
    assert call_counts(report(*options.split())) == calls


@pytest.mark.parametrize("noun", ["thread", "process", "module"])
def test_selecting_what_is_not_there_is_an_error(noun: str) -> None:
    write_threads()
    assert f"no {noun} 'nosuch'; --by={noun}" in arcprof(f"--{noun}=nosuch", status=1).stderr


@pytest.mark.parametrize("noun, expected", [
    ("thread", [("thread 3: main in process 2", 0.4, 4),
                ('thread 2: worker "pool" in process 1', 0.3, 2),
                ("thread 1: main in process 1", 0.1, 1)]),
    ("process", [("process 2: a.out (pid 5001)", 0.4, 4), ("process 1: a.out (pid 5000)", 0.4, 3)]),
    ("module", [("a.out", 0.7, None), ("libx.so.1", 0.1, None)]),
])
def test_grouping(noun: str, expected: list[tuple[str, float, Optional[int]]]) -> None:
    write_threads()
    rows = flat_rows(report(f"--by={noun}"))
    assert [(row.name, row.seconds, row.calls) for row in rows] == expected


def test_a_very_deep_stack() -> None:
    write_run(MODULES, Thread({"main" + " cheap costly" * 100_000 + " work": 100}))
    assert totals() == {"main": 1, "cheap": 1, "costly": 1, "work": 1}
