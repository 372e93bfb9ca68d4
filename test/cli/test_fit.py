"""A profile is accepted with the executable that wrote it, and refused with any other."""

import random
import re
import shutil
from pathlib import Path
from typing import Sequence

import pytest

from support.commands import ARCHIVE, ARCPROF, CASES, arcprof, build_case, run
from support.executables import functions_of
from support.machines import AARCH64, ARM, I386, RISCV64, Machine
from support.report_text import call_counts
from support.synthetic import Target

POWERPC = Machine("ppc", "powerpc-linux-gnu")
NO_ID = "-Wl,--build-id=none"
FUNCTIONS = 40


def write_program(seed: int) -> None:
    """A program.c with direct, indirect and tail calls, and a signal handler."""
    rng = random.Random(seed)
    lines = ["#include <signal.h>", "volatile unsigned sink;"]
    for i in range(FUNCTIONS):
        body = [f"sink = sink * {rng.randrange(3, 9999)} + n;" for _ in range(rng.randrange(1, 24))]
        for callee in rng.sample(range(i), min(i, 2)):
            body.insert(rng.randrange(len(body) + 1), rng.choice([
                f"if (n) f{callee}(n - 1);", f"if (n > 99) f{callee}(n);",
                f"if (n) {{ void (*volatile p)(int) = f{callee}; p(n - 1); }}"]))
        lines.append(f"__attribute__((noinline)) {rng.choice(['', 'static'])} void f{i}(int n)"
                     f"{{ {' '.join(body)} }}")
    calls = " ".join(f"f{i}(3);" for i in range(FUNCTIONS))
    lines.append(f"int main(void) {{ signal(SIGUSR1, f5); raise(SIGUSR1); {calls} return 0; }}")
    Path("program.c").write_text("\n".join(lines), encoding="ascii")


def target_of(executable: str) -> Target:
    header = Path(executable).read_bytes()[:6]
    return Target(4 * header[4], "<>"[header[5] - 1], 0)


def write_other_forms(executable: str) -> list[str]:
    """Rewrites glibc's gmon.out as other libraries would have written it. Their ranges are wider
    than the code, so that only the calls can tell one executable from another."""
    target, whole = target_of(executable), Path("gmon.out").read_bytes()
    head = target.layout("WWII16s")
    low, high, bins, _, _ = head.unpack_from(whole, 21)
    arcs = list(target.layout("xWWI").iter_unpack(whole[21 + head.size + 2 * bins:]))
    high = low + (high - low) // 4096 * 8192 + 8192
    for name, back, unit in (("bsd.out", 0, 1), ("firmware.out", 2, 64)):
        header = target.layout("WWIII12x")
        Path(name).write_bytes(header.pack(low, high, header.size + 32, 0x51879, 1000) + bytes(32) +
                               b"".join(target.pack("WWW", caller // unit * unit, callee - back, n)
                                        for caller, callee, n in arcs))
    return ["bsd.out", "firmware.out"]


def is_accepted(executable: str, profile: str = "gmon.out") -> bool:
    """An accepted profile raises no doubt about its calls, and a refused one prints no report."""
    result = arcprof("-bp", executable, profile, status=None)
    if result.returncode == 0:
        assert "do not fit" not in result.stderr
    else:
        assert result.returncode == 1 and result.stdout == ""
        assert f"{profile} does not match {executable}" in result.stderr
    return result.returncode == 0


def check_pairs(compiler: Sequence[str], emulator: Sequence[str], seed: int) -> None:
    write_program(seed + 1000)
    run(*compiler, "-pg", "program.c", "-o", "unrelated")
    write_program(seed)
    run(*compiler, "program.c", "-o", "without_pg")
    run(*compiler, "-pg", "program.c", "-o", "true")
    run(*emulator, "./true")
    for profile in ["gmon.out", *write_other_forms("true")]:
        assert is_accepted("true", profile)
        assert not is_accepted("unrelated", profile)
        assert not is_accepted("without_pg", profile)
    # gprof's sum has the starts of functions, which a stripped copy may not show.
    run("gprof", "-s", "true")
    run("strip", "-x", "true", "-o", "globals")
    assert is_accepted("true", "gmon.sum")
    assert "not match" not in arcprof("globals", "gmon.sum").stderr


@pytest.mark.parametrize("compiler", ["gcc -O0", "gcc -O2 -no-pie -mfentry -fno-pic", "clang -O2",
                                      "gcc -Os -static", "gcc -O1 -mcmodel=large -fuse-ld=lld"])
def test_true_pairs_are_accepted_and_false_ones_refused(compiler: str) -> None:
    check_pairs(compiler.split(), [], len(compiler))


@pytest.mark.parametrize("machine, flags", [
    (AARCH64, "-O2"), (ARM, "-O2 -mthumb"), (ARM, "-O1 -marm"), (I386, "-O2"), (RISCV64, "-O2"),
    (RISCV64, "-O1 -mno-relax"), (POWERPC, "-O1")], ids=str)
def test_pairs_of_other_machines(machine: Machine, flags: str) -> None:
    check_pairs([machine.gcc, *flags.split()], machine.emulator, len(flags))


@pytest.mark.parametrize("compiling", ["-pg", "-fno-inline"])
def test_a_range_that_starts_at_the_entry_point_is_checked(compiling: str) -> None:
    """Older versions of glibc start there. Without calls, only the range can tell."""
    for name, variant in (("one", "-DONE"), ("two", "-DOTHER")):
        run("gcc", "-O2", compiling, variant, "-c", CASES / "wrong_executable.c", "-o", "main.o")
        run("gcc", "-pg", "-Wl,--defsym=__executable_start=_start", "main.o", "-o", name)
        run("strip", name, "-o", f"{name}.stripped")
    run("gcc", "-static", "main.o", "-o", "large")
    run("./one")
    assert is_accepted("one") and is_accepted("one.stripped")
    assert not any(map(is_accepted, ["two", "two.stripped", "large"]))


def test_calls_to_the_wrong_functions_are_refused() -> None:
    """The functions have equal sizes and only change places, so every callee still fits."""
    functions = [f"void f{i}(void) {{ sink += {i + 2}; }}" for i in range(8)]
    main = "".join(f"f{i}(); sink++; sink++; " for i in range(8))
    for name, order in (("true", functions), ("reordered", functions[::-1])):
        run("gcc", "-pg", "-xc", "-", "-o", name,
            stdin=f"volatile int sink; {' '.join(order)} int main(void) {{ {main} }}")
    run("./true")
    assert is_accepted("true") and not is_accepted("reordered")


def test_stacks_tell_a_recording_that_has_no_id() -> None:
    """Version 0.2.0 stored no id for such a program. Here the id is made a build id instead, which
    the executables lack."""
    for name, variant in (("one", "-DONE"), ("two", "-DOTHER")):
        run("gcc", "-O0", NO_ID, variant, CASES / "wrong_executable.c", "-o", name)
    run("./one", env={"LD_PRELOAD": str(ARCPROF.parent / "libarcprof.so"), "ARCPROF_OUT": "run%l"})
    live, = Path().glob("run*")
    with live.open("rb") as file:
        Path("gmon.out").write_bytes(file.read(1 << 22).replace(b"code", b"none", 1))
    assert is_accepted("one") and not is_accepted("two")


def test_a_recording_of_a_program_without_a_build_id_is_checked() -> None:
    run("gcc", "-O2", NO_ID, CASES / "wrong_executable.c", "-o", "one")
    run("gcc", "-O2", "-DOTHER", CASES / "wrong_executable.c", "-o", "two")
    arcprof("record", "./one")
    shutil.copy("one", "copy")
    assert is_accepted("one") and is_accepted("copy") and not is_accepted("two")


@pytest.mark.parametrize("flags", ["-pie", "-static", "-Wl,-z,noseparate-code", "-fuse-ld=lld",
                                   "-fuse-ld=gold", "-fno-pic -mcmodel=large -pie -Wl,-z,notext"])
def test_a_code_id_survives_strip_and_relocation(flags: str) -> None:
    build_case("wrong_executable.c", NO_ID, *flags.split())
    build_case("wrong_executable.c", NO_ID, "-DOTHER", *flags.split(), output="other")
    run("strip", "prog", "-o", "stripped")
    for name in ("prog", "stripped", "other"):
        run(f"./{name}", env={"ARCPROF_OUT": f"{name}.out"})
    assert is_accepted("prog", "stripped.out") and is_accepted("stripped", "prog.out")
    assert "had different code" in arcprof("other", "prog.out", status=1).stderr
    arcprof("merge", "-o", "sum.out", "prog.out", "stripped.out")
    assert call_counts(arcprof("-b", "prog", "sum.out").stdout)["heavy"] == 20
    assert "another build" in arcprof("merge", "-o", "x", "prog.out", "other.out", status=1).stderr


def test_a_code_id_survives_breakpoints() -> None:
    build_case("wrong_executable.c", NO_ID)
    run("./prog", env={"ARCPROF_OUT": "plain.out"})
    run("gdb-multiarch", "-nx", "-batch", *(f"-ex={command}" for command in [
        "tbreak main", "tbreak heavy", "tbreak light", "run", "continue", "continue", "continue"]),
        "prog")
    plain, debugged = (re.findall(r'build_id="(\w+)"', arcprof("dump", name).stdout)[0]
                       for name in ("plain.out", "gmon.out"))
    assert plain != debugged and is_accepted("prog")
    arcprof("merge", "-o", "sum.out", "plain.out", "gmon.out")


def test_a_code_id_tells_a_changed_byte_and_swapped_functions() -> None:
    build_case("wrong_executable.c", NO_ID)
    run("./prog")
    whole, heavy = Path("prog").read_bytes(), functions_of("prog")["heavy"]
    traps = {0, 0xcc, 0xd4}
    for at in [at for at in heavy if not {whole[at], whole[at] ^ 1} & traps][:40]:
        Path("changed").write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1:])
        assert not is_accepted("changed")
    run(build_case("rebuilt.c", NO_ID))
    build_case("rebuilt.c", NO_ID, "-DEDITED")
    assert not is_accepted("prog")


def test_a_library_without_a_build_id_is_used_until_it_is_rebuilt() -> None:
    library = ["gcc", "-pg", "-fPIC", "-shared", NO_ID, str(CASES / "shared_lib.c"), "-olibwork.so"]
    run(*library, "-O2")
    run(build_case("shared_main.c", "./libwork.so", runtime=ARCHIVE))
    run("touch", "--date=1 minute", "libwork.so")
    touched = arcprof("-b", "prog")
    assert call_counts(touched.stdout)["lib_worker"] == 8 and "libwork" not in touched.stderr
    run(*library, "-O0")
    rebuilt = arcprof("-b", "prog")
    assert "libwork.so has been rebuilt" in rebuilt.stderr and "lib_worker" not in rebuilt.stdout
