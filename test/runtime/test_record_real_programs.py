"""arcprof record on database servers, a browser and a Go tool. test/bench has longer runs."""

import os
from pathlib import Path
from typing import Iterator

import pytest

from support.commands import arcprof
from support.real_programs import (Postgres, count_harmed_runs, gaps_from_perf, loaded_redis,
                                   record_chromium)
from support.recording import (build_go_tool, folded_stacks, public_folder, seconds_in,
                               stored_times)


@pytest.fixture(name="folder")
def folder_fixture() -> Iterator[Path]:
    with public_folder() as folder:
        yield folder


def test_postgresql_is_sampled(folder: Path) -> None:
    """The backends block SIGURG. On a busy machine they also fall into step with the tick, and lose
    much time to that, so the share that is sampled on an idle one is left to the benchmark."""
    Postgres(folder).record_benchmark(5)
    times = stored_times(folder / "gmon.out")
    assert not times.obstacles()
    assert times.sampled["postgres"] > 0.1 * times.total()
    assert times.unsampled["postgres", ""] < 0.5 * times.total()


def test_an_update_that_waits_for_a_row_lock_is_found_in_its_backend(folder: Path) -> None:
    backend, waited = Postgres(folder).record_lock_wait(2)
    stacks = folded_stacks("--time=wall", f"--process={backend}", folder / "gmon.out")
    path = "^_start;.*;PostgresMain;.*;heap_update;.*XactLockTableWait;.*ProcSleep;.*<poll wait>$"
    assert waited >= 2 and seconds_in(stacks, path) == pytest.approx(waited, abs=0.1)


def test_attaching_to_redis_agrees_with_perf(folder: Path) -> None:
    """As batch jobs on one CPU, the server and its client switch once for all 50 connections,
    however busy the machine is. Even with a third of that CPU, 3 points are over 4 standard errors
    of the largest gap."""
    cpu = str(max(os.sched_getaffinity(0)))
    with loaded_redis(folder, ["taskset", "-c", cpu, "chrt", "--batch", "0"]) as pid:
        gaps = gaps_from_perf(folder, pid, [], seconds=30)
    assert len(gaps) == 10 and all(abs(gap) < 3 for gap in gaps.values()), gaps
    stacks = folded_stacks(folder / "gmon.out")
    assert seconds_in(stacks, "^_start;.*;aeMain;|<kernel>") > 0.95 * sum(stacks.values())


def test_chromium_runs_in_its_sandbox(folder: Path) -> None:
    record_chromium(folder)
    times = stored_times(folder / "gmon.out")
    assert times.sampled["chromium"] > 0
    assert " sandboxed" in arcprof("dump", folder / "gmon.out").stdout


@pytest.mark.parametrize("cgo", [False, True])
def test_a_go_tool_built_as_pie_is_unharmed(folder: Path, cgo: bool) -> None:
    tool = build_go_tool(str(folder / "tool"), "pie", cgo)
    assert count_harmed_runs(folder, [tool, "5"], 100) == 0
