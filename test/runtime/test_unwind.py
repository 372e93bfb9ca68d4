"""The stack walker alone, against stacks that are known by other means."""

from pathlib import Path

import pytest

from support.commands import ROOT, run
from support.machines import AARCH64, I386, RISCV64, Machine

PROGRAMS = ROOT / "test" / "programs" / "unwind"
RUNTIME = ROOT / "runtime" / "linux"
WALKER = sorted({RUNTIME / "os" / "system.c", *RUNTIME.glob("unwind/*.c")}
                - {RUNTIME / "unwind" / "riscv_caller.c"})


def build(compiler: str, program: str, *flags: str) -> Path:
    run(compiler, "-D_GNU_SOURCE", f"-I{ROOT}", *flags, PROGRAMS / program, *WALKER, "-o", "prog")
    return Path("prog").resolve()


@pytest.mark.parametrize("compiler, flags", [("gcc", "-O2 -Wl,-z,now"), ("gcc", "-O0 -static"),
                                             ("clang", "-O1 -Wl,-z,now")])
def test_every_instruction_gives_the_true_stack(compiler: str, flags: str) -> None:
    program = build(compiler, "single_step.c", *flags.split())
    steps, cut, wrong = map(int, run(program).stdout.split())
    assert steps > 5000
    assert (cut, wrong) == (0, 0)


def test_lazy_binding_on_i386_gives_no_wrong_stack() -> None:
    program = build(I386.gcc, "single_step.c", "-O1", "-Wl,-z,lazy")
    steps, cut, wrong = map(int, run(*I386.emulator, program).stdout.split())
    assert steps > 5000 and cut < steps / 50 and wrong == 0


def test_deep_stacks_signal_frames_coroutines_and_garbage() -> None:
    run(build("gcc", "walks.c", "-O1"))


@pytest.mark.parametrize("machine, flag", [(AARCH64, "-mbranch-protection=pac-ret"),
                                           (I386, "-static"),
                                           (RISCV64, "-fasynchronous-unwind-tables")],
                         ids=["aarch64", "i386", "riscv64"])
def test_the_same_on_other_machines(machine: Machine, flag: str) -> None:
    run(*machine.emulator, build(machine.gcc, "walks.c", flag))
