"""The cases in which gprof blames the wrong function or the wrong caller.
Counts are exact; shares hold within the error of sampling."""

from typing import Sequence

import pytest

from support.commands import ARCHIVE, CASES, ROOT, arcprof, build_case, run
from support.report_text import Entry, call_counts, call_graph, callers, flat_profile, flat_rows

POINTS = 5
RUNTIMES = pytest.mark.parametrize("runtime", [ARCHIVE, ()], ids=["arcprof", "glibc"])


def report(*options: str) -> str:
    return arcprof("-b", *options, "prog").stdout


def profile(source: str, *flags: str, runtime: Sequence[str] = tuple(ARCHIVE)) -> str:
    run(build_case(source, *flags, runtime=runtime))
    return report()


def assert_self_shares(text: str, **shares: float) -> None:
    rows = flat_profile(text)
    assert {name: rows[name].percent for name in shares} == pytest.approx(shares, abs=POINTS)


def assert_total_shares(graph: dict[str, Entry], **shares: float) -> None:
    assert {name: graph[name].percent for name in shares} == pytest.approx(shares, abs=POINTS)
    assert max(entry.percent for entry in graph.values()) <= 100


def test_clones() -> None:
    text = profile("clones.c")
    assert call_counts(text) == {"main": 1, "by_field": 5, "by_constant": 3, "guarded": 2}
    assert_self_shares(text, by_field=50, by_constant=30, guarded=20)


def test_clone_cold() -> None:
    text = profile("clone_cold.c")
    graph = call_graph(text)
    assert (callers(graph["parse"]), callers(graph["note_error"])) == ({"main": 4}, {"parse": 4})
    assert_self_shares(text, parse=100, note_error=0)
    assert flat_profile(report("--clones"))["parse.cold"].percent == pytest.approx(80, abs=POINTS)


def test_clone_lto() -> None:
    run("gcc", "-O2", "-g", "-pg", "-flto", "-DSECOND", "-c", CASES / "clone_lto.c", "-o", "two.o")
    rows = flat_rows(profile("clone_lto.c", "-flto", "two.o"))
    steps = [row for row in rows if row.name == "step"]
    assert [row.calls for row in steps] == [2, 3]
    assert [row.percent for row in steps] == pytest.approx([70, 30], abs=POINTS)


def test_clone_omp() -> None:
    run(build_case("clone_omp.f90", "-fopenmp", "-fno-inline", compiler="gfortran"),
        env={"OMP_WAIT_POLICY": "passive"})
    rows = flat_profile(report())
    region = next(row for name, row in rows.items() if "relax" in name and "omp_fn" in name)
    assert (rows["solver::relax"].calls, rows["solver::prepare"].calls, region.calls) == (1, 1, 2)
    # Up to a twentieth of the region's time is spent below it, in reading the clock.
    assert region.percent > 85
    assert_total_shares(call_graph(report()), **{region.name: 100})


@RUNTIMES
def test_inlined(runtime: Sequence[str]) -> None:
    assert call_counts(profile("inlined.c", runtime=runtime))["process"] == 2
    text = report("--inlines")
    graph = call_graph(text)
    assert_total_shares(graph, process=100)
    assert list(graph["decode"].callers) == ["process"] and graph["decode"].calls is None
    # On a busy machine glibc's clock is good for no more than the order.
    assert graph["decode"].percent > graph["filter"].percent > 0
    if runtime:
        assert_self_shares(text, decode=60, filter=30, process=10)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_tail_call(compiler: str) -> None:
    run(build_case("tail_call.c", compiler=compiler))
    graph = call_graph(report())
    assert (callers(graph["route"]), callers(graph["handle"])) == ({"main": 5}, {"route": 5})
    assert "handle" not in graph["main"].callees
    assert_total_shares(graph, route=100, handle=100)


def test_tail_call_into_a_library() -> None:
    run(build_case(ROOT / "test" / "programs" / "blame" / "library_tail_call.c"))
    graph = call_graph(report())
    assert graph["measure"].calls == 200 and graph["measure"].children_seconds > 0
    assert not [callee for callee in graph["main"].callees if "strlen" in callee]


def test_small_callers() -> None:
    graph = call_graph(profile("small_callers.c", "-Os", "-mfentry", "-fno-pie", "-no-pie"))
    assert list(callers(graph["leaf"]).values()) == [1] * 16


@RUNTIMES
def test_hook_cost(runtime: Sequence[str]) -> None:
    text = profile("hook_cost.c", runtime=runtime)
    rows = flat_profile(text)
    assert rows["next"].calls == 100_000_000
    assert "frame_dummy" not in rows
    if runtime:
        assert "<profiler>" not in rows
        whole = arcprof("-bz", "prog").stdout
        hook_share = flat_profile(whole)["<profiler>"].percent
        assert hook_share > 10
        assert call_graph(whole)["main"].percent <= 100.1 - hook_share


def test_assembly_whose_frame_is_an_expression() -> None:
    assert_total_shares(call_graph(profile("hashing.c", "-lcrypto")), hash_all=100)


def test_inclusive() -> None:
    graph = call_graph(profile("inclusive.c"))
    assert callers(graph["work"]) == {"cheap": 1000, "costly": 1}
    assert_total_shares(graph, costly=100, cheap=0)


def test_cycle() -> None:
    text = profile("cycle.c")
    assert (call_counts(text)["eval"], call_counts(text)["apply"]) == (2004, 2002)
    assert_self_shares(text, eval=100)
    assert_total_shares(call_graph(text), run_script=90, load_config=10, apply=100)


def test_callback() -> None:
    graph = call_graph(profile("callback.c"))
    assert (callers(graph["compare"]), graph["contains"].calls) == ({"lfind": 100}, 1)
    assert_total_shares(graph, compare=100, contains=100)
