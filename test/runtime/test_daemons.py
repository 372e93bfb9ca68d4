"""Nothing is lost when a program gives up its files, and each thread has its own row."""

import os
from pathlib import Path

import pytest

from support.commands import arcprof, build_case, run
from support.report_text import flat_profile
from support.scenarios import PROGRAMS, build_program, calls_of, counts, records

NUMBERED_THREADS = 256


@pytest.fixture(scope="module", name="program")
def program_fixture(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return build_program(tmp_path_factory, "daemons", "-O1")


@pytest.mark.parametrize("scenario, prefix", [("gives_up_root", []),
                                              ("detaches_and_gives_up_root", []),
                                              ("changes_root", ["unshare", "-r"])])
def test_a_daemon_loses_nothing(program: Path, scenario: str, prefix: list[str]) -> None:
    message = run(*prefix, program, scenario, "50").stderr
    os.chmod(Path(os.getcwd()), 0o700)
    [live] = Path().glob("*.live")
    assert f"the profile is in {live.resolve()}" in message or Path("gmon.out").exists()
    found = counts(program)
    assert (found["worker"], found["leaf"], found["serve"]) == (100, 100_000, 1)
    assert flat_profile(arcprof("-bp", program).stdout)["serve"].seconds > 0.2
    heading = next(line for line in arcprof("dump", live).stdout.splitlines()
                   if line.startswith("run "))
    assert "spilled" not in heading and "unfinished" not in heading


def test_new_arcs_and_plugins_in_a_sandbox(program: Path) -> None:
    # With no constructor and no index of .eh_frame, the plugin leaves the runtime the most to do.
    build_case(PROGRAMS / "plugin.c", "-fPIC", "-shared", "-Dconstructor=unused",
               "-Wl,--no-eh-frame-hdr", output="plugin.so", runtime=())
    run(program, "meets_new_code_in_a_sandbox")
    found = counts(program)
    assert (found["leaf"], found["lib_worker"]) == (1000, 100)


def on_overlay(mount_upper: str, commands: str) -> str:
    """A script that runs commands on an overlay, and copies gmon.out back."""
    return (f"here=$PWD; mkdir lower disk merged; {mount_upper} disk; mkdir disk/upper disk/work; "
            "mount -t tmpfs none /dev/shm; mount -t overlay none merged "
            "-o lowerdir=lower,upperdir=disk/upper,workdir=disk/work; "
            f"cd merged; {commands}; cp gmon.out $here")


@pytest.mark.skipif(not os.access("/dev/loop-control", os.W_OK), reason="only root mounts images")
def test_a_full_overlay_on_btrfs_raises_no_signal(program: Path) -> None:
    run("truncate", "-s", "32M", "image")
    run("mkfs.btrfs", "-q", "--mixed", "image")
    run("unshare", "-m", "sh", "-ec", on_overlay("mount -o loop image", '"$0" fills_disk 5'),
        program)
    assert calls_of("leaf", program) == 5000


def test_an_overlay_on_tmpfs_holds_the_live_file_itself(program: Path) -> None:
    script = on_overlay("mount -t tmpfs -o size=8m none",
                        'ARCPROF_OUT=run%l "$0" fills_disk 5; test ! -L *.live; mv *.live gmon.out')
    run("unshare", "-rm", "sh", "-ec", script, program)
    assert calls_of("leaf", program) == 5000


@pytest.mark.parametrize("scenario, count", [("named_threads", 300),
                                             ("named_threads_that_stay", 20)])
def test_each_thread_keeps_its_name_and_its_calls(program: Path, scenario: str, count: int) -> None:
    run(program, scenario, str(count))
    threads = [thread for thread in records("thread") if thread["threads"] != "0"]
    numbered = range(1, min(count, NUMBERED_THREADS) + 1)
    assert {thread["name"] for thread in threads if "number" in thread} == {
        "daemons", *(f"job{number}" for number in numbered)}
    assert sum(int(thread["threads"]) for thread in threads if "number" not in thread) == (
        count - len(numbered))
    for number in (7, numbered[-1]):
        assert counts(program, f"--thread=job{number}")["leaf"] == number
    assert calls_of("leaf", program) == count * (count + 1) // 2
