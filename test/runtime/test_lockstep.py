"""A loop that keeps step with the kernel's tick is measured right where perf events are granted.
Elsewhere it is measured right or marked."""

from pathlib import Path

import pytest

from support.commands import ARCHIVE, SHARED, Word, arcprof, run
from support.report_text import flat_profile
from support.scenarios import (assert_share, build_program, build_without_perf, grants_perf_events,
                               records)

# The link, the scenario, and the period and phase in microseconds.
LOOPS = [("shared", "sleeping", 8000, 100), ("shared", "sleeping", 8000, 3000),
         ("shared", "reading", 10000, 1500), ("shared", "on_condition", 4000, 500),
         ("static", "on_futex", 4000, 500), ("static", "in_blocking_thread", 8000, 1500)]


@pytest.fixture(scope="module", name="programs")
def programs_fixture(tmp_path_factory: pytest.TempPathFactory) -> dict[str, Path]:
    return {"shared": build_program(tmp_path_factory, "timed_loops", runtime=SHARED),
            "static": build_program(tmp_path_factory, "timed_loops", "-static", runtime=ARCHIVE),
            "without_perf": build_without_perf(tmp_path_factory)}


def total(field: str) -> int:
    return sum(int(thread.get(field, 0)) for thread in records("thread"))


def is_marked(program: Path) -> bool:
    """Whether the profile says that most time was not seen, or was seen in step with the tick."""
    rows = flat_profile(arcprof("-b", program).stdout)
    unsampled = sum(row.percent for name, row in rows.items() if name.startswith("<unsampled"))
    return unsampled > 50 or total("in_step_samples") > total("samples") / 2


def assert_right(program: Path) -> None:
    rows = flat_profile(arcprof("-b", program).stdout)
    seconds = rows["read_inputs"].seconds + rows["control"].seconds
    assert seconds > 0.4
    assert_share(rows["control"].seconds / seconds, 0.75, total("samples"), systematic=0.02)


def run_loop(*command: Word, phase: int, rate: str = "") -> None:
    run(*command, env={"LOOP_PHASE": str(phase), "ARCPROF_HZ": rate}, timeout=60)


@pytest.mark.parametrize("link, scenario, period, phase", LOOPS)
def test_a_timed_loop(programs: dict[str, Path], link: str, scenario: str, period: int,
                      phase: int) -> None:
    run_loop(programs[link], scenario, str(period), phase=phase)
    if grants_perf_events() or not is_marked(programs[link]):
        assert total("in_step_samples") == 0
        assert_right(programs[link])


@pytest.mark.parametrize("action, phase", [("refuse", 100), ("refuse", 3000), ("kill", 3000)])
def test_without_perf_events(programs: dict[str, Path], action: str, phase: int) -> None:
    """A filter that kills shows that no event is asked for under seccomp."""
    run_loop(programs["without_perf"], action, programs["shared"], "sleeping", "8000", phase=phase)
    if not is_marked(programs["shared"]):
        assert_right(programs["shared"])


@pytest.mark.parametrize("rate", ["257", "1000"])
def test_a_perf_event_keeps_step_with_no_loop(programs: dict[str, Path], rate: str) -> None:
    """Each round takes about 2 ms of CPU time, so a fixed period of 1 or 4 ms would keep step."""
    run_loop(programs["shared"], "sleeping", "4000", phase=0, rate=rate)
    if grants_perf_events() or not is_marked(programs["shared"]):
        assert_right(programs["shared"])


def test_a_thread_beside_such_a_loop(programs: dict[str, Path]) -> None:
    """The loop hides the ticks from the thread. That time must not go to the thread's next work."""
    run_loop(programs["shared"], "beside_a_loop", "4000", phase=3000)
    rows = flat_profile(arcprof("-b", programs["shared"]).stdout)
    assert rows["work_alone"].seconds == pytest.approx(0.4, abs=0.1)


def test_fair_samples_are_not_taken_back(programs: dict[str, Path]) -> None:
    """The lockstep shows only after the set-up, which a perf event has sampled."""
    run_loop(programs["shared"], "after_a_busy_start", "8000", phase=100)
    if grants_perf_events():
        rows = flat_profile(arcprof("-b", programs["shared"]).stdout)
        assert rows["set_up"].seconds == pytest.approx(0.08, abs=0.04)
    elif not is_marked(programs["shared"]):
        assert_right(programs["shared"])


def test_few_events_are_held(programs: dict[str, Path]) -> None:
    """Of 20 threads in step, 16 at most have an event, and none keeps it when it ends."""
    result = run(programs["shared"], "crowd", "4000", env={"LOOP_PHASE": "3000"})
    during, after = map(int, result.stdout.split())
    assert (1 if grants_perf_events() else 0) <= during <= 16
    assert after == 0
