"""What merge leaves on disk when it is given existing files, fails or is interrupted."""

import signal
import stat
import subprocess
from pathlib import Path

import pytest

from support.commands import ARCPROF, arcprof, run
from support.gcda import arcs_only, read_tree, write_tree

ONCE, TWICE = arcs_only(1, 100), arcs_only(2, 200, runs=2, sum_max=200)
MANY_NAMES = [f"{i}.gcda" for i in range(1500)]


def test_files_that_it_did_not_write_are_left_alone() -> None:
    write_tree("a", {"x.gcda": ONCE})
    others = {"sub/other.gcda": b"anything", "notes.txt": b"mine"}
    write_tree("o", {"x.gcda": b"stale", **others})
    arcprof("merge", "a", "a", "-o", "o")
    assert read_tree("o") == {"x.gcda": TWICE.encode(), **others}


def test_a_replaced_file_keeps_its_mode_and_its_symbolic_link() -> None:
    write_tree("a", {"x.gcda": ONCE})
    write_tree("store", {"kept": ONCE})
    Path("a/y.gcda").symlink_to("../store/kept")
    Path("a/x.gcda").chmod(0o600)
    arcprof("merge", "a", "a", "-o", "a")
    assert stat.S_IMODE(Path("a/x.gcda").stat().st_mode) == 0o600
    assert Path("a/y.gcda").is_symlink() and read_tree("store") == {"kept": TWICE.encode()}


def test_a_new_folder_and_its_files_follow_the_umask() -> None:
    write_tree("a", {"sub/x.gcda": ONCE})
    run("sh", "-c", 'umask 027; "$0" merge a -o o', ARCPROF)
    modes = [stat.S_IMODE(Path(name).stat().st_mode) for name in ("o", "o/sub", "o/sub/x.gcda")]
    assert modes == [0o750, 0o750, 0o640]


@pytest.mark.parametrize("output", ["a", "new"])
def test_a_failed_write_changes_nothing(output: str) -> None:
    write_tree("a", {"1.gcda": ONCE, "2.gcda": arcs_only(*range(1, 999)), "3.gcda": ONCE})
    before = read_tree(".")
    result = run("sh", "-c", 'trap "" XFSZ; ulimit -f 1; "$0" merge a a -o "$1"', ARCPROF, output,
                 status=1)
    assert f"{output}/2.gcda: cannot write" in result.stderr
    assert read_tree(".") == before and [path.name for path in Path().iterdir()] == ["a"]


def test_a_folder_in_the_place_of_one_output_stops_them_all() -> None:
    write_tree("a", {"1.gcda": ONCE, "2.gcda": ONCE})
    write_tree("o", {"1.gcda": b"old", "2.gcda/inside": b"old"})
    assert "o/2.gcda: cannot replace" in arcprof("merge", "a", "-o", "o", status=1).stderr
    assert read_tree("o") == {"1.gcda": b"old", "2.gcda/inside": b"old"}


def signal_while_writing(output: str, number: signal.Signals) -> None:
    """Merges `a` with itself, and sends the signal once a temporary name is seen."""
    write_tree("a", dict.fromkeys(MANY_NAMES, ONCE.encode()))
    folder = Path("a" if output == "a" else ".")
    with subprocess.Popen([ARCPROF, "merge", "a", "a", "-o", output]) as process:
        while process.poll() is None and not any(folder.glob(".arcprof-*")):
            pass
        process.send_signal(number)


@pytest.mark.parametrize("output", ["a", "new"])
def test_an_interrupt_waits_for_the_whole_tree(output: str) -> None:
    signal_while_writing(output, signal.SIGTERM)
    assert read_tree(output) == dict.fromkeys(MANY_NAMES, TWICE.encode())
    assert not any(Path().glob(".arcprof-*"))


def test_sigkill_leaves_only_whole_files_and_nothing_that_a_later_run_reads() -> None:
    signal_while_writing("new", signal.SIGKILL)
    assert read_tree("new") in ({}, dict.fromkeys(MANY_NAMES, TWICE.encode()))
    arcprof("rewrite", ".", "-o", "all")
    assert {Path(name).parts[0] for name in read_tree("all")} <= {"a", "new"}
