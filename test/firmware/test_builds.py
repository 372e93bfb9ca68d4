"""Other ways to build the runtime into firmware."""

from pathlib import Path

import pytest

from support.boards import BOARDS, PROGRAMS, TOOLCHAINS, Firmware, Project, Scenario, WayOut
from support.commands import ROOT, arcprof, run
from support.firmware_checks import LEAVES, check_wide_scenario, leaf_calls, lost_calls


def test_link_time_optimisation(cortex_m3: Project, results: dict[str, int]) -> None:
    firmware = cortex_m3.build("scenarios_lto")
    check_wide_scenario(firmware, firmware.run(WayOut.CONSOLE, 1024, Scenario.WIDE), results)


def test_files_dropped_into_any_build(cortex_m3: Project, results: dict[str, int]) -> None:
    """The files that docs/porting.md lists, unoptimised and with no C library."""
    compiler = ["arm-none-eabi-gcc", "-mcpu=cortex-m3", "-mthumb", f"-I{ROOT}", f"-I{ROOT}/include",
                f"-I{PROGRAMS}"]
    patterns = ("runtime/firmware/*.c", "runtime/firmware/ports/*.[cS]",
                "runtime/firmware/stacks/*.c", "runtime/firmware/transports/*.c",
                "runtime/core/*.c", "gmon/format/writer.c", "runtime/arch/cortex_m.S",
                "runtime/classic/profil.c")
    runtime = [file for pattern in patterns for file in ROOT.glob(pattern)]
    run(*compiler, "-c", *runtime, PROGRAMS / "boards/common.c",
        PROGRAMS / "boards/cortex_m/board.c")
    run(*compiler, "-c", "-pg", "-Os", "-ffreestanding", *(PROGRAMS / name for name in (
        "scenarios.c", "leaves.c", "preemption.c", "workload.c", "boards/profiled.c")))
    run(*compiler, "-nostdlib", "-T", cortex_m3.directory / "board.ld", *Path().glob("*.o"))
    firmware = Firmware(cortex_m3.board, Path("a.out").resolve())
    check_wide_scenario(firmware, firmware.run(WayOut.CONSOLE, 4096, Scenario.WIDE), results)


def test_a_global_pg_does_not_reach_the_runtime() -> None:
    run("cmake", "-G", "Ninja", "-S", ROOT, "-B", "build", f"--toolchain={TOOLCHAINS}/rv32.cmake",
        env={"CFLAGS": "-pg"})
    run("ninja", "-j2", "-C", "build")
    symbols = run(BOARDS["rv32"].tool("nm"), "build/libarcprof.a").stdout
    assert "T _mcount" in symbols and "U _mcount" not in symbols


@pytest.fixture(scope="module")
def own_lock(tmp_path_factory: pytest.TempPathFactory) -> Project:
    return Project(BOARDS["rv32"], tmp_path_factory.mktemp("rv32"), "-DARCPROF_OWN_LOCK=ON")


def test_own_hook_and_lock(own_lock: Project, results: dict[str, int]) -> None:
    firmware = own_lock.build("scenarios_own_hook")
    assert "arcprof_hook" not in firmware.symbols()
    check_wide_scenario(firmware, firmware.run(WayOut.CONSOLE, 1024, Scenario.WIDE), results)


@pytest.mark.parametrize("buffer_size", [512, 8192])
def test_two_cores_share_one_profile(own_lock: Project, buffer_size: int) -> None:
    firmware = own_lock.build("two_cores")
    firmware.run(WayOut.SEMIHOSTING, buffer_size, machine=["-smp", "2"])
    result = arcprof("-b", firmware.elf, "gmon.out")
    calls = leaf_calls(result.stdout)
    assert calls.pop("leaf_00") == 400000
    assert list(calls.values()) == [200] * (LEAVES - 1)
    assert lost_calls(result.stderr) == 0
