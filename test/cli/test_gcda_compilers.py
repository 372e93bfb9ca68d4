"""Real compilers, their runtimes and their tools judge what merge and rewrite write."""

import re
import shutil
from pathlib import Path
from typing import Sequence

import pytest

from support.commands import ROOT, STORED, arcprof, run
from support.gcda import read_tree

SOURCES = [ROOT / "test/programs/gcda" / name for name in ("workload.c", "unused.c")]
GENERATE = ["-O2", "-fprofile-generate"]


def build(compiler: str, *flags: str) -> None:
    run(compiler, *flags, "-c", *SOURCES)
    # Static, so that the addresses that value counters hold are the same in every run.
    run(compiler, *flags, "-static", "workload.o", "unused.o", "-o", "prog")


def record(folder: str, *rounds: int, launcher: Sequence[str] = ()) -> None:
    """Runs the program once for each of `rounds`, and moves what it leaves to the folder."""
    for count in rounds:
        run(*launcher, "./prog", str(count))
    Path(folder).mkdir()
    for path in Path().glob("*.gcda"):
        path.rename(folder / path)


def check_merge(names: list[str]) -> None:
    """The folders `first` and `second` must merge to `both`, in the files with these names."""
    assert arcprof("merge", "second", "first", "-o", "merged").stderr == ""
    for name in names:
        assert read_tree("merged")[name] == read_tree("both")[name]
    arcprof("rewrite", "-s", "1", "both", "-o", "same")
    assert read_tree("same") == read_tree("both")


@pytest.mark.parametrize("compiler, flags, launcher", [
    ("gcc", ["--coverage"], []),
    ("gcc", GENERATE, []),
    ("clang", ["--coverage"], []),
    ("powerpc-linux-gnu-gcc", GENERATE, ["qemu-ppc"]),
])
def test_merging_two_runs_is_running_twice(compiler: str, flags: list[str],
                                           launcher: list[str]) -> None:
    build(compiler, *flags)
    record("first", 10, launcher=launcher)
    record("second", 1001, launcher=launcher)
    record("both", 10, 1001, launcher=launcher)
    # Clang's runtime counts the runs of its first object only.
    check_merge(["workload.gcda"] if compiler == "clang" else ["workload.gcda", "unused.gcda"])


def test_merging_two_runs_of_gcc_11() -> None:
    shutil.copytree(STORED / "gcc-11", ".", dirs_exist_ok=True)
    check_merge(["workload.gcda", "unused.gcda"])


@pytest.mark.parametrize("compiler, gcov", [("gcc", ["gcov"]), ("clang", ["llvm-cov", "gcov"])])
def test_gcov_reads_a_weighted_merge(compiler: str, gcov: list[str]) -> None:
    build(compiler, "--coverage")
    record("first", 10)
    record("second", 1000)
    arcprof("merge", "-w", "2,3", "first", "second", "-o", ".")
    listing = run(*gcov, "--stdout", "workload.gcda").stdout
    assert re.search(r"^ *3020: *\d+: +state %= rounds", listing, re.MULTILINE)
    assert "Runs:2" in listing


@pytest.mark.parametrize("weights, flags", [("2,3", []), ("1/3,0.7", ["-fprofile-correction"])])
def test_gcc_optimises_with_a_weighted_merge(weights: str, flags: list[str]) -> None:
    build("gcc", *GENERATE)
    record("first", 10)
    record("second", 1001)
    use = ["gcc", "-O2", "-fprofile-use", "-Werror=missing-profile", "-Werror", *flags, "-c"]
    run(*use, *SOURCES, status=1)
    arcprof("merge", "-w", weights, "first", "second", "-o", ".")
    assert run(*use, *SOURCES).stderr == ""


def test_the_program_goes_on_adding_to_a_merge() -> None:
    build("gcc", *GENERATE)
    record("first", 10)
    record("all", 10, 10, 1001)
    arcprof("merge", "first", "first", "-o", ".")
    record("continued", 1001)
    assert read_tree("continued") == read_tree("all")


def test_a_plain_merge_is_what_gcov_tool_writes() -> None:
    build("gcc", "--coverage")
    record("first", 10)
    record("second", 1001)
    run("gcov-tool", "merge", "first", "second", "-o", "theirs")
    arcprof("merge", "first", "second", "-o", "ours")
    assert read_tree("ours") == read_tree("theirs")
