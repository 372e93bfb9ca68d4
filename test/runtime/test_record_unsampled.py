"""arcprof record accounts for all CPU time of a command, by program and cause.

The programs burn a set amount of CPU time, and bash's `times` gives the kernel's total. Perf
events are refused, since they would sample most of these programs; see test_record_outside.py."""

import os
import re
import shutil
from pathlib import Path
from typing import Callable

import pytest
from pytest import approx

from support.commands import ARCHIVE, ARCPROF, CASES, Word, arcprof, run
from support.recording import (NOBODY, UNPRIVILEGED, Times, build_go_tool, build_program,
                               copy_arcprof, public_folder, record, record_without_perf,
                               stored_times)

# What a shell, the loader and the rounding to whole samples may add to a program's seconds.
SLACK = 0.04
WORDS_FOR_CAUSE = {"static": "statically linked", "other_machine": "another instruction set",
                   "environment": "cleared environment", "other_root": "chroot",
                   "no_libc": "does not use the C library", "sandboxed": "seccomp filter"}


def reported_percent(cause: str) -> float:
    """The share of the time that the report's summary gives to `prog` with this cause."""
    summary = arcprof("gmon.out").stderr
    line = re.search(rf"([\d.]+)% .* not sampled in prog: .*{WORDS_FOR_CAUSE[cause]}", summary)
    assert line, summary
    return float(line[1])


def record_script(script: str) -> Times:
    """Records a script, and checks that the profile's total is the kernel's."""
    output = record_without_perf("bash", "-ec", f"{script}\ntimes").stdout
    used = sum(60 * int(minutes) + float(seconds)
               for minutes, seconds in re.findall(r"(\d+)m([\d.]+)s", output))
    times = stored_times()
    assert times.total() == approx(used, abs=0.02, rel=0.01)
    return times


def static_program() -> list[Word]:
    return [build_program("burn.c", "-static", output="prog")]


def static_pie_program() -> list[Word]:
    return [build_program("burn.c", "-static-pie", output="prog")]


def program_of_another_machine() -> list[Word]:
    return [build_program("burn.c", "-static", output="prog", compiler="i686-linux-gnu-gcc")]


def program_without_environment() -> list[Word]:
    return ["env", "-i", build_program("burn.c", output="prog")]


def program_without_preload() -> list[Word]:
    return ["env", "-u", "LD_PRELOAD", build_program("burn.c", output="prog")]


def program_that_cannot_see_the_folder() -> list[Word]:
    """It runs in a mount namespace that has an empty folder in the place of record's."""
    script = Path("hide")
    script.write_text('mount -t tmpfs none "${ARCPROF_OUT%/*/*}"; exec "$@"\n', encoding="ascii")
    return ["unshare", "-rm", "sh", "-e", script, build_program("burn.c", output="prog")]


def static_go_program() -> list[Word]:
    return [build_go_tool("prog", "exe")]


def go_program_as_pie() -> list[Word]:
    return [build_go_tool("prog", "pie")]


@pytest.mark.parametrize("build, cause", [
    (static_program, "static"), (static_pie_program, "static"),
    (program_of_another_machine, "other_machine"), (program_without_environment, "environment"),
    (program_without_preload, "environment"), (program_that_cannot_see_the_folder, "other_root"),
    (static_go_program, "no_libc"), (go_program_as_pie, "no_libc")])
def test_a_program_that_cannot_be_sampled_has_its_time_and_cause(
        build: Callable[[], list[Word]], cause: str) -> None:
    command = " ".join(map(str, build()))
    build_program("burn.c", output="sampled")
    times = record_script(f"./sampled 200; {command} 400; ./sampled 100")
    assert times.obstacles() == {("prog", cause)}
    assert times.unsampled["prog", cause] == approx(0.4, abs=SLACK)
    assert reported_percent(cause) == approx(100 * 0.4 / 0.7, abs=7)
    assert times.sampled["sampled"] + times.unsampled["sampled", ""] == approx(0.3, abs=SLACK)


@pytest.mark.parametrize("build, cause, advice", [
    (static_program, "static", "-larcprof"), (static_go_program, "no_libc", "cgo"),
    (program_of_another_machine, "other_machine", "another machine")])
@pytest.mark.parametrize("ms", [0, 200])
def test_a_command_that_cannot_be_sampled_is_explained_and_measured(
        build: Callable[[], list[Word]], cause: str, advice: str, ms: int) -> None:
    messages = record_without_perf(*build(), str(ms)).stderr
    assert advice in messages and "seccomp filter forbids perf events" in messages
    times = stored_times()
    assert list(times.unsampled) == [("prog", cause)] and not times.sampled
    assert times.total() == approx(ms / 1000, abs=SLACK)
    summary = arcprof("gmon.out").stderr
    assert "cannot be read" not in summary
    assert ms == 0 or reported_percent(cause) == 100


def test_a_set_id_program_is_explained_and_measured() -> None:
    """The kernel hides most of such a process from the user who started it."""
    with public_folder() as folder:
        if os.geteuid() == 0:
            program = build_program("burn.c", output=str(folder / "prog"))
            os.chown(program, NOBODY - 1, NOBODY - 1)
            program.chmod(0o4755)
            command, seconds = [str(program), "300"], 0.3
        else:
            command, seconds = ["mount", "--version"], 0
        assert "set-id" in run(*UNPRIVILEGED, copy_arcprof(folder), "record", *command,
                               cwd=folder).stderr
        times = stored_times(folder / "gmon.out")
    assert list(times.unsampled) == [(Path(command[0]).name, "set_id")]
    assert times.total() == approx(seconds, abs=SLACK)


def test_programs_that_run_side_by_side_keep_their_own_times() -> None:
    static_program()
    build_program("burn.c", output="plain")
    shutil.copy("plain", "cleared")
    times = record_script("./prog 600 & env -i ./cleared 300 & ./plain 200; wait")
    assert times.unsampled["prog", "static"] == approx(0.6, abs=SLACK)
    assert times.unsampled["cleared", "environment"] == approx(0.3, abs=SLACK)


def test_time_before_an_exec_stays_with_the_earlier_program() -> None:
    static_program()
    times = record_script("""perl -e '$x++ while (times)[0] < 0.2; exec "./prog", 300'""")
    assert times.unsampled["prog", "static"] == approx(0.3, abs=SLACK)


def test_short_processes_that_cannot_be_sampled_are_found() -> None:
    """Each ends before the next poll, so most are never seen."""
    static_program()
    times = record_script("for i in {1..400}; do ./prog 3; done")
    assert times.obstacles() == {("prog", "static")}
    assert 0.9 * 1.2 < times.unsampled["prog", "static"] < times.total()


def test_the_starts_of_many_short_programs_are_theirs() -> None:
    times = record_script("for i in {1..1000}; do /bin/true; done")
    assert not times.obstacles()
    assert {program for program, _ in times.unsampled} <= {"bash", "true"}


def test_a_program_with_its_own_runtime_has_no_obstacle() -> None:
    build_program("burn.c", "-pg", "-static", *ARCHIVE, output="prog")
    times = record_script("./prog 300")
    assert not times.obstacles() and times.sampled["prog"] > 0.2


def test_a_server_that_overwrites_its_environment_has_no_obstacle() -> None:
    times = record_script("""perl -e '$0 = "x" x 99999; fork; $x++ while (times)[0] < 0.2; wait'""")
    assert not times.obstacles() and times.sampled["perl"] > 0.3


def test_children_that_nobody_waits_for_are_counted() -> None:
    """The kernel's total lacks the children of a process that ignores SIGCHLD."""
    static_program()
    record_without_perf("perl", "-e", '$SIG{CHLD} = "IGNORE"; fork or exec "./prog", 500; wait')
    assert stored_times().unsampled["prog", "static"] == approx(0.5, abs=SLACK)


def test_a_pid_namespace_does_not_count_time_twice() -> None:
    build_program("burn.c", output="prog")
    times = record_script("unshare -rpf ./prog 400")
    assert not times.obstacles() and times.total() == approx(0.4, abs=SLACK)


def test_the_total_is_right_without_proc_of_our_own() -> None:
    """In a pid namespace that has kept the outer /proc, no process can be looked up."""
    run("unshare", "-rpf", ARCPROF, "record", *static_program(), "300")
    assert stored_times().total() == approx(0.3, abs=SLACK)


def test_paused_time_is_not_unsampled() -> None:
    build_program("pausing.c", output="prog")
    record("./prog")
    assert stored_times().total() == approx(0.3, abs=SLACK)


def test_time_in_a_sandbox_has_that_cause() -> None:
    run("gcc", "-O2", CASES / "sandbox.c", "-o", "prog")
    times = record_script("./prog")
    assert times.obstacles() == {("prog", "sandboxed")}
    assert times.unsampled["prog", "sandboxed"] == approx(0.3, abs=SLACK)
    assert reported_percent("sandboxed") > 85


@pytest.mark.parametrize("mode", ["exe", "pie"])
def test_go_with_cgo_is_sampled(mode: str) -> None:
    """Go's threads sleep often, so each ends a few ticks short of its CPU time, and on a busy
    machine one may fall into step with the tick. The total shows that none of that is lost."""
    build_go_tool("prog", mode, cgo=True)
    times = record_script("./prog 2000")
    assert not times.obstacles() and times.unsampled["prog", ""] < 0.25 * times.total()
    assert "sha256" in arcprof("-bp", "gmon.out").stdout
