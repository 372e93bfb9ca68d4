"""Advice fits the case, and a newcomer's mistakes lead to the right command."""

import os
import re
from pathlib import Path
from typing import Mapping

import pytest

from support.commands import ARCPROF, ROOT, Result, arcprof, run
from support.export_inputs import made_up
from support.synthetic_run import Thread, write_run

COMMANDS = arcprof("--help=commands").stdout.split()
LIBC = {"libc.so.6": ["__libc_start_main"]}
PRIMES = ROOT / "docs" / "examples" / "primes.c"


def notices(modules: Mapping[str, list[str]], *threads: Thread) -> str:
    write_run(modules, *threads, elapsed=1, watched=True)
    return arcprof("gmon.out").stderr


@pytest.mark.parametrize("modules, stack, advice", [
    ({"prog": ["main"], **LIBC}, "__libc_start_main main",
     ": for call counts, run it under 'arcprof record --calls'"),
    ({"static": ["main"]}, "main",
     ": for call counts, compile it with -pg and link it with -pg -larcprof"),
    ({"go": ["runtime.goexit.abi0", "main.f"], **LIBC}, "runtime.goexit.abi0 main.f", ""),
    ({"java": ["main"], **LIBC}, "__libc_start_main main <jit>", "")])
def test_calls_are_to_be_counted_only_in_a_way_that_works(modules: dict[str, list[str]], stack: str,
                                                          advice: str) -> None:
    assert f"no calls were counted{advice}\n" in notices(modules, Thread({stack: 100}))


@pytest.mark.parametrize("modules, advice", [
    ({"java": ["main"], "libjvm.so": ["f"]}, "-XX:+DumpPerfMapAtExit"),
    ({"node": ["main"]}, "--perf-basic-prof"), ({"luajit": ["main"]}, "/tmp/perf-PID.map")])
def test_jit_code_gets_the_option_that_names_it(modules: dict[str, list[str]], advice: str) -> None:
    assert advice in notices(modules, Thread({"main <jit>": 90, "main": 10}))
    assert "JIT" not in notices(modules, Thread({"main <jit>": 1, "main": 99}))


def top_without_samples(*command: str) -> Result:
    """A tick can fall into even the shortest run, so the command may have to be recorded again."""
    for _ in range(50):
        arcprof("record", *command)
        result = arcprof("top")
        if ": no samples" in result.stdout:
            return result
    raise AssertionError(f"every run of {command} was sampled")


def test_only_a_stripped_module_that_matters_is_named() -> None:
    Path("main.c").write_text("int work(void); int main(void) { return work(); }")
    Path("work.c").write_text("""
        __attribute__((noinline)) static int hot(void) { for (volatile int i = 0; i < 3e7; i++); }
        int work(void) { hot(); return 0; }""")
    run("gcc", "-shared", "-fPIC", "-s", "work.c", "-o", "libwork.so")
    run("gcc", "main.c", "./libwork.so", "-o", "prog")
    arcprof("record", "./prog")
    assert re.search(r"libwork.so is stripped.*; give its debug file's", arcprof("top").stderr)
    assert "stripped" not in top_without_samples("sh", "-c", "exit").stderr
    arcprof("record", "sh", "-c", "seq 500000 | gzip >/dev/null")
    assert re.search(r"gzip is stripped.*; install its debug package", arcprof("top").stderr)


def test_a_run_without_samples_is_told_why() -> None:
    said = notices({"prog": ["main"]}, Thread({"main <sleep>": 100}))
    assert "the program waited" in said and "too short" not in said and "-pg" not in said
    assert "arcprof top --tree --time=wall --thread=main gmon.out\n" in arcprof("top").stderr
    assert "ARCPROF_HZ=10000" in notices({"prog": ["main"]}, Thread({}))
    said = notices({"prog": ["main"]}, Thread({}, rate=10000))
    assert "too short" in said and "ARCPROF_HZ" not in said


def test_a_main_thread_that_waits_for_busy_workers_is_no_news() -> None:
    modules, main = {"prog": ["main", "work"]}, Thread({"main <lock>": 100})
    assert "waited" not in notices(modules, main, Thread({"work": 95}, start="work"))
    assert "waited" in notices(modules, main, Thread({"work": 5}, start="work"))


def test_a_missing_profile_gets_the_remedy_for_its_program() -> None:
    assert "make one with 'arcprof record COMMAND'" in arcprof("top", status=1).stderr
    run("gcc", PRIMES, "-o", "plain")
    assert "'arcprof record --calls'" in arcprof("plain", status=1).stderr
    run("strip", "plain")
    assert "under 'arcprof record';" in arcprof("plain", status=1).stderr
    firmware, _ = made_up("firmware", {"main": 1, "arcprof_init": 0})
    assert "name its console log" in arcprof(firmware, status=1).stderr


@pytest.mark.parametrize("start, profiler", [(b"PERFILE2h\0\0\0", "perf"),
                                             (b"# callgrind format\n", "callgrind")])
def test_another_profilers_file_is_recognised(start: bytes, profiler: str) -> None:
    Path("data").write_bytes(start)
    assert f"in the format of {profiler}" in arcprof("top", "data", status=1).stderr


def test_the_first_help_starts_with_recording_and_lists_every_command() -> None:
    overview = arcprof("--help").stdout
    assert arcprof("help").stdout == arcprof("-h").stdout == overview
    assert "arcprof record --calls" in overview and max(map(len, overview.splitlines())) <= 100
    assert re.findall(r"^  ([a-z-]+)  +\w", overview, re.M) == COMMANDS
    assert arcprof("help", "top").stdout == arcprof("top", "--help").stdout


@pytest.mark.parametrize("words, hint", [
    ("recrod --calls true", "did you mean 'record'?"), ("tpo", "did you mean 'top'?"),
    ("--tree", "option of another command: top"), ("top --calers=f", "did you mean --callers?"),
    ("top --time=wal", "needs cpu, wall or wait"), ("record -F0 true", "from 1 to 10000")])
def test_a_mistyped_word_gets_a_hint(words: str, hint: str) -> None:
    assert hint in arcprof(*words.split(), status=2).stderr


def test_a_file_is_never_taken_for_a_mistyped_command() -> None:
    for name in ("tpo", "help"):
        write_run({name: ["main"]}, Thread({"main": 1}))
        assert "main" in arcprof(name).stdout


def test_record_takes_the_habits_of_perf_and_finds_a_forgotten_folder() -> None:
    assert arcprof("record", "-g", "-F", "99", "printenv", "ARCPROF_HZ").stdout == "99\n"
    Path("unlisted").touch()
    assert "put ./ before it" in arcprof("record", "unlisted", status=127).stderr


def test_a_suggested_command_works_whatever_the_profile_is_called() -> None:
    for name in ("-x", "@x", "it's $HOME"):
        command = arcprof("record", "-o", name, "true").stderr.split("to see it: ")[1]
        shown = run("sh", "-c", command, env={"PATH": f"{ARCPROF.parent}:{os.environ['PATH']}"})
        assert shown.stdout.startswith("true: ")


def test_a_threads_name_cannot_steer_the_terminal() -> None:
    write_run({"prog": ["main", "work"]}, Thread({"main": 5}),
              Thread({"work": 5, "work <sleep>": 5}, name="\033[2J\nx", in_step_samples=5,
                     start="prog:?"), elapsed=1, watched=True)
    for command in ("-bp --by=thread", "top --by=thread"):
        result = arcprof(*command.split(), "--time=wall", "gmon.out")
        for text in (result.stdout, result.stderr):
            assert "\033" not in text and "\\x1b[2J\\x0ax" in text


def test_diff_says_when_only_one_side_has_calls() -> None:
    sampled, counted = made_up("a", {"main": 9}), made_up("b", {"main": 9, "f": 0},
                                                          [("main", "f", 3)])
    assert f"no calls were counted in {sampled[1]}" in arcprof("diff", *sampled, *counted).stderr
    result = arcprof("diff", *sampled, *sampled)
    assert "calls" not in result.stdout + result.stderr


def test_diff_is_not_cluttered_by_start_up_code() -> None:
    for name, samples in (("old", 900), ("new", 100)):
        write_run({"prog": ["_start", "main"], **LIBC},
                  Thread({"_start __libc_start_main main": samples}), profile=name)
    rows = arcprof("diff", "old", "new").stdout.split("name\n")[1].splitlines()
    assert [row.split()[-1] for row in rows] == ["<all>", "main"]


def test_an_export_bears_the_name_of_the_program_that_was_named() -> None:
    write_run({"first": ["main"], "second": ["run"]}, Thread({"main": 5, "run": 5}))
    assert "\ncmd: second\n" in arcprof("--format=callgrind", "second", "gmon.out").stdout


def test_a_leftover_a_out_does_not_hide_the_latest_run() -> None:
    run("gcc", PRIMES)
    arcprof("record", "true")
    assert arcprof("top").stdout.startswith("true: ")
    Path("gprof").symlink_to(ARCPROF)
    assert "does not match a.out" in run("./gprof", status=1).stderr


def test_the_page_points_to_its_own_button_for_waits() -> None:
    write_run({"prog": ["main"]}, Thread({"main <sleep>": 100}), elapsed=1, watched=True)
    page = arcprof("--format=html").stdout
    assert "to see where: choose Wall" in page and "--time=wall" not in page
