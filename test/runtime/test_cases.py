"""The cases in which glibc's runtime loses time, calls or the profile, or changes the program, and
those that it gets right. Counts are exact; shares hold within the error of sampling."""

import re
import signal
from pathlib import Path

import pytest

from support.commands import ARCHIVE, CASES, SHARED, Word, arcprof, build_case, run
from support.report_text import call_counts, call_graph, flat_profile, flat_rows
from support.scenarios import (POINTS, PROGRAMS, assert_share, assert_time, build_without_perf,
                               busy_machine, counts, files, grants_perf_events, paused, records)


def report(*arguments: str) -> str:
    return arcprof("-b", "prog", *arguments).stdout


def profile(source: str, *flags: str) -> str:
    assert run(build_case(source, *flags)).stderr == ""
    return report()


def assert_counts(text: str, **expected: int) -> None:
    found = call_counts(text)
    assert {name: found.get(name) for name in expected} == expected


def assert_gprof_agrees(*names: str) -> None:
    theirs = call_counts(run("gprof", "-bp", "prog").stdout)
    ours = counts("prog")
    assert {name: theirs[name] for name in names} == {name: ours[name] for name in names}


def build_library(output: str, *flags: str) -> None:
    build_case("shared_lib.c", "-fPIC", "-shared", *flags, output=output, runtime=())


def test_control() -> None:
    ours = profile("control.c")
    assert files() == ["gmon.out", "prog"]
    for text in (ours, run("gprof", "-b", "prog").stdout):
        assert_counts(text, major=3, minor=2, tick=100_000)
        assert_time(text, 1, major=75, minor=25, tick=0)


@pytest.mark.parametrize("compiler, flags", [("gcc", []), ("gcc", ["-mfentry"]), ("clang", [])])
def test_arguments(compiler: str, flags: list[str]) -> None:
    million = 1_000_000
    program = build_case("arguments.c", "-mavx", *flags, compiler=compiler)
    assert run(program, str(million)).stdout == "0 wrong\n"
    assert_counts(report(), integers=million, floats=million, vectors=million, variadic=million)


def test_coroutine() -> None:
    text = profile("coroutine.c")
    assert_counts(text, produce=10, consume=10)
    assert_time(text, 1, produce=70, consume=30)


def test_fork_slow() -> None:
    text = profile("fork_slow.c")
    assert_counts(text, fork_and_wait=5)
    graph = call_graph(text)
    assert graph["fork_and_wait"].percent + graph["mprotect"].percent > 80


def test_libc_time() -> None:
    text = profile("libc_time.c")
    assert_counts(text, scan=1, compute=1)
    assert_time(text, 1, compute=20)
    assert call_graph(text)["scan"].percent == pytest.approx(80, abs=POINTS)
    in_libc = flat_rows(report("--module=libc.so.6"))
    assert sum(row.seconds for row in in_libc) == pytest.approx(0.8, abs=0.1)


def test_exceptions() -> None:
    printed = run(build_case("exceptions.cpp", compiler="g++")).stdout
    text = report()
    assert call_counts(text)["Parser<int>::parse(int)"] == int(printed.split()[0])
    graph = call_graph(text)
    assert graph["reject_for_a_while()"].percent == pytest.approx(80, abs=POINTS)
    assert graph["compute()"].percent == pytest.approx(20, abs=POINTS)


def test_shared_main() -> None:
    build_library("libwork.so")
    text = profile("shared_main.c", "./libwork.so")
    assert_counts(text, lib_run=2, lib_worker=8, app_work=1)
    assert_time(text, 1, lib_worker=80, app_work=20)


def test_plugin_host() -> None:
    for name in ("alpha", "beta"):
        build_library(f"{name}.so", f"-DWORKER={name}_worker")
    text = profile("plugin_host.c")
    assert_counts(text, alpha_worker=7, beta_worker=3, run_plugin=2)
    assert [row.calls for row in flat_rows(text) if row.name.startswith("lib_run")] == [1, 1]
    assert_time(text, 1, alpha_worker=70, beta_worker=30)


def test_far_section() -> None:
    text = profile("far_section.c", "-no-pie", "-Wl,--section-start=.fastcode=0x10000000")
    assert_counts(text, in_ram=4, in_flash=4)
    assert_time(text, 1, in_ram=80, in_flash=20)
    assert Path("gmon.out").stat().st_size < 100_000


def test_outside_main() -> None:
    text = profile("outside_main.c")
    assert_counts(text, load_tables=1, compute=1, save_state=1, flush_caches=1)
    assert_time(text, 1, load_tables=20, compute=10, save_state=20, flush_caches=50)


def test_thread_calls() -> None:
    assert_counts(profile("thread_calls.c", "-pthread"), leaf=10_000_000, worker=4)
    assert_gprof_agrees("leaf")


def test_thread_masked() -> None:
    text = profile("thread_masked.c", "-pthread")
    assert_counts(text, serve=1, supervise=1)
    assert_time(text, 1, serve=70, supervise=30)


def check_short_runs(*launcher: Word, rate: str = "") -> None:
    """The shares are right, unless the summary says that the samples may be biased. It may say so
    only where no perf event could be had."""
    program = build_case("short_run.c")
    for _ in range(100):
        run(*launcher, program, env={"GMON_OUT_PREFIX": "run", "ARCPROF_HZ": rate})
    profiles = [str(path) for path in Path().glob("run.*")]
    assert_counts(run("gprof", "-bp", "prog", *profiles).stdout, parse=100, print=100)
    result = arcprof("-b", "prog", *profiles)
    assert_counts(result.stdout, parse=100, print=100)
    rows = flat_profile(result.stdout)
    missed = re.search(r"([\d.]+)% of the CPU time was not sampled", result.stderr)
    sampled = sum(row.seconds for name, row in rows.items() if name != "<unsampled>")
    assert sampled == pytest.approx(0.8 * (1 - float(missed[1]) / 100 if missed else 1), abs=0.25)
    if "no precision" in result.stderr:
        assert "busy machine" in result.stderr and (launcher or not grants_perf_events())
    else:
        seconds = rows["parse"].seconds + rows["print"].seconds
        samples = sum(int(thread["samples"]) for path in profiles
                      for thread in records("thread", path))
        assert_share(rows["parse"].seconds / seconds, 0.75, samples, systematic=0.03)


@pytest.mark.parametrize("rate", ["", "10000"])
def test_short_run(rate: str) -> None:
    check_short_runs(rate=rate)


def test_the_runtimes_start_is_not_blamed_on_the_program() -> None:
    """The runtime looks up each function that it wraps, and the program looks up nothing."""
    program = build_case("folded_twins.c", runtime=SHARED)
    for _ in range(200):
        run(program, env={"GMON_OUT_PREFIX": "run", "ARCPROF_HZ": "10000"})
    report = arcprof("-b", "prog", *Path().glob("run.*")).stdout
    assert_counts(report, main=200)
    assert not re.search(r"\bdlv?sym\b", report)


@pytest.mark.parametrize("perf", ["as it is", "refused"])
def test_short_run_on_a_busy_machine(perf: str, tmp_path_factory: pytest.TempPathFactory) -> None:
    """A run that has to wait for a CPU gets it at a tick, so the ticks do not fall at random."""
    launcher: list[Word] = [build_without_perf(tmp_path_factory), "refuse"]
    with busy_machine():
        check_short_runs(*(launcher if perf == "refused" else []))


def test_short_run_as_ranks() -> None:
    """Each copy is held before its exit, so that all four overlap on however busy a machine."""
    program = build_case("short_run.c", PROGRAMS / "meet_at_exit.c")
    with paused(program), paused(program), paused(program), paused(program):
        pass
    assert_counts(report(*map(str, Path().glob("gmon.out*"))), parse=4, print=4)


def test_waiting() -> None:
    text = profile("waiting.c")
    assert_counts(text, compute=4, wait_for_device=4)
    assert_time(text, 0.2, compute=100)
    elapsed = re.search(r"([\d.]+) s elapsed", arcprof("prog").stderr)
    assert elapsed and float(elapsed[1]) >= 1


@pytest.mark.parametrize("how, status", [
    ("term", -signal.SIGTERM), ("int", -signal.SIGINT), ("kill", -signal.SIGKILL),
    ("abort", -signal.SIGABRT), ("segv", -signal.SIGSEGV), ("_exit", 0), ("quick_exit", 0)])
def test_sudden_end(how: str, status: int) -> None:
    run("env", "--default-signal=INT", build_case("sudden_end.c"), how, status=status)
    result = arcprof("-b", "prog")
    assert "live" in result.stderr
    assert_counts(result.stdout, serve=5)
    assert_time(result.stdout, 0.5, serve=100)


def test_fork() -> None:
    text = profile("fork.c")
    assert files() == ["gmon.out", "prog"]
    assert_counts(text, before_fork=1, in_parent=1, in_child=1)
    assert_time(text, 1, before_fork=20, in_parent=30, in_child=50)


@pytest.mark.parametrize("arguments", [[], ["remove"]])
def test_chdir(arguments: list[str]) -> None:
    run(build_case("chdir.c"), *arguments)
    text = report("gmon.out")
    assert_counts(text, serve=5)
    assert_time(text, 0.5, serve=100)


def test_arc_overflow() -> None:
    text = profile("arc_overflow.c")
    targets = {name: entry for name, entry in call_graph(text).items() if "target_" in name}
    assert len(targets) == 100
    for entry in targets.values():
        assert [arc.calls for arc in entry.callers.values()] == [1] * 100
    assert [count for name, count in call_counts(text).items() if "caller_" in name] == [1] * 100
    assert_gprof_agrees(*targets)


@pytest.mark.parametrize("runtime", [ARCHIVE, SHARED], ids=["archive", "shared"])
def test_own_malloc(runtime: list[str]) -> None:
    run(build_case("own_malloc.c", runtime=runtime))
    text = report()
    assert call_counts(text) == {"main": 1, "compute": 1, "malloc": 1}
    assert_time(text, 0.5, compute=100)


def test_half_built() -> None:
    run("gcc", "-O2", "-pg", "-c", CASES / "short_run.c")
    run("gcc", "short_run.o", *ARCHIVE, "-o", "prog")
    run("./prog")
    assert_counts(report(), parse=1, print=1)

    run("gcc", "-O2", "-c", CASES / "short_run.c")
    run("gcc", "-pg", "short_run.o", *ARCHIVE, "-o", "prog")
    run("./prog")
    assert "-pg" in arcprof("-b", "prog").stderr


def test_exec() -> None:
    assert run(build_case("exec.c")).stdout == "finished\n"
    text = report()
    assert_counts(text, prepare=1)
    assert_time(text, 0.3, prepare=100)


@pytest.mark.parametrize("arguments, rate", [([], ""), (["unblocked"], "10000")])
def test_eintr(arguments: list[str], rate: str) -> None:
    result = run(build_case("eintr.c", "-pthread"), *arguments, env={"ARCPROF_HZ": rate})
    assert result.stdout == "0 of 20 waits interrupted\n"


def test_own_sigprof() -> None:
    assert run(build_case("own_sigprof.c")).stdout == "1 expiries\n"
    text = report()
    assert_counts(text, set_up=1, limited=1, on_limit=1)
    assert_time(text, 1, set_up=20, limited=80, on_limit=0)


def test_fanout() -> None:
    handlers = [count for name, count in call_counts(profile("fanout.c")).items()
                if name.startswith("handler_")]
    assert handlers == [100] * 2000
