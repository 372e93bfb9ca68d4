"""arcprof_profile() on Linux."""

from pathlib import Path

import pytest

from support.commands import ROOT, arcprof, run
from support.report_text import call_counts

PROGRAMS = ["profiled_STATIC", "profiled_OBJECT", "profiled_SHARED", "profiled_MODULE",
            "plain_STATIC", "plain_OBJECT", "plain_SHARED"]
LTO = "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON"


@pytest.mark.parametrize("settings, programs", [
    (["-DCMAKE_C_COMPILER=gcc", "-DCMAKE_EXE_LINKER_FLAGS=-Wl,--as-needed", LTO], PROGRAMS),
    (["-DCMAKE_C_COMPILER=clang", "-DCMAKE_C_FLAGS=-O2"], PROGRAMS),
    (["-DCMAKE_C_COMPILER=musl-gcc", "-DCMAKE_EXE_LINKER_FLAGS=-static"], ["profiled_STATIC"]),
], ids=["gcc-lto", "clang", "musl"])
def test_every_kind_of_target(settings: list[str], programs: list[str]) -> None:
    run("cmake", "-G", "Ninja", "-S", ROOT / "test/programs/cmake_user", "-B", "build", *settings)
    run("ninja", "-j2", "-C", "build", *programs)
    for name in programs:
        program = Path("build", name).resolve()
        run(program)
        counts = call_counts(arcprof("-b", program).stdout)
        assert [calls for row, calls in counts.items() if row.startswith("step")] == [1000], name
        Path("gmon.out").unlink()
    assert "libarcprof" not in run("readelf", "-d", "build/profiled_STATIC").stdout
