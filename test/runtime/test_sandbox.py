"""A program that locks itself in with seccomp is unharmed, and its calls are still counted."""

import re
from pathlib import Path

import pytest

from support.commands import ARCPROF, CASES, Word, arcprof, build_case, run
from support.report_text import call_counts, flat_profile
from support.scenarios import LINKS, build_program, build_without_perf


@pytest.fixture(scope="module", name="programs")
def programs_fixture(tmp_path_factory: pytest.TempPathFactory) -> dict[str, Path]:
    return {link: build_program(tmp_path_factory, "sandboxes", runtime=runtime)
            for link, runtime in LINKS.items()}


def has_gone_quiet() -> bool:
    return " sandboxed" in arcprof("dump", *Path().glob("gmon.out*")).stdout


def test_sandbox() -> None:
    run(build_case("sandbox.c"))
    assert call_counts(arcprof("-b", "prog").stdout)["work"] == 100
    assert has_gone_quiet()


def test_sandbox_under_record() -> None:
    run("gcc", "-O2", CASES / "sandbox.c", "-o", "prog")
    run(ARCPROF, "record", "./prog")
    assert has_gone_quiet()


@pytest.mark.parametrize("link", LINKS)
@pytest.mark.parametrize("scenario", ["short_list", "all_threads", "without_timers"])
def test_time_before_the_filter_and_all_calls_are_kept(programs: dict[str, Path], link: str,
                                                       scenario: str) -> None:
    run(programs[link], scenario, timeout=60)
    rows = flat_profile(arcprof("-b", programs[link]).stdout)
    assert rows["work"].calls == 100
    assert rows["set_up"].seconds == pytest.approx(0.1, abs=0.04)
    assert has_gone_quiet()


@pytest.mark.parametrize("link", LINKS)
def test_strict_mode(programs: dict[str, Path], link: str) -> None:
    run(programs[link], "strict_mode")
    assert call_counts(arcprof("-b", programs[link]).stdout)["count_only"] == 100


@pytest.mark.parametrize("rate", ["", "1000"])
def test_a_filter_that_allows_our_calls(programs: dict[str, Path], rate: str) -> None:
    run(programs["shared"], "harmless_filter", env={"ARCPROF_HZ": rate})
    assert flat_profile(arcprof("-b", programs["shared"]).stdout)["work"].seconds > 0.2
    assert not has_gone_quiet()


def traced_calls(*command: Word, rate: str = "") -> set[int]:
    run("strace", "-f", "-n", "-o", "trace", *command, env={"ARCPROF_HZ": rate})
    return set(map(int, re.findall(r"^\d+ +\[ *(\d+)\] \w+\(", Path("trace").read_text(), re.M)))


def test_the_runtime_knows_every_system_call_that_it_makes(
        programs: dict[str, Path], tmp_path_factory: pytest.TempPathFactory) -> None:
    """A filter that forbids one of them makes it go quiet, or do without perf events."""
    without_perf: list[Word] = [build_without_perf(tmp_path_factory), "refuse"]
    needed: set[int] = set()
    for source in ("c11_thread.c", "fork.c", "large_handler.c", "own_sigurg.c"):
        run("gcc", "-O2", CASES / source, "-o", "alone")
        theirs = traced_calls(*without_perf, "./alone")
        needed |= traced_calls(*without_perf, build_case(source)) - theirs
    for_perf = traced_calls(build_case("short_run.c"), rate="1000") - needed - theirs
    assert len(needed) > 15 and for_perf
    for number in sorted(needed | for_perf):
        for path in Path().glob("gmon.out*"):
            path.unlink()
        run(programs["archive"], "all_but_one", str(number), env={"ARCPROF_HZ": "1000"})
        assert has_gone_quiet() or number in for_perf, number
