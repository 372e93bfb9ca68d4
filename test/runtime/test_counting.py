"""No call is lost or invented, and memory follows what was seen."""

import re
from pathlib import Path

import pytest

from bench.timing import measure
from support.commands import CASES, arcprof, build_case, run
from support.scenarios import PROGRAMS, build_program, calls_of, counts, files, records


@pytest.fixture(scope="module", name="program")
def program_fixture(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return build_program(tmp_path_factory, "counting", "-O1")


@pytest.fixture(name="plugins")
def plugins_fixture() -> None:
    for name in ("alpha", "beta"):
        build_case(PROGRAMS / "plugin.c", "-fPIC", "-shared", f"-DWORKER={name}_worker",
                   output=f"{name}.so", runtime=())


def test_instrumented_signal_handlers(program: Path) -> None:
    alarms = int(run(program, "signal_handlers").stdout)
    found = counts(program)
    assert alarms > 10
    assert found["on_alarm"] == alarms
    assert (found["leaf"], found["other_leaf"]) == (1000 * (3000 + alarms), 100 * alarms)


@pytest.mark.parametrize("scenario", ["keeps_errno", "keeps_r10"])
def test_a_new_arc_disturbs_nothing(program: Path, scenario: str) -> None:
    run(program, scenario)


def test_calls_after_a_threads_last_destructor(program: Path) -> None:
    run(program, "thread_destructors")
    assert calls_of("leaf", program) == 400
    assert [thread["threads"] for thread in records("thread")] == ["1"] * 101


def test_exit_while_threads_run(program: Path) -> None:
    for _ in range(10):
        run(program, "exit_beside_threads")
        assert calls_of("other_leaf", program) == 1


def test_a_child_without_fork_handlers(program: Path) -> None:
    run(program, "raw_fork")
    assert calls_of("leaf", program) == 15_000_000


@pytest.mark.usefixtures("plugins")
@pytest.mark.parametrize("scenario", ["plugins_in_turn", "plugins_in_children"])
def test_plugins_at_one_address_stay_apart(program: Path, scenario: str) -> None:
    run(program, scenario, "200")
    assert (calls_of("alpha_worker", program), calls_of("beta_worker", program)) == (100, 200)


@pytest.mark.usefixtures("plugins")
@pytest.mark.parametrize("scenario, count", [("plugins_in_turn", 1200),
                                             ("plugins_in_children", 300)])
def test_loading_plugins_for_ever_takes_no_more_room(program: Path, scenario: str,
                                                     count: int) -> None:
    run(program, scenario, str(count))
    usual = Path("gmon.out").stat().st_size
    run(program, scenario, str(5 * count))
    assert Path("gmon.out").stat().st_size < 2 * usual
    assert (calls_of("alpha_worker", program), calls_of("beta_worker", program)) == (
        5 * count // 2, 5 * count)


@pytest.mark.usefixtures("plugins")
def test_threads_that_race_to_load_one_plugin(program: Path) -> None:
    run(program, "plugins_in_threads", "3000")
    assert calls_of("alpha_worker", program) == 9000


def test_calls_that_find_no_memory_are_counted_as_lost(program: Path) -> None:
    run(program, "no_memory")
    lost = re.search(r"(\d+) calls lost", arcprof(program).stderr)
    found = counts(program)
    assert lost and int(lost[1]) + found["leaf"] + found["thousand_arcs"] == 20 * 1001


@pytest.mark.parametrize("kind", ["threads", "children", "sudden_children"])
def test_later_threads_and_children_take_the_same_tables(kind: str) -> None:
    load = build_case(PROGRAMS / "load.c", "-pthread")
    arcs = []
    for count in (300, 1500):
        run(load, kind, str(count))
        assert files() == ["gmon.out", "prog"]
        assert calls_of("job", load) == count
        assert sum(int(thread["threads"]) for thread in records("thread")) == count + 1
        arcs.append(len(records("arc")))
    # A thread that has been joined may not yet have given up its tables.
    assert arcs[1] < arcs[0] + 40 and Path("gmon.out").stat().st_size < 200_000


def test_crowds_of_threads_pass_their_tables_on() -> None:
    load = build_case(PROGRAMS / "load.c", "-pthread")
    sizes = []
    for crowds in (2, 10):
        run(load, "crowds", str(crowds), "300")
        assert calls_of("job", load) == 300 * crowds
        sizes.append(Path("gmon.out").stat().st_size)
    assert sizes[1] < 1.5 * sizes[0]


@pytest.mark.parametrize("unused_text", [0, 50 << 20])
def test_a_small_program_needs_under_a_mebibyte(unused_text: int) -> None:
    Path("unused.s").write_text(
        f'.text; unused: .skip {unused_text}; ret; .section .note.GNU-stack, ""\n', "ascii")
    run("gcc", "-c", "unused.s")
    run("gcc", "-O2", CASES / "short_run.c", "unused.o", "-o", "plain")
    plain, profiled = measure(["./plain"], [build_case("short_run.c", "unused.o")], repeats=1,
                              memory=True)
    assert 0 < plain.peak_kib and profiled.peak_kib - plain.peak_kib < 1024
    assert Path("gmon.out").stat().st_size < 10_000
