"""Time goes to the code that used it, whatever the program does with signals and threads."""

from pathlib import Path

import pytest

from support.commands import CASES, Word, arcprof, build_case, run
from support.report_text import call_graph, flat_profile
from support.scenarios import (LINKS, PROGRAMS, assert_share, assert_time, build_program,
                               build_without_perf, grants_perf_events, records)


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
def test_c11_thread(link: str) -> None:
    run(build_case("c11_thread.c", runtime=LINKS[link]))
    assert_time(arcprof("-b", "prog").stdout, 1.2, work=100)


def test_deep_cost() -> None:
    """Walking the deep stack is the profiler's work, and not that of the function at its end."""
    run(build_case("deep_cost.c"), env={"ARCPROF_HZ": "2000"})
    rows = flat_profile(arcprof("-bz", "prog").stdout)
    deep, shallow = rows["deep"].seconds, rows["shallow"].seconds
    assert_share(deep / (deep + shallow), 0.5, int(records("thread")[0]["samples"]), 0.02)
    assert rows["<profiler>"].seconds > 0


@pytest.mark.parametrize("link", LINKS)
def test_a_thread_that_never_calls_the_hook(programs: dict[str, Path], link: str) -> None:
    assert_time(profile(programs[link], "thread_without_hook"), 0.8, points=10, uninstrumented=100)
    assert records("thread")[1]["name"] == "quiet"


@pytest.mark.parametrize("rate", ["", "5000"])
def test_time_with_the_signal_blocked_is_blamed_on_nobody(program: Path, rate: str) -> None:
    text = profile(program, "blocks_by_system_call", rate=rate)
    assert_time(text, 1, points=10, **{"<unsampled>": 80, "work": 0, "syscall": 0})


@pytest.mark.parametrize("scenario", ["short_threads", "short_children"])
def test_tasks_shorter_than_a_period(program: Path, scenario: str) -> None:
    """On a busy machine few of them meet a tick; their time must then show as unsampled."""
    profile(program, scenario)
    rows = flat_profile(arcprof("-bz", program).stdout)  # with the profiler's part of the CPU time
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


def test_refused_perf_events_fall_back_to_the_timer(
        program: Path, tmp_path_factory: pytest.TempPathFactory) -> None:
    result = run(build_without_perf(tmp_path_factory), "refuse", program, "deep_stack", "0",
                 env={"ARCPROF_HZ": "10000"})
    assert "perf events" in result.stderr
    assert "perf events" in arcprof(program).stderr
    assert_time(arcprof("-b", program).stdout, 0.2)


def test_threads_shorter_than_the_period_of_a_perf_event(program: Path) -> None:
    run(program, "threads_of_3_ms", env={"ARCPROF_HZ": "257"})
    rows = flat_profile(arcprof("-b", program).stdout)
    seen = rows["work_for_3_ms"].seconds
    if grants_perf_events():
        assert seen == pytest.approx(1.2, abs=0.2)
    assert sum(row.seconds for row in rows.values()) == pytest.approx(1.25, abs=0.2)


def test_the_kernels_limit_on_the_rate_is_respected(program: Path) -> None:
    """The limit is shown to the program alone, since changing the real one would affect others."""
    Path("limit").write_text("1000\n", "ascii")
    setup = 'mount --bind limit /proc/sys/kernel/perf_event_max_sample_rate; exec "$@"'
    result = run("unshare", "--map-root-user", "--mount", "sh", "-ec", setup, "sh", program,
                 "mostly_computing", "1", env={"ARCPROF_HZ": "4000"})
    assert "refused" in result.stderr or "perf_event_max_sample_rate" in result.stderr
    thread = records("thread")[0]
    assert int(thread["rate"]) <= 1000
    graph = call_graph(arcprof("-b", program).stdout)
    assert_share(graph["compute"].percent / 100, 0.96, int(thread["samples"]), 0.02)


def test_a_kernel_that_would_interrupt_waits(program: Path) -> None:
    """There only user time is sampled, and the kernel's is shown as time that no sample saw."""
    run("setarch", "--uname-2.6", program, "kernel_time")
    rows = flat_profile(arcprof("-b", program).stdout)
    unsampled = sum(row.percent for name, row in rows.items() if name.startswith("<unsampled"))
    assert (rows["work"].percent, unsampled) == pytest.approx((50, 50), abs=12)


@pytest.mark.parametrize("limit, most", [("--as=307200000", 10000), ("--sigpending=100", 300)])
def test_the_programs_limits_are_left_to_it(program: Path, limit: str, most: int) -> None:
    """It starts nearly as many threads and timers as it does alone."""
    run("gcc", "-O2", "-D_GNU_SOURCE", f"-I{CASES}", PROGRAMS / "sampling.c", "-o", "alone")

    def started(path: Word) -> list[int]:
        """A new user namespace keeps the timers of other tests out of the count."""
        result = run("unshare", "--user", "prlimit", limit, path, "uses_up_its_limits", str(most))
        return list(map(int, result.stdout.split()))

    alone, ours = started("./alone"), started(program)
    assert min(alone) < most
    assert ours[0] >= 0.9 * alone[0] and ours[1] >= 0.9 * alone[1]
    assert flat_profile(arcprof("-b", program).stdout)["work"].seconds > 0.15


def test_a_low_rate(program: Path) -> None:
    """A thread that shares its CPU may meet only half of its ticks. Its samples then stay about ten
    periods behind its clock, which shows as unsampled time, so the run takes 200 periods."""
    report = profile(program, "mostly_computing", "4", rate="50")
    thread = records("thread")[0]
    assert_time(report, int(thread["cpu_ns"]) / 1e9)
    assert call_graph(report)["compute"].percent >= 70
    assert thread["rate"] == "50" and int(thread["samples"]) < int(thread["cpu_ns"]) / 1e7


@pytest.mark.parametrize("rate", ["fast", "0", "-5", "1e3", "99999999999999999999"])
def test_a_bad_rate_is_explained(program: Path, rate: str) -> None:
    assert f"ARCPROF_HZ={rate} " in run(program, "none", env={"ARCPROF_HZ": rate}, status=2).stderr


def test_a_deep_stack_at_the_highest_rate(program: Path) -> None:
    run(program, "deep_stack", "5000", env={"ARCPROF_HZ": "10000"})
    assert call_graph(arcprof("-b", program).stdout)["main"].percent > 70
    assert int(records("run")[0]["stack_bytes"]) == pytest.approx(5000 * 1024, rel=0.05)
