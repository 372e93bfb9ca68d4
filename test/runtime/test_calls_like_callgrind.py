"""On real code from Debian, each count of `record --calls` that is not marked equals callgrind's,
for each caller and callee, whether or not the program is stripped."""

import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

import pytest

from support.callgrind import count_with_callgrind, read_counts
from support.commands import DUKTAPE, Word, run
from support.counted_calls import record
from support.workloads import SOURCES, compiled

ZLIB_EXAMPLES = Path("/usr/share/doc/zlib1g-dev/examples")
FIXED_STATE: list[Word] = [SOURCES / "fixed_state.c",
                           "-Wl,--wrap=malloc,--wrap=realloc,--wrap=free,--wrap=gettimeofday"]
# The C start files have no unwind data, so what they call is counted and they themselves are not.
START_FILES = {"_start", "_init", "_fini", "frame_dummy", "register_tm_clones",
               "deregister_tm_clones", "__do_global_dtors_aux"}


@dataclass
class Build:
    compiler: str
    flags: str
    sources: Sequence[Path]
    linked: Sequence[Word]
    arguments: Sequence[Word] = ()
    is_library: bool = False  # the first source becomes a shared library

    def make(self) -> list[Path]:
        """Returns the program, and then its library."""
        flags = self.flags.split()
        objects = [compiled(self.compiler, source, flags) for source in self.sources]
        modules = [Path("prog").resolve()]
        if self.is_library:
            modules.append(Path("libwork.so").resolve())
            run(self.compiler, "-shared", objects.pop(0), *self.linked, "-o", modules[1])
        linked = ["-L.", "-lwork", "-Wl,-rpath,$ORIGIN"] if self.is_library else self.linked
        run(self.compiler, *flags, *objects, *linked, "-o", modules[0])
        return modules


def duktape(compiler: str, flags: str, is_library: bool = False) -> Build:
    return Build(compiler, flags, [DUKTAPE / "duktape.c", SOURCES / "duktape_main.c"],
                 [*FIXED_STATE, "-lm"], [SOURCES / "mixed.js", "2"], is_library)


def json(compiler: str, flags: str) -> Build:
    return Build(compiler, flags, [SOURCES / "json_main.cpp"], [], ["2"])


BUILDS = {
    "duktape -O2": duktape("gcc", "-O2"),
    "duktape -O0, shared, with CET": duktape("gcc", "-O0 -fPIC -fcf-protection", is_library=True),
    "json -O0": json("g++", "-O0"),
    "json -O2": json("g++", "-O2"),
    "json -O3, LTO, no PLT": json("g++", "-O3 -flto -fno-plt -fcf-protection"),
    "json -Os, Clang, fixed": json("clang++", "-Os -fno-pie -no-pie -gdwarf-4"),
    "zlib -O1": Build("gcc", "-O1 -w", [ZLIB_EXAMPLES / "example.c"], ["-l:libz.a"]),
    "SQLite, fixed": Build("gcc", "-O2 -fno-pie -no-pie", [SOURCES / "sqlite_main.c"],
                           ["-l:libsqlite3.a", "-lm"]),
    "LAPACK": Build("gfortran", "-O2", [SOURCES / "lapack_main.f90"],
                    ["-l:liblapack.a", "-l:libblas.a"]),
}


@pytest.mark.parametrize("name", BUILDS)
def test_unmarked_counts_are_callgrinds(name: str) -> None:
    build = BUILDS[name]
    modules = build.make()
    theirs = count_with_callgrind(["./prog", *build.arguments], modules)
    alone = run("./prog", *build.arguments).stdout
    assert record("./prog", *build.arguments).stdout == alone
    ours = read_counts("gmon.out", modules)

    doubted = ours.marked | START_FILES
    exact = Counter({pair: count for pair, count in theirs.items() if pair[1] not in doubted})
    assert {pair: count for pair, count in ours.calls.items() if pair[1] not in doubted} == exact
    assert exact.total() > 1000 and exact.total() + len(START_FILES) >= 0.999 * theirs.total()

    Path("symbols").mkdir()
    twins = [Path(shutil.copy(module, "symbols")) for module in modules]
    run("strip", *modules)
    record("./prog", *build.arguments)
    assert read_counts("gmon.out", twins) == ours
