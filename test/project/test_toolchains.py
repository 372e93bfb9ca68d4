"""The runtime builds and links with other linkers, with hardening flags, and for 32-bit musl."""

import re
from pathlib import Path
from typing import Sequence

import pytest

from support.commands import ARCHIVE, ROOT, SHARED, arcprof, build_case, run
from support.compilers import I386_SYSROOT, build, configure
from support.machines import AARCH64, I386
from support.report_text import call_counts, call_graph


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


def test_32_bit_musl() -> None:
    """Its time_t has 64 bits, so it names the kernel's timer calls unlike any other C library."""
    libraries = I386_SYSROOT / "usr" / "lib" / "i386-linux-musl"
    specs = (libraries / "musl-gcc.specs").read_text("utf-8")
    Path("specs").write_text(re.sub(r"(?=/usr/(lib|include)/i386-linux-musl)", str(I386_SYSROOT),
                                    specs), "utf-8")
    compiler = [I386.gcc, f"-specs={Path('specs').resolve()}"]
    configure(compiler, "-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=i686")
    archive = build("arcprof_static") / "libarcprof.a"
    build_case("control.c", *compiler[1:], "-static", compiler=I386.gcc, runtime=[str(archive)])
    run("./prog")
    graph = call_graph(arcprof("-b", "prog").stdout)
    assert (graph["major"].calls, graph["tick"].calls) == (3, 100000)
    assert graph["major"].percent > graph["minor"].percent > 0
