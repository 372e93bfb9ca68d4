"""Time goes to the code that used it, whatever the program does with signals and threads."""

from pathlib import Path

import pytest

from support.commands import ARCHIVE, SHARED, arcprof, run
from support.report_text import call_graph, flat_profile
from support.scenarios import assert_time, build_program, records

LINKS = {"archive": ARCHIVE, "shared": SHARED, "static": ["-static", *ARCHIVE]}


@pytest.fixture(scope="module", name="programs")
def programs_fixture(tmp_path_factory: pytest.TempPathFactory) -> dict[str, Path]:
    return {link: build_program(tmp_path_factory, "sampling", runtime=runtime)
            for link, runtime in LINKS.items()}


@pytest.fixture(name="program")
def program_fixture(programs: dict[str, Path]) -> Path:
    return programs["archive"]


def profile(program: Path, *arguments: str, rate: str = "") -> str:
    assert run(program, *arguments, env={"ARCPROF_HZ": rate}).stderr == ""
    return arcprof("-b", program).stdout


@pytest.mark.parametrize("link", LINKS)
@pytest.mark.parametrize("scenario", ["resets_handlers", "own_sigurg", "waits_for_signals",
                                      "blocks_then_handles", "small_signal_stack"])
def test_the_program_keeps_its_signals(programs: dict[str, Path], link: str, scenario: str) -> None:
    assert_time(profile(programs[link], scenario), 0.2, points=15, work=100)


@pytest.mark.parametrize("link", LINKS)
def test_a_thread_that_never_calls_the_hook(programs: dict[str, Path], link: str) -> None:
    assert_time(profile(programs[link], "thread_without_hook"), 0.2, points=10, uninstrumented=100)
    assert records("thread")[1]["name"] == "quiet"


@pytest.mark.parametrize("rate", ["", "5000"])
def test_time_with_the_signal_blocked_is_blamed_on_nobody(program: Path, rate: str) -> None:
    text = profile(program, "blocks_by_system_call", rate=rate)
    assert_time(text, 0.25, points=10, **{"<unsampled>": 80, "work": 0, "syscall": 0})


@pytest.mark.parametrize("scenario", ["short_threads", "short_children"])
def test_tasks_shorter_than_a_period(program: Path, scenario: str) -> None:
    """On a busy machine few of them meet a tick; their time must then show as unsampled."""
    rows = flat_profile(profile(program, scenario))
    assert rows["brief"].calls == 1000
    seconds = sum(row.seconds for row in rows.values())
    cpu_seconds = sum(int(thread["cpu_ns"]) for thread in records("thread")) / 1e9
    assert seconds > 0.45 and cpu_seconds == pytest.approx(seconds, rel=0.3)
    assert rows["brief"].seconds > 0


@pytest.mark.parametrize("rate", ["", "5000"])
def test_kernel_time_goes_to_the_code_that_asked(program: Path, rate: str) -> None:
    graph = call_graph(profile(program, "kernel_time", rate=rate))
    assert (graph["populate"].percent, graph["work"].percent) == pytest.approx((50, 50), abs=10)


def test_a_high_rate_resolves_a_short_run(program: Path) -> None:
    result = run(program, "fifty_ms", env={"ARCPROF_HZ": "10000"})
    thread = records("thread")[0]
    if "perf events" in result.stderr:
        assert int(thread["rate"]) <= 1000
    else:
        assert thread["rate"] == "10000" and int(thread["samples"]) > 200
        assert_time(arcprof("-b", program).stdout, 0.05, points=10, major=75, minor=25)


def test_refused_perf_events_fall_back_to_the_timer(program: Path) -> None:
    assert "perf events" in run(program, "without_perf").stderr
    assert "perf events" in arcprof(program).stderr
    assert_time(arcprof("-b", program).stdout, 0.05)


def test_a_low_rate(program: Path) -> None:
    """Of ten samples, several may fall in the clock that work() reads, so its total counts."""
    report = profile(program, "deep_stack", "0", rate="50")
    assert_time(report, 0.2)
    assert call_graph(report)["work"].percent >= 80
    assert records("thread")[0]["rate"] == "50"


@pytest.mark.parametrize("rate", ["fast", "0", "-5", "1e3", "99999999999999999999"])
def test_a_bad_rate_is_explained(program: Path, rate: str) -> None:
    assert f"ARCPROF_HZ={rate} " in run(program, "none", env={"ARCPROF_HZ": rate}, status=2).stderr


def test_a_deep_stack_at_the_highest_rate(program: Path) -> None:
    run(program, "deep_stack", "5000", env={"ARCPROF_HZ": "10000"})
    assert call_graph(arcprof("-b", program).stdout)["main"].percent > 70
    assert int(records("run")[0]["stack_bytes"]) == pytest.approx(5000 * 1024, rel=0.05)
