"""Which outputs read the source lines of the system's libraries. Needs libc6-dbg."""

import gzip
from pathlib import Path

import pytest

from support.commands import ARCHIVE, run
from support.export_inputs import Inputs, export

PROGRAM = """
#include <stdlib.h>
#include <time.h>
int main(void)
{
    while (clock() < CLOCKS_PER_SEC / 5)
        for (int i = 0; i < 10000; i++)
            free(malloc(5000));
}
"""
VIEWERS = ["html", "pprof", "callgrind", "speedscope"]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory: pytest.TempPathFactory) -> Inputs:
    folder = tmp_path_factory.mktemp("churn")
    (folder / "churn.c").write_text(PROGRAM)
    run("gcc", "-g", "-pg", "-fno-builtin", "churn.c", *ARCHIVE, cwd=folder)
    run(folder / "a.out", cwd=folder)
    return folder / "a.out", folder / "gmon.out"


def contents(path: Path) -> bytes:
    return gzip.decompress(path.read_bytes()) if path.suffix == ".pprof" else path.read_bytes()


@pytest.mark.parametrize("kind", VIEWERS)
def test_viewers_get_names_but_no_lines(inputs: Inputs, kind: str) -> None:
    written = contents(export(kind, *inputs))
    assert b"_int_malloc" in written and b"churn.c" in written and b"malloc.c" not in written


@pytest.mark.parametrize("kind, option", [
    *((kind, "-I.") for kind in VIEWERS), ("pprof", "--inlines"), ("html", "-l"),
    ("html", "--debug-dir=."), ("html", "-fmalloc.c"), ("json", "-b")])
def test_lines_are_read_on_request_and_for_json(inputs: Inputs, kind: str, option: str) -> None:
    written = contents(export(kind, option, *inputs))
    assert b"_int_malloc" in written and b"malloc.c" in written
