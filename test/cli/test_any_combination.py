"""Any command, on any mix of real executables, profiles and options, ends with a result or with a
message. ARCPROF_COMBINATIONS sets how many are tried for each seed."""

import os
import random
import shutil
import signal
from pathlib import Path

import pytest

from support.commands import ARCPROF, CASES, ROOT, arcprof, build_case, run

EXECUTABLES = ["threads", "host", "libwork.so", "script", "stripped", "classic", "rebuilt.old"]
PROFILES = ["pipeline.out", "threads.out", "glibc.out", "mixed.out", "plain.out", "killed.live",
            "orphan.out", "cut.out", "mon.out", "v1-firmware.log"]
GRAPH_OPTIONS = ["-a", "-c", "-D", "-l", "-emain", "-fmain", "-nworker", "-Nmain", "-kmain/",
                 "--clones", "--inlines", "--by=thread", "--by=process", "--by=module",
                 "--thread=1", "--process=2", "--module=libc", "--no-demangle"]
REPORT_OPTIONS = [*GRAPH_OPTIONS, "-A", "-b", "-C", "-i", "-L", "-pmain", "-P", "-qmain", "-Qmain",
                  "-r", "-s", "-T", "-x", "-z", "-Slisting", "--line-times", "--inline-file-names",
                  "--instructions"]
FORMATS = ["text"] * 4 + ["html", "json", "pprof", "callgrind", "speedscope", "folded", "dot"]


def build_programs() -> None:
    build_case("thread_masked.c", "-pthread", output="threads", runtime=())
    build_case("shared_lib.c", "-fPIC", "-shared", output="libwork.so", runtime=())
    build_case("shared_main.c", "./libwork.so", output="host", runtime=())
    build_case("sudden_end.c", output="rebuilt")
    build_case(ROOT / "docs" / "examples" / "monitor.c", output="classic")
    run("strip", "threads", "-o", "stripped")
    Path("listing").write_text(run("nm", "threads").stdout, encoding="utf-8")
    Path("script").write_text("#!/bin/sh\n./threads | ./host; ./rebuilt kill; :\n", "ascii")


def record_profiles() -> None:
    arcprof("record", "-o", "pipeline.out", "sh", "script")
    arcprof("record", "-o", "threads.out", "./threads")
    arcprof("record", "-o", "orphan.out", "./rebuilt", "kill", status=-signal.SIGKILL)
    run("./threads")
    os.rename("gmon.out", "glibc.out")
    arcprof("merge", "-o", "mixed.out", "threads.out", "glibc.out")
    arcprof("rewrite", "--plain", "-o", "plain.out", "threads.out")
    run("./rebuilt", "kill", status=None)
    next(Path().glob("*.live")).rename("killed.live")
    Path("cut.out").write_bytes(Path("threads.out").read_bytes()[:-40])
    run("./classic")
    shutil.copy(ROOT / "test" / "samples" / "v1-firmware.log", ".")
    os.rename("rebuilt", "rebuilt.old")
    run("gcc", CASES / "short_run.c", "-o", "rebuilt")


@pytest.fixture(scope="module", name="folder")
def folder_fixture(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("inputs")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        build_programs()
        record_profiles()
    return folder


def random_command(rng: random.Random) -> list[str]:
    def some(words: list[str], most: int) -> list[str]:
        return rng.sample(words, rng.randint(0, most))

    def pair() -> list[str]:
        """Mostly ones that belong together."""
        return rng.choice([[rng.choice(EXECUTABLES), rng.choice(PROFILES)],
                           [rng.choice(EXECUTABLES), "pipeline.out"],
                           ["script", rng.choice(PROFILES)],
                           [rng.choice(["threads", "stripped"]), rng.choice(PROFILES[:5])]])

    report = [f"--format={rng.choice(FORMATS)}", *some(REPORT_OPTIONS, 4), *pair()]
    return rng.choice([
        report, report, report, report + some(PROFILES, 2),
        ["diff", f"--format={rng.choice(['text', 'json', 'html', 'folded'])}",
         *some(GRAPH_OPTIONS, 2), *pair(), *pair()],
        ["top", *some(["--tree", "--callers=main", "--rows=3", "-w50", "--sort=calls"], 1),
         *some(GRAPH_OPTIONS, 2), *pair()],
        ["prof", *some(["-a", "-b", "-c", "-s"], 2), *pair()],
        ["overlap", *some(["-f", "-o", "-h"], 2), *pair()[rng.randrange(2):], rng.choice(PROFILES)],
        ["merge", "-w1/3,2", "-o", "sum", *rng.choices(PROFILES, k=2)]])


@pytest.mark.parametrize("seed", range(2))
def test_a_result_or_a_message(folder: Path, seed: int) -> None:
    rng = random.Random(seed)
    count = int(os.environ.get("ARCPROF_COMBINATIONS", 100))
    done = 0
    for command in (random_command(rng) for _ in range(count)):
        result = run(ARCPROF, *command, cwd=folder, status=None)
        assert result.returncode in (0, 1, 2), (command, result.stderr)
        assert result.stderr or result.returncode == 0, command
        assert all(line.startswith(("arcprof: ", "Try ")) for line in result.stderr.splitlines()), (
            command, result.stderr)
        done += result.returncode == 0
    assert done > count / 3
