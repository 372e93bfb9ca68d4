"""arcprof record on a database server, a browser and a Go tool. test/bench has longer runs."""

from pathlib import Path
from typing import Iterator

import pytest

from support.real_programs import Postgres, count_harmed_runs, record_chromium
from support.recording import build_go_tool, public_folder, stored_times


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


def test_chromium_runs_in_its_sandbox(folder: Path) -> None:
    record_chromium(folder)
    times = stored_times(folder / "gmon.out")
    assert times.sampled["chromium"] > 0 and times.unsampled["chromium", "sandboxed"] > 0.1


@pytest.mark.parametrize("cgo", [False, True])
def test_a_go_tool_built_as_pie_is_unharmed(folder: Path, cgo: bool) -> None:
    tool = build_go_tool(str(folder / "tool"), "pie", cgo)
    assert count_harmed_runs(folder, [tool, "5"], 100) == 0
