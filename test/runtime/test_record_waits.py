"""arcprof record measures waiting by stack, in programs that time their own waits."""

import os
import re
import signal
import subprocess
import time
from collections import defaultdict
from pathlib import Path

import pytest
from pytest import approx

from support.commands import ARCHIVE, ARCPROF, CASES, Word, arcprof, build_case, run
from support.recording import (UNPRIVILEGED, build_program, copy_arcprof, folded_stacks,
                               public_folder, record, refusing_perf_events, seconds_in)
from support.report_text import flat_profile
from support.served import serving

KINDS = {"on_mutex": "lock wait", "on_condition": "lock wait", "on_pipe": "read wait",
         "on_poll": "poll wait", "on_sleep": "sleep", "on_child": "child wait"}


@pytest.mark.parametrize("flags", [[], ["-pg"]], ids=["plain", "pg"])
@pytest.mark.parametrize("confined", [False, True], ids=["free", "unprivileged_without_perf"])
def test_wall_shares_are_within_three_points(flags: list[str], confined: bool) -> None:
    with public_folder() as folder:
        program = build_program("waits.c", *flags, output=str(folder / "prog"))
        prefix = [*UNPRIVILEGED, *refusing_perf_events(folder=folder)] if confined else []
        output = run(*prefix, copy_arcprof(folder), "record", program, "5", cwd=folder).stdout
        stacks = folded_stacks("--time=wall", "--thread=main", "--process=1", folder / "gmon.out")
    truth: dict[str, float] = defaultdict(float)
    for name, seconds in map(str.split, output.splitlines()):
        truth[name] += float(seconds)
    whole = sum(stacks.values())
    assert whole == approx(truth["all"], rel=0.03)
    # On a busy machine the ticks may miss a burst of work, so only the total of CPU time is sure.
    running = whole - seconds_in(stacks, "( wait|<sleep)>$")
    assert running / whole == approx(0.15 / truth["all"], abs=0.03)
    assert seconds_in(stacks, ";main;compute") > 0
    for name, kind in KINDS.items():
        share = seconds_in(stacks, f"^_start;.*;main;{name};.*<{kind}>$") / whole
        assert share == approx(truth[name] / truth["all"], abs=0.03), name


@pytest.mark.parametrize("compiler", ["gcc -O2 -pg", "gcc -O0", "gcc -O2", "gcc -static -O0",
                                      "gcc -fno-omit-frame-pointer -fstack-clash-protection",
                                      "clang -O2 -fno-omit-frame-pointer"])
def test_stacks_are_right_without_the_frame_pointer(compiler: str) -> None:
    name, *flags = compiler.split()
    record(build_program("wait_frames.c", *flags, output="prog", compiler=name))
    stacks = folded_stacks("--time=wait", "gmon.out")
    own = r"main|calls_\w+|\w+_frame|litter|nothing|recurse|raises|handler|<cut stack>"
    paths = {" ".join(name for name in stack.split(";") if re.fullmatch(own, name))
             for stack in stacks if stack.endswith("<sleep>")}
    # Nothing tells where a frame of variable size ends if its caller does not name it.
    assert len(paths & (unsure := {"main calls_pointer variable_frame",
                                   "<cut stack> variable_frame"})) == 1
    assert paths - unsure == {
        "main calls_large large_frame", "main calls_variable variable_frame",
        "main calls_pointer large_frame", "main" + " recurse" * 501, "main raises handler"}


def test_a_wait_in_the_constructor_of_a_library_has_a_whole_stack() -> None:
    Path("early.c").write_text("#include <unistd.h>\n__attribute__((constructor)) void early(void)"
                               " { usleep(200000); }\n", encoding="ascii")
    Path("main.c").write_text("int main(void) { return 0; }\n", encoding="ascii")
    run("gcc", "-shared", "-fPIC", "early.c", "-o", "libearly.so")
    run("gcc", "main.c", "-Wl,--no-as-needed", Path("libearly.so").resolve(), "-o", "prog")
    record("./prog")
    stacks = folded_stacks("--time=wait", "gmon.out")
    assert seconds_in(stacks, ";early;.*<sleep>") > 0.1 and seconds_in(stacks, "<cut stack>") == 0


def test_waits_shorter_than_the_looks_get_their_shares() -> None:
    """A look comes every 4 to 10 ms, so about 600 find the naps, and 9 points are 5 errors."""
    run(ARCPROF, "record", build_program("server.c", output="prog"), stdin="p1000\n")
    stacks = folded_stacks("--time=wait", "gmon.out")
    short, long = (seconds_in(stacks, f"{name};.*<sleep>") for name in ("short_nap", "long_nap"))
    assert 4 < short + long < 4.5 and short / (short + long) == approx(0.26, abs=0.09)


def test_time_without_a_cpu_has_its_own_row() -> None:
    """On one CPU, each of two programs waits while the other runs."""
    build_program("burn.c", output="prog")
    record("taskset", "-c", str(min(os.sched_getaffinity(0))), "sh", "-c",
           "./prog 300 & ./prog 300; wait")
    stacks = folded_stacks("--time=wait", "--process=prog", "gmon.out")
    assert stacks["<CPU wait>"] > 0.4 and sum(stacks.values()) - stacks["<CPU wait>"] < 0.1


def test_a_stopped_program_is_not_taken_to_wait_for_anything() -> None:
    with serving(ARCPROF, "record", build_program("server.c", output="prog")) as server:
        os.kill(server.pid, signal.SIGSTOP)
        time.sleep(0.3)
        os.kill(server.pid, signal.SIGCONT)
        server.stop()
    assert seconds_in(folded_stacks("--time=wait", "gmon.out"), "main;.*<stopped>") > 0.2


def test_a_thousand_idle_threads_are_one_group_and_bury_nothing() -> None:
    with serving(ARCPROF, "record", build_program("server.c", output="prog")) as server:
        server.ask("i1000", "p250")
        server.stop()
    result = arcprof("--time=wall", "gmon.out")
    assert "in 1001 threads" in result.stderr
    main, pool = (line for line in result.stderr.splitlines() if " waited " in line)
    assert re.search("thread main .* of <sleep> in long_nap", main)
    assert re.search(r"threads idle \(1000\) .* of <signal wait> in idle", pool)
    assert seconds_in(folded_stacks("--time=wait", "--thread=idle", "gmon.out"), "idle") > 900


def test_a_process_that_is_not_dumpable_has_waits_without_stacks_and_stays_so() -> None:
    with public_folder() as folder:
        program = build_program("server.c", output=str(folder / "prog"))
        with serving(*UNPRIVILEGED, copy_arcprof(folder), "record", program, cwd=folder) as server:
            server.ask("u", "p150")
            assert Path(f"/proc/{server.pid}/mem").stat().st_uid == 0
            server.stop()
        result = arcprof("-bp", "--time=wait", "--thread=main", folder / "gmon.out")
    assert flat_profile(result.stdout)["<hidden wait>"].seconds == approx(0.65, abs=0.1)
    assert "not dumpable" in result.stderr


@pytest.mark.parametrize("prefix", [[], ["unshare", "-rpf"], ["sh", "-c", 'sleep 0.1; exec "$0"']],
                         ids=["alone", "pid_namespace", "after_exec"])
def test_waits_and_cpu_time_of_one_thread_are_in_one_row(prefix: list[Word]) -> None:
    record(*prefix, build_case("waiting.c", runtime=()))
    rows = flat_profile(arcprof("-bp", "--time=wall", "--by=thread", "--process=prog",
                                "gmon.out").stdout)
    assert [name for name, row in rows.items() if row.seconds > 0.1] == [next(iter(rows))]
    stacks = folded_stacks("--time=wall", "--process=prog", "gmon.out")
    assert seconds_in(stacks, "main;wait_for_device;.*<sleep>") == approx(0.8, abs=0.08)


def test_the_default_report_leads_to_the_wait_and_its_time_for_each_call() -> None:
    record(build_case("waiting.c", runtime=()))
    result = arcprof("-b", "gmon.out")
    assert "<sleep>" not in result.stdout
    command = re.findall(r"to see where: arcprof (.*)", result.stderr)
    if not command:  # On a very busy machine, the thread may have waited longer for a CPU.
        assert folded_stacks("--time=wait", "gmon.out")["<CPU wait>"] > 0.5
        return
    report = arcprof("-bp", *command[0].split()).stdout
    per_call = float(re.findall(r" 4 +[\d.]+ +([\d.]+) +wait_for_device", report)[0])
    assert per_call * (1 if "ms/call" in report else 1000) == approx(200, abs=20)


def test_a_linked_run_says_that_record_shows_its_waits() -> None:
    run("gcc", "-O2", "-pg", CASES / "waiting.c", *ARCHIVE, "-o", "prog")
    subprocess.run("./prog", check=True)
    waited = re.findall(r"waited for ([\d.]+) s.*'arcprof record'", arcprof("prog").stderr)
    assert float(waited[0]) >= 0.79
