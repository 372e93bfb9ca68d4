"""--delay, --duration and -p record a part of a run, with exact counts where there are any."""

import os
import re
import time
from pathlib import Path

import pytest
from pytest import approx

from support.commands import ARCHIVE, ARCPROF, arcprof, run
from support.recording import (build_program, folded_stacks, refusing_perf_events, seconds_in,
                               stored_times)
from support.report_text import call_counts
from support.served import attached, serving


def counts(profile: str) -> dict[str, int]:
    calls = call_counts(arcprof("-bp", profile).stdout)
    return {name: calls[name] for name in ("warm", "hot", "late") if name in calls}


def elapsed(profile: str) -> float:
    return int(re.findall(r" elapsed_ns=(\d+)", arcprof("dump", profile).stdout)[0]) / 1e9


@pytest.mark.parametrize("flags, options", [(["-pg"], []), ([], ["--calls"]), (["-static"], [])],
                         ids=["pg", "calls", "static"])
def test_a_window_has_only_its_own_calls_and_time(flags: list[str], options: list[str]) -> None:
    program = build_program("server.c", *flags, output="prog")
    with serving(ARCPROF, "record", "--delay=2", "--duration=2.5", *options, program) as server:
        start = time.monotonic()
        server.ask("w1000", "h5", "t40", "k40")
        time.sleep(start + 2.4 - time.monotonic())
        server.ask("h700", "b200")
        while "wrote gmon.out" not in (message := server.message()):
            assert message
        written = Path("gmon.out").read_bytes()
        assert server.ask("l9", "h9") == server.pid
        assert "wrote" not in server.stop()
    assert Path("gmon.out").read_bytes() == written
    assert counts("gmon.out") == ({} if "-static" in flags else {"hot": 700})
    assert elapsed("gmon.out") == approx(2.5, abs=0.2)
    assert stored_times().total() == approx(0.2, abs=0.06)
    stacks = folded_stacks("--time=wall", "gmon.out")
    assert sum(stacks.values()) == approx(elapsed("gmon.out"), abs=0.1)
    assert seconds_in(stacks, "in_thread|in_kernel") == 0
    assert "in 1 thread" in arcprof("gmon.out").stderr


def test_a_command_that_ends_before_the_delay_replaces_no_profile() -> None:
    arcprof("record", "true")
    before = Path("gmon.out").read_bytes()
    assert "ended before the --delay" in arcprof("record", "--delay=60", "true", status=1).stderr
    assert Path("gmon.out").read_bytes() == before


def test_the_status_is_the_commands_after_the_duration_too() -> None:
    arcprof("record", "--duration=0.1", "sh", "-c", "sleep 0.5; test -s gmon.out && exit 7",
            status=7)


@pytest.mark.parametrize("words, advice", [
    ("--duration=0 true", "seconds"), ("--delay=-1 true", "seconds"), ("--delay=5m true", "5m"),
    ("--duration=nan true", "seconds"), ("-p nginx", "whole number"), ("-p 0", "whole number"),
    ("--pid=", "whole number"), ("-p SELF sleep 5", "--duration"), ("--calls -p SELF", "--delay")])
def test_bad_options_are_refused(words: str, advice: str) -> None:
    arguments = words.replace("SELF", str(os.getpid())).split()
    assert advice in arcprof("record", *arguments, status=2).stderr
    assert not os.listdir()


def test_a_process_that_does_not_exist_is_refused() -> None:
    assert "no process 2147483647" in arcprof("record", "-p", "2147483647", status=1).stderr


def test_attaching_to_the_runtime_gives_exact_counts_without_perf_events() -> None:
    with serving(build_program("server.c", "-pg", *ARCHIVE, output="prog")) as server:
        server.ask("w1000", "h5", "t100")
        with attached(server.pid, [*refusing_perf_events("kill"), ARCPROF]) as messages:
            server.ask("h700", "f200", "p50")
        server.ask("l9")
        server.stop()
    assert len(messages) == 2 and counts("out") == {"hot": 700}
    stacks = folded_stacks("--time=wall", "out")
    assert stored_times("out").total() == approx(0.2, abs=0.05)
    assert seconds_in(stacks, "in_child;burn") > 0.1 and seconds_in(stacks, "in_thread") == 0
    assert seconds_in(stacks, "main;serve;.*_nap;.*<sleep>") == approx(0.21, abs=0.05)
    assert counts("gmon.out") == {"warm": 1000, "hot": 705, "late": 9}


def test_attaching_to_a_child_leaves_out_its_parent() -> None:
    with serving(build_program("server.c", "-pg", *ARCHIVE, output="prog")) as server:
        with attached(server.ask("c3")):
            server.ask("h700", "p25")
        server.stop()
    assert counts("out") == {"hot": 700} and "late" in counts("gmon.out")


def test_the_counts_of_a_process_that_ends_while_it_is_recorded_are_kept() -> None:
    with serving(build_program("server.c", "-pg", *ARCHIVE, output="prog")) as server:
        with attached(server.pid):
            server.ask("h700")
            server.stop()
    assert counts("out") == {"hot": 700}


def test_a_duration_ends_an_attachment_to_several_processes() -> None:
    program = build_program("server.c", output="prog")
    with serving(program) as first, serving(program) as second:
        first.ask("i2")
        thread = max(map(int, os.listdir(f"/proc/{first.pid}/task")))
        run(ARCPROF, "record", "--duration=0.5", "-p", f"{thread},{second.pid}")
    for pid in (first.pid, second.pid):
        stacks = folded_stacks("--time=wait", f"--process={pid}", "--thread=main", "gmon.out")
        assert seconds_in(stacks, "main;.*<read wait>") == approx(elapsed("gmon.out"), abs=0.05)
    assert "in 4 threads" in arcprof("gmon.out").stderr
