"""arcprof record loses nothing to other users, chroots and full disks, and harms no file."""

import os
import re
import shutil
import signal
from pathlib import Path
from typing import Iterator

import pytest
from pytest import approx

from support.commands import ARCPROF, Result, arcprof, run
from support.recording import (build_program, copy_arcprof, public_folder, record,
                               record_without_perf, stored_times, suggested_report)
from support.report_text import call_counts

CALLS_PER_STEP = 2000

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")


def build_daemon(output: str = "prog") -> Path:
    return build_program("daemon.c", "-pg", "-pthread", output=output)


def calls_of_serve(profile: str = "gmon.out") -> int:
    return call_counts(arcprof("-bp", "prog", profile).stdout)["serve"]


@pytest.fixture(name="daemon")
def daemon_fixture() -> Iterator[Path]:
    """A program that any user can run. The current directory and TMPDIR are root's alone."""
    os.mkdir("jail")
    with public_folder() as folder:
        yield Path(shutil.copy(build_daemon(), folder))


@as_root
@pytest.mark.parametrize("steps", [
    "user serve", "serve chroot serve", "chroot user fork serve", "user serve exec serve",
    "serve fork user exec serve fork serve exec serve", "chroot user serve kill",
    "user exec serve kill"])
def test_a_daemon_loses_no_call(daemon: Path, steps: str) -> None:
    """The runtime is copied to where only root can read it, as in root's home directory."""
    messages = run(copy_arcprof(Path.cwd()), "record", daemon, *steps.split(),
                   env={"TMPDIR": os.getcwd()},
                   status=-signal.SIGKILL if "kill" in steps else 0).stderr
    assert len(messages.splitlines()) == 1
    calls = call_counts(suggested_report(messages))
    assert calls["serve"] == CALLS_PER_STEP * steps.count("serve")
    assert not list(Path().glob("arcprof-*"))


def test_a_program_that_starts_in_a_chroot_has_its_time_and_cause() -> None:
    """The loader cannot reach the runtime from there."""
    os.mkdir("jail")
    program = build_program("burn.c", output="jail/prog")
    for library in re.findall(r"/\S+", run("ldd", program).stdout):
        run("cp", "--parents", "--dereference", library, "jail")
    record_without_perf("unshare", "-r", "--root=jail", "/prog", "300")
    assert stored_times().unsampled["prog", "other_root"] == approx(0.3, abs=0.04)


def test_a_complete_profile_wins_over_a_live_file_that_could_not_grow() -> None:
    build_daemon()
    record("prlimit", "--fsize=400000", "./prog", "serve", "serve")
    assert calls_of_serve() == 2 * CALLS_PER_STEP
    assert "spilled" not in arcprof("dump", "gmon.out").stdout


def test_a_complete_live_file_wins_over_an_early_dump() -> None:
    build_daemon()
    record("./prog", "serve", "dump", "serve", "kill", status=-signal.SIGKILL)
    assert calls_of_serve() == 2 * CALLS_PER_STEP


def test_the_output_may_not_be_a_program() -> None:
    before = build_daemon().read_bytes()
    for command in (["./prog"], ["touch", "ran"]):
        assert "prog" in arcprof("record", "-o", "prog", *command, status=2).stderr
        assert "prog" in run(ARCPROF, "record", *command, env={"ARCPROF_OUT": "prog"},
                             status=2).stderr
    assert os.listdir() == ["prog"] and Path("prog").read_bytes() == before


def test_a_program_that_the_command_builds_is_not_overwritten() -> None:
    before = build_daemon().read_bytes()
    messages = arcprof("record", "-o", "app", "sh", "-c", "cp prog app; ./app serve").stderr
    assert Path("app").read_bytes() == before
    assert call_counts(suggested_report(messages))["serve"] == CALLS_PER_STEP


# The tests below run a script in a mount namespace of its own, in which TMPDIR and /dev/shm are
# small file systems. The command ./fill uses up the space of one.
SMALL_DISKS = """
export TMPDIR=/var/tmp
mount -t tmpfs -o size=70m,nr_inodes=5000 none $TMPDIR
mount -t tmpfs -o size=8m none /dev/shm
echo 'cat /dev/zero 2>/dev/null >"$1/filler" || true' >fill
chmod +x fill
"""


def with_small_disks(script: str, status: int = 0) -> Result:
    build_daemon()
    return run("unshare", "-rm", "sh", "-ec", SMALL_DISKS + script, ARCPROF, status=status)


@pytest.mark.parametrize("script", ['./fill $TMPDIR; "$0" record ./prog serve',
                                    '"$0" record bash -c "./fill $TMPDIR; ./prog serve; exit"'],
                         ids=["before", "during"])
def test_a_full_tmpdir_costs_nothing_while_there_is_room_elsewhere(script: str) -> None:
    """The shell must end by exit(), which dash does not, to save what it had to keep in memory."""
    result = with_small_disks(script + "; find /dev/shm $TMPDIR -name 'arcprof*'")
    assert len(result.stderr.splitlines()) == 1 and not result.stdout
    assert calls_of_serve() == CALLS_PER_STEP


def test_with_no_room_anywhere_the_command_is_not_started() -> None:
    """The current directory stays writable, since it is on the mount beneath."""
    script = """./fill $TMPDIR; ./fill /dev/shm; mount --rbind -o ro /tmp /tmp
                "$0" record -o $TMPDIR/out touch ran"""
    messages = with_small_disks(script, status=1).stderr
    assert "No space left" in messages and "TMPDIR" in messages
    assert not Path("ran").exists()


@pytest.mark.parametrize("fill", ["./fill /dev/shm; ./fill $TMPDIR",
                                  "(cd $TMPDIR; seq 5000 | xargs touch) 2>/dev/null"],
                         ids=["blocks", "inodes"])
def test_a_loss_to_a_full_disk_is_an_error_with_that_cause(fill: str) -> None:
    script = f'"$0" record sh -c "./prog serve; {fill}; ./prog serve"'
    message = with_small_disks(script, status=1).stderr.splitlines()[-1]
    assert "No space left" in message and "TMPDIR" in message
    assert CALLS_PER_STEP <= calls_of_serve() < 2 * CALLS_PER_STEP
