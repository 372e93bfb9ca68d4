"""Processes that the runtime cannot enter are sampled from outside, through perf events."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from pytest import approx

from support.commands import ARCPROF, BUILD, CASES, Word, arcprof, run
from support.recording import (UNPRIVILEGED, build_go_tool, build_program, copy_arcprof,
                               folded_stacks, public_folder, record, refusing_perf_events,
                               seconds_in, stored_times, wait_until)
from support.served import attached, serving

# Of a program's seconds, those before the recorder has found it, and the error of the samples.
SLACK = 0.1


@pytest.mark.parametrize("flags, prefix", [(["-static"], []), (["-static-pie"], []),
                                           (["-static", "-O0"], []), ([], ["env", "-i"])])
def test_a_child_is_sampled_within_the_same_recording(flags: list[str], prefix: list[str]) -> None:
    build_program("server.c", *flags, output="prog")
    build_program("burn.c", output="plain")
    script = f"./plain 200; echo b400 | {' '.join(prefix)} ./prog"
    assert len(record("sh", "-c", script).stderr.splitlines()) == 1
    times = stored_times()
    assert not times.obstacles() and times.total() == approx(0.6, abs=0.05)
    stacks = folded_stacks("--process=prog", "gmon.out")
    assert seconds_in(stacks, "^_start;.*;main;serve;burn") == approx(0.4, abs=SLACK)


def test_a_command_is_sampled_from_its_start_with_its_threads_and_children() -> None:
    program = build_program("server.c", "-static", output="prog")
    run(ARCPROF, "record", program, stdin="t200\n" + "f4\n" * 50, env={"ARCPROF_HZ": "2000"})
    stacks = folded_stacks("gmon.out")
    assert seconds_in(stacks, "in_thread;burn") == approx(0.2, abs=0.04)
    assert seconds_in(stacks, "main;serve;in_child;burn") == approx(0.2, abs=0.05)
    assert seconds_in(folded_stacks("--thread=in_thread", "gmon.out"), "burn") > 0.15


@pytest.mark.parametrize("flags", [["-static"], []], ids=["static", "dynamic"])
def test_a_thread_is_named_for_its_start_and_not_its_last_sample(flags: list[str]) -> None:
    program = build_program("server.c", *flags, output="prog")
    run(ARCPROF, "record", "env", "-i", program, stdin="b100\ne200\n")
    stacks = folded_stacks("--thread=with_destructor", "gmon.out")
    assert seconds_in(stacks, "with_destructor;burn") > seconds_in(stacks, "at_thread_exit") > 0


def test_a_guest_with_the_runtime_is_not_counted_again_in_its_host() -> None:
    """The loader stands in for an emulator, which is sampled before its guest has started."""
    program = build_program("burn.c", output="prog")
    loader = re.findall(r"interpreter: (.*)]", run("readelf", "-l", program).stdout)[0]
    Path("slow.c").write_text("#include <time.h>\nunsigned la_version(unsigned version)"
                              " { while (clock() < 200000); return version; }\n", encoding="ascii")
    run("gcc", "-shared", "-fPIC", "slow.c", "-o", "slow.so")
    record("env", "-u", "LD_PRELOAD", loader, "--audit", "./slow.so", "--preload",
           BUILD / "libarcprof.so", program, "600")
    assert 0.55 < stored_times().total() < 0.9


def test_a_child_with_the_runtime_is_not_counted_twice() -> None:
    Path("launcher.c").write_text("#include <stdlib.h>\nint main(void) { return system("
                                  '"./plain 300; ./plain 5; ./plain 5"); }\n', encoding="ascii")
    run("gcc", "-static", "launcher.c", "-o", "launcher")
    build_program("burn.c", output="plain")
    record("./launcher")
    assert stored_times().total() == approx(0.31, abs=0.04)


@pytest.mark.parametrize("mode", ["exe", "pie"])
def test_the_stacks_of_go_are_whole(mode: str) -> None:
    run(ARCPROF, "record", build_go_tool("prog", mode), "700", env={"ARCPROF_HZ": "1000"})
    stacks = folded_stacks("gmon.out")
    hashing = seconds_in(stacks, r"sha256\.block")
    assert hashing > 0.3 and seconds_in(stacks, "<cut stack>") < 0.02
    assert hashing == seconds_in(
        stacks, r"^runtime\.goexit.*;main\.main\.func.*;crypto/sha256\.Sum256;(.*;)?"
        r"crypto/(internal/fips140/)?sha256\.\(\*[dD]igest\)\.Write;.*sha256\.block")
    waits = folded_stacks("--time=wait", "gmon.out")
    assert seconds_in(waits, r"^runtime\.mstart.*;runtime\.sysmon;") > 0


def test_a_sandboxed_program_is_sampled() -> None:
    run("gcc", "-O2", CASES / "sandbox.c", "-o", "prog")
    record("./prog")
    times = stored_times()
    assert times.sampled["prog"] == approx(0.3, abs=SLACK) and times.total() < 0.35
    assert "after which it was not sampled" not in arcprof("gmon.out").stderr


def test_a_program_of_another_machine_has_its_functions_without_callers() -> None:
    record(build_program("burn.c", "-static", output="prog", compiler="i686-linux-gnu-gcc"), "300")
    assert seconds_in(folded_stacks("gmon.out"), "^<[^;]*>;burn$") == approx(0.3, abs=SLACK)


def traces(pid: int) -> list[object]:
    status = Path(f"/proc/{pid}/status").read_text("ascii")
    return [re.findall(r"^(?:Sig[BIC]|Tracer|Threads).*", status, re.MULTILINE),
            sorted(os.listdir(f"/proc/{pid}/fd")), Path(f"/proc/{pid}/maps").read_text("utf-8")]


def test_attaching_records_only_the_window_and_leaves_no_trace() -> None:
    with serving(build_program("server.c", output="prog")) as server:
        server.ask("t100", "d1")
        before = traces(server.pid)
        with attached(server.pid):
            server.ask("b300", "f200", "d100")
        assert traces(server.pid) == before
    stacks = folded_stacks("out")
    assert sum(stacks.values()) == approx(0.6, abs=0.05) and seconds_in(stacks, "in_thread") == 0
    assert seconds_in(stacks, "^_start;.*;main;serve;burn") == approx(0.3, abs=0.04)
    assert seconds_in(stacks, "^_start;.*;main;serve;in_child;burn") == approx(0.2, abs=0.04)
    assert seconds_in(stacks, "^<cut stack>;(deep;){5,}burn") == approx(0.1, abs=0.03)


def test_a_program_that_was_replaced_on_disk_keeps_its_names() -> None:
    with serving(build_program("server.c", output="prog")) as server:
        os.rename(build_program("burn.c", output="newer"), "prog")
        with attached(server.pid):
            server.ask("b100")
    assert seconds_in(folded_stacks("out"), "main;serve;burn") > 0.05


def test_a_program_in_a_container_keeps_its_names() -> None:
    build_program("server.c", output="built")
    os.mkdir("inside")
    script = "mount -t tmpfs none inside; cp built inside/prog; rm built; exec inside/prog"
    with serving("unshare", "-rmpf", "sh", "-ec", script) as server:
        with attached(server.process.pid):
            server.ask("b100")
    assert seconds_in(folded_stacks("out"), "main;serve;burn") > 0.05


def test_kernel_time_goes_to_its_caller_or_else_to_a_row_of_its_own() -> None:
    may_see_kernel = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text("ascii")) < 2
    with public_folder() as folder:
        program = build_program("server.c", output=str(folder / "prog"))
        prefixes: list[list[Word]] = [UNPRIVILEGED, []]
        for prefix in prefixes:
            with serving(*prefix, program) as server:
                with attached(server.pid, [*prefix, copy_arcprof(folder)], cwd=folder):
                    server.ask("k300", "b100")
            stacks = folded_stacks(folder / "out")
            is_hidden = not may_see_kernel and (bool(prefix) or os.geteuid() != 0)
            row = "^<kernel>$" if is_hidden else "serve;in_kernel;"
            assert seconds_in(stacks, row) == approx(0.3, abs=0.04)
            assert seconds_in(stacks, "serve;burn") == approx(0.1, abs=0.03)
            assert ("perf_event_paranoid=1" in arcprof(folder / "out").stderr) == is_hidden
            (folder / "out").unlink()


@pytest.mark.parametrize("action", ["refuse", "kill"])
def test_without_perf_events_the_waits_and_the_total_are_still_recorded(action: str) -> None:
    with serving(build_program("server.c", output="prog")) as server:
        with attached(server.pid, [*refusing_perf_events(action), ARCPROF]) as messages:
            server.ask("b200", "p50")
    assert "kernel.perf_event_paranoid=2" in messages[0]
    assert stored_times("out").unsampled["prog", "events_refused"] == approx(0.2, abs=0.04)
    assert seconds_in(folded_stacks("--time=wait", "out"), "main;serve;.*<sleep>") > 0.15


def test_a_process_that_is_not_dumpable_has_its_times_and_the_cause() -> None:
    with public_folder() as folder:
        program = build_program("server.c", output=str(folder / "prog"))
        with serving(*UNPRIVILEGED, program) as server:
            server.ask("u")
            with attached(server.pid, [*UNPRIVILEGED, copy_arcprof(folder)], folder) as messages:
                server.ask("b200", "p50")
        shutil.move(folder / "out", "out")
    assert "not dumpable" in messages[0] and "sudo" in messages[0]
    stacks = folded_stacks("--time=wall", "--thread=main", "out")
    assert seconds_in(stacks, "<unsampled>") == approx(0.2, abs=0.04)
    assert seconds_in(stacks, "<hidden wait>") > 0.15


def test_records_that_a_full_ring_drops_are_counted() -> None:
    """The recorder is stopped, so that it cannot drain the rings."""
    with serving(build_program("server.c", output="prog")) as server, subprocess.Popen(
            [ARCPROF, "record", "-p", str(server.pid)], stderr=subprocess.PIPE) as recorder:
        assert recorder.stderr and b"Ctrl-C" in recorder.stderr.readline()
        recorder.send_signal(signal.SIGSTOP)
        os.sched_setaffinity(server.pid, [min(os.sched_getaffinity(0))])
        server.ask("b500")
        recorder.send_signal(signal.SIGCONT)
        # The kernel tells of a loss once there is room again, and the total is read every 100 ms.
        server.ask("p75", "b50", "p75")
        server.stop()
        wait_until(lambda: recorder.poll() == 0)
    lost = int(re.findall(r"(\d+) samples lost", arcprof("gmon.out").stderr)[0])
    times = stored_times()
    assert lost > 300 and lost / 1000 + times.sampled["prog"] == approx(0.55, abs=0.06)
    assert times.total() == approx(0.55, abs=0.04)
