"""What can be checked of the kernels' integrations without the kernels."""

from support.commands import ROOT, run

HOOKS = ["gcc", f"-I{ROOT}/include", f"{ROOT}/test/programs/freertos/hooks.c"]
# Short names that NuttX's headers define as macros.
KERNEL_MACROS = ["FAR=", "NEAR=", "DSEG=", "CODE=", "IOBJ=", "IPTR=", "OK=0", "ERROR=-1", "TRUE=1",
                 "FALSE=0", "UNUSED(a)=", "BIT(n)=", "MIN(a,b)=", "MAX(a,b)=", "return_address(n)="]


def test_the_freertos_header() -> None:
    run(*HOOKS)
    assert run("./a.out").stdout == "worker 0 32\n(idle) 32 48\ntick\n"
    refused = run(*HOOKS, "-DtraceTASK_SWITCHED_IN()=", status=1)
    assert "ARCPROF_FREERTOS_OWN_TRACE" in refused.stderr


def test_no_name_collides_with_a_macro_of_nuttx() -> None:
    sources = [*ROOT.glob("runtime/firmware/**/*.c"), *ROOT.glob("runtime/core/*.c"),
               ROOT / "gmon/format/writer.c"]
    run("arm-none-eabi-gcc", "-mcpu=cortex-m3", "-mthumb", "-ffreestanding", "-fsyntax-only",
        "-Werror", f"-I{ROOT}", f"-I{ROOT}/include", *(f"-D{macro}" for macro in KERNEL_MACROS),
        *sources)
