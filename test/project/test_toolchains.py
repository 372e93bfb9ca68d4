"""The runtime builds and links with other linkers and with hardening flags."""

from pathlib import Path
from typing import Sequence

import pytest

from support.commands import ARCHIVE, ROOT, SHARED, arcprof, build_case, run
from support.machines import AARCH64, I386
from support.report_text import call_counts


def assert_counted(program: Path) -> None:
    run(program)
    counts = call_counts(arcprof("-b", program).stdout)
    assert (counts["parse"], counts["print"]) == (1, 1)


def notes(path: Path) -> str:
    return run("readelf", "--notes", path).stdout


@pytest.mark.parametrize("runtime", [ARCHIVE, SHARED], ids=["archive", "shared"])
@pytest.mark.parametrize("linker", ["lld", "mold", "gold"])
def test_a_program_links_with_another_linker(linker: str, runtime: Sequence[str]) -> None:
    assert_counted(build_case("short_run.c", f"-fuse-ld={linker}", runtime=runtime))


def test_a_hardened_build_with_another_linker_keeps_its_marks() -> None:
    run("cmake", "-S", ROOT, "-B", "built", "-DARCPROF_ANALYZER=OFF", "-DARCPROF_WERROR=ON",
        "-DCMAKE_C_FLAGS=-fcf-protection -fuse-ld=lld")
    run("cmake", "--build", "built", "--parallel", "2")
    archive = Path("built/libarcprof.a").resolve()
    assert "x86 feature: IBT, SHSTK" in notes(archive)
    assert_counted(build_case("short_run.c", "-fcf-protection", runtime=[str(archive)]))
    assert_counted(build_case("short_run.c", runtime=[str(archive.with_suffix(".so")),
                                                      f"-Wl,-rpath,{archive.parent}"]))


@pytest.mark.parametrize("compiler, flag, marks", [
    (AARCH64.gcc, "-mbranch-protection=standard", "AArch64 feature: BTI, PAC"),
    (I386.gcc, "-fcf-protection", "x86 feature: IBT, SHSTK")])
def test_assembly_for_another_machine_has_the_marks(compiler: str, flag: str, marks: str) -> None:
    """A linker keeps a mark only if every object has it, even one with no code."""
    for name in ("system_call", "x86_64", "x86_64_patch", "i386", "aarch64", "aarch64_patch", "arm",
                 "riscv64"):
        run(compiler, flag, f"-I{ROOT}", "-c", ROOT / "runtime" / "arch" / f"{name}.S", "-o", "a.o")
        assert marks in notes(Path("a.o")), name


def test_a_processor_with_no_runtime_gets_the_analyzer() -> None:
    run("cmake", "-S", ROOT, "-B", "built", "-DCMAKE_SYSTEM_NAME=Linux",
        "-DCMAKE_SYSTEM_PROCESSOR=ppc64le", "-DARCPROF_ANALYZER=ON")
    targets = run("cmake", "--build", "built", "--target", "help").stdout
    assert "arcprof_program" in targets and "arcprof_static" not in targets
