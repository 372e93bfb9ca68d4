"""The stack walker alone, against stacks that are known by other means."""

from pathlib import Path

import pytest

from support.commands import ROOT, run
from support.machines import AARCH64, CLANG_RISCV64, I386, RISCV64, STEPPING, Machine

PROGRAMS = ROOT / "test" / "programs" / "unwind"
RUNTIME = ROOT / "runtime" / "linux"
WALKER = sorted({RUNTIME / "os" / "system.c", *RUNTIME.glob("unwind/*.c")}
                - {RUNTIME / "unwind" / "riscv_caller.c"})
NO_TABLES = "-fno-asynchronous-unwind-tables -fno-unwind-tables -fno-omit-frame-pointer"


def build(compiler: str, program: str, *flags: str) -> Path:
    run(*compiler.split(), "-D_GNU_SOURCE", f"-I{ROOT}", *flags, PROGRAMS / program, *WALKER,
        "-o", "prog")
    return Path("prog").resolve()


@pytest.mark.parametrize("compiler, flags", [("gcc", "-O2 -Wl,-z,lazy"), ("gcc", "-O0 -static"),
                                             ("clang", "-O1 -Wl,-z,now")])
def test_every_instruction_gives_the_true_stack(compiler: str, flags: str) -> None:
    program = build(compiler, "single_step.c", *flags.split())
    steps, cut, wrong = map(int, run(program).stdout.split())
    assert steps > 5000
    assert (cut, wrong) == (0, 0)


@pytest.mark.parametrize("compiler", [I386.gcc, f"clang --target={I386.triple}"])
def test_lazy_binding_on_i386_gives_no_wrong_stack(compiler: str) -> None:
    program = build(compiler, "single_step.c", "-O1", "-Wl,-z,lazy")
    steps, cut, wrong = map(int, run(*I386.emulator, program).stdout.split())
    assert steps > 5000 and cut < steps / 50 and wrong == 0


@pytest.mark.parametrize("machine, compiler", [(None, "clang"),
                                               (I386, f"clang --target={I386.triple}")],
                         ids=["x86_64", "i386"])
def test_frame_pointers_alone_give_no_wrong_stack(machine: Machine | None, compiler: str) -> None:
    program = build(compiler, "single_step.c", "-O0", "-Wl,-z,now", *NO_TABLES.split())
    steps, _, wrong = map(int, run(*(machine.emulator if machine else ()), program).stdout.split())
    assert steps > 5000 and wrong == 0


def test_deep_stacks_signal_frames_coroutines_and_garbage() -> None:
    run(build("gcc", "walks.c", "-O1"))


@pytest.mark.parametrize("machine, flag", [(AARCH64, "-mbranch-protection=pac-ret"),
                                           (I386, "-static"),
                                           (RISCV64, "-fasynchronous-unwind-tables")],
                         ids=["aarch64", "i386", "riscv64"])
def test_the_same_on_other_machines(machine: Machine, flag: str) -> None:
    run(*machine.emulator, build(machine.gcc, "walks.c", flag))


CLANG_AARCH64 = f"clang --target={AARCH64.triple}"


@pytest.mark.parametrize("machine, compiler", [
    (AARCH64, f"{CLANG_AARCH64} -O2"),
    (AARCH64, f"{CLANG_AARCH64} -O0 -mbranch-protection=standard"),
    (AARCH64, f"{CLANG_AARCH64} -O2 -fomit-frame-pointer"),
    (AARCH64, f"{AARCH64.gcc} -O2 -march=armv8-a+sve"),
    (RISCV64, f"{CLANG_RISCV64} -O2"),
    (RISCV64, f"{CLANG_RISCV64} -O2 -fno-omit-frame-pointer"),
    (RISCV64, f"{RISCV64.gcc} -O2"),
    (AARCH64, f"{CLANG_AARCH64} -O2 {NO_TABLES}"),
    (AARCH64, f"{AARCH64.gcc} -O2 {NO_TABLES}"),
    (RISCV64, f"{CLANG_RISCV64} -O0 {NO_TABLES}"),
    (RISCV64, f"{CLANG_RISCV64} -O2 {NO_TABLES}"),
    (RISCV64, f"{RISCV64.gcc} -O2 {NO_TABLES}"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_prologues_and_epilogues_give_the_true_callers(machine: Machine, compiler: str) -> None:
    driver, *flags = compiler.split()
    run(driver, "-fasynchronous-unwind-tables", *flags, "-fPIE", "-c", PROGRAMS / "frames.c")
    program = build(machine.gcc, "any_instruction.c", "-O1", "-fasynchronous-unwind-tables",
                    "frames.o")
    addresses, cut, wrong = map(int, run(*machine.emulator, program, env=STEPPING).stdout.split())
    assert addresses > 100
    assert (cut, wrong) == (0, 0)


@pytest.mark.parametrize("machine", [AARCH64, RISCV64], ids=lambda machine: str(machine.name))
def test_looking_ahead_agrees_with_exact_rules(machine: Machine) -> None:
    program = build(machine.gcc, "exact_rules.c", "-O2")
    compared, different = map(int, run(*machine.emulator, program).stdout.split())
    assert compared > 5000 and different == 0
