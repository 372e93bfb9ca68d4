"""arcprof record."""

import os
import pty
import re
import shutil
import signal
import subprocess
from pathlib import Path
from typing import Callable, Iterator

import pytest

from support.commands import ARCHIVE, ARCPROF, BUILD, CASES, Word, arcprof, build_case, run
from support.recording import (PROGRAMS, build_program, public_folder, record, stored_times,
                               suggested_report, wait_until)
from support.report_text import call_counts, call_graph, flat_profile
from support.terminal import on_terminal

SIGNALS = PROGRAMS / "signals.c"


@pytest.fixture(autouse=True, name="temporary")
def temporary_fixture(monkeypatch: pytest.MonkeyPatch) -> Iterator[Path]:
    """Every test also shows that record leaves no temporary file."""
    with public_folder() as folder:
        monkeypatch.setenv("TMPDIR", str(folder))
        yield folder
        wait_until(lambda: not os.listdir(folder))


def start(*command: Word) -> "subprocess.Popen[str]":
    return subprocess.Popen([ARCPROF, "record", "--", *command], text=True, start_new_session=True,
                            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def executable() -> str:
    return str(re.findall(r'module id=0 .*path="[^"]*/([^"]*)"',
                          arcprof("dump", "gmon.out").stdout)[0])


def build_short_run(output: str = "prog") -> Path:
    return build_case("short_run.c", runtime=(), output=output)


def test_a_program_without_pg_gives_time_by_caller() -> None:
    run("gcc", "-O2", "-g", CASES / "inclusive.c", "-o", "prog")
    graph = call_graph(suggested_report(record("./prog").stderr))
    assert graph["costly"].percent > 95 and graph["work"].calls is None
    assert sorted(os.listdir()) == ["gmon.out", "prog"]


@pytest.mark.parametrize("runtime", [[], ARCHIVE, ["-static", *ARCHIVE]],
                         ids=["glibc", "archive", "static"])
def test_a_pg_program_gives_counts_once(runtime: list[str]) -> None:
    build_case("short_run.c", runtime=runtime)
    messages = arcprof("record", "-o", "my prófile", "./prog").stderr
    assert len(messages.splitlines()) == 1
    assert call_counts(suggested_report(messages))["parse"] == 1
    assert sorted(os.listdir()) == ["my prófile", "prog"]


def test_a_pg_library_is_counted_in_a_plain_program() -> None:
    run("gcc", "-O2", "-pg", "-fPIC", "-shared", CASES / "shared_lib.c", "-o", "libwork.so")
    run("gcc", "-O2", CASES / "shared_main.c", "./libwork.so", "-o", "prog")
    assert call_counts(suggested_report(record("./prog").stderr)) == {"lib_run": 2, "lib_worker": 8}


def test_wrappers_and_pipelines_lose_no_process() -> None:
    build_short_run()
    script = "./prog | env ./prog; (cd / && \"$OLDPWD/prog\") & seq 300000 | sort -R | tail -1"
    report = suggested_report(record("nice", "sh", "-c", script + "; exec ./prog").stderr)
    assert call_counts(report)["parse"] == 4
    assert "/sort" in arcprof("dump", "gmon.out").stdout


def test_the_busiest_program_is_the_executable() -> None:
    messages = record("sh", "-c", "true; perl -e '$x++ for 1..3e6'; /bin/true").stderr
    assert executable() == "perl"
    assert "perl_run" in call_graph(suggested_report(messages))


@pytest.mark.parametrize("options", [
    "-b", "-bzc", "-bl", "-A", "-r", "--line-times", "--inlines", "--by=module",
    *(f"--format={name}" for name in "html json pprof callgrind speedscope folded dot".split())])
def test_the_busiest_program_may_be_gone(options: str) -> None:
    build_case("control.c", runtime=(), output="gone")
    build_short_run()
    Path("script").write_text("#!/bin/sh\n./gone; ./prog; rm gone\n", encoding="ascii")
    record("sh", "script")
    for named in ("script", "prog"):
        result = arcprof(options, named, "gmon.out")
        assert "gone cannot be read" in result.stderr
        if options == "-b":
            assert call_counts(result.stdout)["parse"] == 1
            assert flat_profile(result.stdout)["<unknown in gone>"].percent > 80


@pytest.mark.parametrize("compiler", ["musl-gcc", "gcc -fsanitize=address"])
def test_other_c_libraries_and_sanitizers_start(compiler: str) -> None:
    run(*compiler.split(), CASES / "short_run.c", "-o", "prog")
    record("./prog")
    assert executable() == "prog" and not stored_times().obstacles()


def test_a_child_that_outlives_the_command_is_waited_for() -> None:
    build_case("fork.c", runtime=())
    counts = call_counts(suggested_report(record("./prog").stderr))
    assert [counts[name] for name in ("before_fork", "in_parent", "in_child")] == [1, 1, 1]


def test_an_interrupt_ends_the_wait_for_a_daemon(temporary: Path) -> None:
    build_short_run()
    with start("sh", "-c", "exec 3<&0; cat <&3 >/dev/null 2>&1 & ./prog; exit 3") as process:
        assert process.stderr and "waiting for" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait() == 3
        messages = process.stderr.read()
        assert "still running" in messages
        assert call_counts(suggested_report(messages))["parse"] == 1
        os.killpg(process.pid, signal.SIGKILL)
    shutil.rmtree(next(temporary.iterdir()))


@pytest.mark.parametrize("how, status", [("kill", -signal.SIGKILL), ("segv", -signal.SIGSEGV)])
def test_a_sudden_end_gives_a_finished_profile_and_the_same_status(how: str, status: int) -> None:
    build_case("sudden_end.c", runtime=())
    record("./prog", how, status=status)
    result = arcprof("-b", "prog")
    assert call_counts(result.stdout)["serve"] == 5
    assert "live" not in result.stderr and "unfinished" not in result.stderr


def test_the_top_functions_are_shown_on_a_terminal_alone() -> None:
    program = build_program("burn.c", output="prog")
    assert "burn" not in record(program, "100").stderr
    assert re.search(r"%.* burn\b.*wrote gmon.out", on_terminal(ARCPROF, "record", program, "100"),
                     re.DOTALL)


def test_streams_arguments_and_status_pass_through() -> None:
    result = run(ARCPROF, "record", "sh", "-c", 'cat; echo "$@"; exit 7', "sh", "-o", "@x", "--",
                 stdin="in\n", status=7)
    assert result.stdout == "in\n-o @x --\n"


def test_ignored_and_blocked_signals_are_inherited() -> None:
    probe = ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]
    outer = ["env", "--ignore-signal=CHLD,HUP", "--block-signal=USR1"]
    assert run(*outer, ARCPROF, "record", *probe).stdout == run(*outer, *probe).stdout


def test_signals_are_passed_on() -> None:
    run("gcc", SIGNALS, "-o", "prog")
    with start("./prog") as process:
        assert process.stdout and process.stdout.readline() == "0\n"
        for number in (signal.SIGINT, signal.SIGHUP, signal.SIGUSR1, signal.SIGRTMIN + 1):
            process.send_signal(number)
            assert int(process.stdout.readline()) == number
        process.terminate()
        assert process.wait() == 42


def test_ctrl_c_arrives_once() -> None:
    run("gcc", SIGNALS, "-o", "prog")
    pid, terminal = pty.fork()
    if pid == 0:
        os.execv(ARCPROF, ["arcprof", "record", "./prog"])
    with open(terminal, "r+b", buffering=0) as screen:
        assert screen.readline() == b"0\r\n"
        screen.write(b"\x03")
        assert screen.readline().replace(b"^C", b"") == b"2\r\n"
        os.kill(pid, signal.SIGUSR1)
        assert screen.readline().replace(b"^C", b"") == b"10\r\n"
        os.kill(pid, signal.SIGTERM)
        assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 42


@pytest.mark.parametrize("kill, calls", [(os.kill, 2), (os.killpg, 1)], ids=["alone", "group"])
def test_killing_record_loses_nothing(kill: Callable[[int, int], None], calls: int) -> None:
    build_short_run()
    with start("sh", "-c", "./prog >/dev/null; echo ready; read line; ./prog") as process:
        assert process.stdout and process.stdout.readline() == "ready\n"
        kill(process.pid, signal.SIGKILL)
        messages = process.communicate()[1]
    assert call_counts(suggested_report(messages))["parse"] == calls


def test_overlapping_runs_keep_both_profiles() -> None:
    build_short_run()
    with start("sh", "-c", "echo ready; read line; ./prog; ./prog") as process:
        assert process.stdout and process.stdout.readline() == "ready\n"
        inner = record("./prog").stderr
        outer = process.communicate()[1]
    assert call_counts(suggested_report(inner))["parse"] == 1
    assert call_counts(suggested_report(outer))["parse"] == 2
    record("./prog")
    assert len(list(Path().glob("gmon.out*"))) == 2


def test_the_runtime_is_found_under_a_path_with_spaces() -> None:
    folder = Path("my tools: é").resolve()
    folder.mkdir()
    shutil.copy(ARCPROF, folder)
    assert "libarcprof.so" in run(folder / "arcprof", "record", "true", status=1).stderr
    shutil.copy(BUILD / "libarcprof.so", folder)
    program = build_short_run("my prog")
    messages = run(folder / "arcprof", "record", program).stderr
    assert call_counts(suggested_report(messages))["parse"] == 1


def test_mistakes_are_refused_before_anything_runs() -> None:
    assert "--help" in arcprof("record", status=2).stderr
    assert "Usage" in arcprof("record", "--help").stdout
    assert "No such file" in record("no-such-command", status=127).stderr
    assert "Permission denied" in record(CASES / "control.c", status=126).stderr
    for output in ("missing/out", ".", ""):
        assert "-o" in arcprof("record", "-o", output, "touch", "ran", status=1).stderr
    assert not os.listdir()


def test_a_failed_write_keeps_the_data(temporary: Path) -> None:
    build_short_run()
    os.mkdir("gone")
    messages = arcprof("record", "-o", "gone/out", "sh", "-c", "rmdir gone; exec ./prog",
                       status=1).stderr
    kept = Path(messages.split("kept in ")[1].splitlines()[0])
    assert any("parse" in run(ARCPROF, "-b", "prog", path, status=None).stdout
               for path in kept.iterdir())
    shutil.rmtree(next(temporary.iterdir()))


@pytest.mark.parametrize("script", [
    "/usr/bin/python3 -c 'import concurrent.futures as c, hashlib, json, subprocess;"
    "print(json.dumps(list(c.ThreadPoolExecutor(4).map("
    "lambda n: hashlib.sha1(str(sum(range(n))).encode()).hexdigest(), range(9**6, 9**6 + 9)))),"
    "subprocess.check_output([\"echo\", \"child\"]))'",
    "perl -MPOSIX -e '$h{$_ % 999} .= floor(sqrt $_) for 1..3e5; fork ? wait : exit;"
    "print length join \"\", sort values %h'",
    f"rm -rf r; git init -q r; cd r; cp -r {CASES} .; git add .; git write-tree;"
    "git -c user.name=a -c user.email=a@b commit -qm a; git gc -q; git grep -c KEEP; git status -s",
    "seq 200000 | rev | sort --parallel=2 -S 1M | cksum",
], ids=["python3", "perl", "git", "sort"])
def test_debian_programs_behave_the_same(script: str) -> None:
    plain = run("sh", "-ec", script)
    recorded = run(ARCPROF, "record", "sh", "-ec", script, env={"ARCPROF_HZ": "10000"})
    assert plain.stdout and recorded.stdout == plain.stdout
    assert recorded.stderr.startswith(plain.stderr + "arcprof: wrote gmon.out")
    assert flat_profile(suggested_report(recorded.stderr))
