"""Where the profile goes, that nothing loses it, and the functions that steer it."""

import os
import re
import shutil
import socket
import stat
import tempfile
from pathlib import Path

import pytest

from support.commands import ARCHIVE, ARCPROF, SHARED, arcprof, build_case, run
from support.report_text import call_counts
from support.scenarios import (PROGRAMS, assert_time, build_program, calls_of, counts, files,
                               paused, records)


@pytest.fixture(scope="module", name="program")
def program_fixture(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return build_program(tmp_path_factory, "files", "-O1")


def marks(program: Path, *profiles: str) -> tuple[int, int, int]:
    found = counts(program, *profiles)
    return found.get("before", 0), found.get("leaf", 0), found.get("after", 0)


def test_a_running_program_can_be_read(program: Path) -> None:
    with paused(program, "pauses", "5") as process:
        live = Path(f"gmon.out.{process.pid}.live")
        assert stat.S_IMODE(live.stat().st_mode) == 0o600
        assert marks(program) == (1, 0, 0)
        assert sorted(os.listdir(f"/proc/{process.pid}/fd")) == ["0", "1", "2"]
    assert files() == ["gmon.out"]
    assert marks(program) == (1, 5, 1)


def test_removing_the_live_file_is_harmless(program: Path) -> None:
    with paused(program, "pauses", "5") as process:
        os.remove(f"gmon.out.{process.pid}.live")
    assert marks(program) == (1, 5, 1)


def test_reading_a_live_file_fills_none_of_its_holes(program: Path,
                                                     monkeypatch: pytest.MonkeyPatch) -> None:
    """On tmpfs that would take memory, and when there is none, raise SIGBUS."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        monkeypatch.chdir(folder)
        with paused(program, "pauses", "5") as process:
            live = Path(f"gmon.out.{process.pid}.live")
            assert marks(program) == (1, 0, 0)
            assert live.stat().st_blocks * 512 < live.stat().st_size / 2


@pytest.mark.parametrize("scenario, expected", [("pauses", (1, 5, 1)), ("daemonizes", (2, 5, 1))])
def test_the_live_file_can_stay_as_the_profile(program: Path, scenario: str,
                                               expected: tuple[int, int, int]) -> None:
    with paused("env", "ARCPROF_OUT=run%l", program, scenario, "5"):
        pass
    assert files() == ["run.N.live"]
    assert marks(program, *os.listdir()) == expected
    assert "unfinished" not in arcprof("dump", *os.listdir()).stdout


def test_a_live_file_that_was_to_stay_may_be_removed(program: Path) -> None:
    with paused("env", "ARCPROF_OUT=run%l", program, "pauses", "5") as process:
        os.remove(f"run.{process.pid}.live")
    assert marks(program, "run") == (1, 5, 1)


def test_a_live_file_that_was_to_stay_may_be_out_of_reach(program: Path) -> None:
    assert not run(program, "loses_files", "5", env={"ARCPROF_OUT": "run%l"}).stderr
    assert files() == ["run.N.live"]
    assert marks(program, *os.listdir()) == (1, 5, 1)
    assert "unfinished" not in arcprof("dump", *os.listdir()).stdout


def test_the_last_process_out_completes_the_profile(program: Path) -> None:
    with paused(program, "daemonizes", "5") as process:
        process.wait()
        assert files() == ["gmon.out", "gmon.out.N.live"]
    assert files() == ["gmon.out"]
    assert marks(program) == (2, 5, 1)


def test_exec_keeps_the_pid_but_not_the_live_file(program: Path) -> None:
    run(program, "execs_itself", "2")
    assert files() == ["gmon.out", "gmon.out.N.N.live", "gmon.out.N.live"]
    assert marks(program, *os.listdir()) == (3, 0, 0)


def test_children_grow_the_file(program: Path) -> None:
    with paused(program, "crowd", "30"):
        pass
    assert files() == ["gmon.out"]
    assert calls_of("leaf", program) == 30_000


def test_children_grow_a_file_that_has_been_removed(program: Path) -> None:
    with paused(program, "crowd", "30") as process:
        os.remove(f"gmon.out.{process.pid}.live")
    assert calls_of("leaf", program, "gmon.out") == 30_000


def test_children_whose_file_cannot_grow_lose_nothing_unnoticed(program: Path) -> None:
    with paused("prlimit", "--fsize=1000000", program, "crowd", "30"):
        pass
    assert int(records("run")[0]["lost_calls"]) > 0
    found = counts(program, "gmon.out")
    assert found["leaf"] > 3000
    assert found["leaf"] + found["thousand_arcs"] + int(records("run")[0]["lost_calls"]) == 30_030


def test_a_live_file_that_could_not_grow_says_so(program: Path) -> None:
    with paused("prlimit", "--fsize=600000", program, "crowd_then_dies", "10"):
        [live] = os.listdir()
        assert " spilled" not in arcprof("dump", live).stdout
    assert " spilled" in arcprof("dump", live).stdout
    assert 0 < calls_of("leaf", program) < 10_000


def test_children_share_memory_if_there_is_no_file(program: Path) -> None:
    with paused("prlimit", "--fsize=400000", program, "crowd", "4"):
        assert files() == []
    assert calls_of("leaf", program) == 4000


def test_a_file_system_that_may_move_pages_gets_a_link(program: Path) -> None:
    script = ("mount -t ramfs none .; cd $PWD; mount -t tmpfs none /dev/shm; "
              '"$1" execs_itself 1; readlink *.live; ls /dev/shm; "$2" -bp "$1" *.live')
    link, kept, report = run("unshare", "-rm", "sh", "-ec", script, "sh", program,
                             ARCPROF).stdout.split("\n", 2)
    assert link == f"/dev/shm/{kept}"
    assert call_counts(report)["before"] == 1


def test_a_rerun_replaces_the_profile(program: Path) -> None:
    for amount in ("1", "2", "3"):
        run(program, "quick", amount)
    assert files() == ["gmon.out"]
    assert calls_of("leaf", program) == 3


def test_an_overlapping_run_is_moved_aside(program: Path) -> None:
    run(program, "quick", "1")
    with paused(program, "pauses", "2"):
        with paused(program, "pauses", "3"):
            run(program, "quick", "4")
    assert files() == ["gmon.out", "gmon.out.N", "gmon.out.N"]
    assert sorted(calls_of("leaf", program, name) for name in os.listdir()) == [2, 3, 4]
    assert calls_of("leaf", program, "gmon.out") == 2


def test_mpi_ranks() -> None:
    ranks = build_case(PROGRAMS / "ranks.c", compiler="mpicc.mpich")
    mpiexec = ["mpiexec.mpich", "-n", "3", str(ranks)]
    run(*mpiexec)
    assert sorted(calls_of("share", ranks, path) for path in Path().glob("gmon.out*")) == [1, 2, 3]
    run(*mpiexec, env={"ARCPROF_OUT": "rank%r.out"})
    assert [calls_of("share", ranks, f"rank{rank}.out") for rank in range(3)] == [1, 2, 3]
    for rank in range(3):
        assert {thread["rank"] for thread in records("thread", f"rank{rank}.out")} == {str(rank)}


@pytest.mark.parametrize("variable", ["OMPI_COMM_WORLD_RANK", "PMIX_RANK", "SLURM_PROCID"])
def test_the_ranks_of_other_launchers(program: Path, variable: str) -> None:
    run(program, "forks", "1", env={variable: "12"})
    assert {thread["rank"] for thread in records("thread")} == {"12"}


def test_fields_of_the_output_path(program: Path) -> None:
    Path("déjà vu").mkdir()
    run(program, "forks", "5", env={"ARCPROF_OUT": "déjà vu/%h %r 100%% %x %u"})
    [name] = os.listdir("déjà vu")
    assert re.fullmatch(re.escape(socket.gethostname()) + r" 0 100% %x \d+-\d+", name)
    assert marks(program, f"déjà vu/{name}") == (1, 5, 1)


@pytest.mark.parametrize("env", [{"ARCPROF_OUT": "own.%p"}, {"GMON_OUT_PREFIX": "own"}])
def test_a_profile_for_each_process(program: Path, env: dict[str, str]) -> None:
    run(program, "forks", "5", env=env)
    assert files() == ["own.N", "own.N"]
    assert sorted(marks(program, name) for name in os.listdir()) == [(0, 5, 0), (1, 0, 1)]


def test_a_pipe_is_written_and_not_replaced(program: Path) -> None:
    os.mkfifo("pipe")
    run("sh", "-c", 'cat pipe > copy & ARCPROF_OUT=pipe "$1" quick 5; wait', "sh", program)
    assert files() == ["copy", "pipe"] and Path("pipe").is_fifo()
    assert calls_of("leaf", program, "copy") == 5


def test_a_link_is_replaced_and_not_followed(program: Path) -> None:
    run(program, "quick", "4", env={"ARCPROF_OUT": "precious"})
    Path("gmon.out").symlink_to("precious")
    run(program, "quick", "5")
    assert [calls_of("leaf", program, name) for name in ("precious", "gmon.out")] == [4, 5]


@pytest.mark.parametrize("name", ["app", "link", "notes.txt", "short", "zeros"])
def test_only_a_profile_is_overwritten(program: Path, name: str) -> None:
    shutil.copy(program, "app")
    Path("link").symlink_to("app")
    Path("notes.txt").write_text("gmon.out is the usual name\n", "ascii")
    Path("short").write_text("x", "ascii")
    Path("zeros").write_bytes(bytes(4096))
    before = Path(name).read_bytes()
    message = run("./app", "quick", "5", env={"ARCPROF_OUT": name}).stderr
    assert f"{name}: it exists and is not a profile" in message
    assert Path(name).read_bytes() == before
    assert calls_of("leaf", "app", message.split("the profile is in ")[1].strip()) == 5


def test_an_empty_file_and_a_profile_of_glibc_are_overwritten(program: Path) -> None:
    Path("empty").touch()
    run(build_case("short_run.c", runtime=()))
    for name in ("empty", "gmon.out"):
        assert not run(program, "quick", "5", env={"ARCPROF_OUT": name}).stderr
        assert calls_of("leaf", program, name) == 5


@pytest.mark.parametrize("redirection", ["", "2>&-"])
def test_no_message_goes_into_the_programs_own_file(program: Path, redirection: str) -> None:
    run("sh", "-c", f'exec "$0" reuses_stderr {redirection}', program,
        env={"ARCPROF_OUT": "missing/out"})
    assert Path("data").read_text("ascii") == "payload"


def test_a_failed_write_says_why_and_harms_nothing(program: Path) -> None:
    run(program, "quick", "5")
    old = Path("gmon.out").read_bytes()
    message = run(program, "limits_file_size", status=7).stderr
    assert "gmon.out: File too large" in message
    assert Path("gmon.out").read_bytes() == old
    assert files() == ["gmon.out", "gmon.out.N.live"]
    assert calls_of("before", program, message.split("the profile is in ")[1].strip()) == 1


@pytest.mark.parametrize("path, cause", [("missing/out", "No such file"), (".", "Is a directory"),
                                         ("x" * 5000, "too long")], ids=range(3))
def test_an_impossible_path_is_explained(program: Path, path: str, cause: str) -> None:
    assert cause in run(program, "dumps", env={"ARCPROF_OUT": path}, status=1).stderr
    assert files() == []


def test_stop_and_start(program: Path) -> None:
    run(program, "stops_and_starts")
    assert marks(program) == (1, 0, 1) and calls_of("dropped", program) == 0
    assert_time(arcprof("-b", program).stdout, 0.1, points=15, kept=100)


def test_reset(program: Path) -> None:
    run(program, "resets")
    assert counts(program) == {"leaf": 3, "kept": 1}
    assert_time(arcprof("-b", program).stdout, 0.1, points=15, kept=100)


def test_dump(program: Path) -> None:
    with paused(program, "dumps"):
        assert marks(program, "gmon.out") == (1, 0, 0)
    assert files() == ["gmon.out"]
    assert marks(program) == (1, 0, 1)


@pytest.mark.parametrize("runtime", [SHARED, ["-static", *ARCHIVE]], ids=["shared", "static"])
def test_the_classic_calls(tmp_path_factory: pytest.TempPathFactory, runtime: list[str]) -> None:
    program = build_program(tmp_path_factory, "files", "-O1", runtime=runtime)
    run(program, "cleans_up_in_handler", status=15)
    assert files() == ["gmon.out"] and marks(program) == (1, 0, 0)
    run(program, "starts_by_hand")
    assert files() == ["first.out", "gmon.out"]
    assert (marks(program, "first.out"), marks(program, "gmon.out")) == ((1, 0, 0), (0, 0, 1))
