"""A program's signals, masks and signal stacks are as they would be without us, and it is sampled
whatever it does with them."""

import re
from pathlib import Path

import pytest

from support.commands import CASES, arcprof, build_case, run
from support.report_text import call_counts
from support.scenarios import LINKS, PROGRAMS, assert_time, build_program

SCENARIOS = re.findall(r"SCENARIO\((\w+)\)", (PROGRAMS / "signals.c").read_text())


@pytest.fixture(scope="module", name="programs")
def programs_fixture(tmp_path_factory: pytest.TempPathFactory) -> dict[str, Path]:
    programs = {link: build_program(tmp_path_factory, "signals", runtime=runtime)
                for link, runtime in LINKS.items()}
    programs["alone"] = tmp_path_factory.mktemp("alone") / "signals"
    run("gcc", "-O2", "-D_GNU_SOURCE", "-pthread", f"-I{CASES}", PROGRAMS / "signals.c",
        "-o", programs["alone"])
    return programs


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_program_keeps_its_signals(programs: dict[str, Path], scenario: str) -> None:
    """The build with no profiler shows that the scenario expects what the system really does."""
    run(programs["alone"], scenario, timeout=60)
    for link in LINKS:
        assert run(programs[link], scenario, timeout=60).stderr == ""
        assert_time(arcprof("-b", programs[link]).stdout, 0.2, points=20, work=100)


def test_own_sigurg() -> None:
    run(build_case("own_sigurg.c"))
    assert_time(arcprof("-b", "prog").stdout, 1, work=100)


def test_small_altstack() -> None:
    assert run(build_case("small_altstack.c")).stdout == "done\n"
    report = arcprof("-b", "prog").stdout
    assert call_counts(report)["in_handler"] == 100
    assert_time(report, 0.33, points=20, in_handler=100)


def test_large_handler() -> None:
    run(build_case("large_handler.c"))
    assert call_counts(arcprof("-b", "prog").stdout)["on_signal"] == 1


@pytest.mark.parametrize("prefix", [[], ["setarch", "--uname-2.6"]], ids=["new", "old"])
def test_poll_loop(prefix: list[str]) -> None:
    assert run(*prefix, build_case("poll_loop.c")).stdout == "0\n"
