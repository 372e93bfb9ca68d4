"""The host's side, on what real firmware writes."""

import json
import os
import pty
import re
import subprocess
import tty
from pathlib import Path

import pytest

from support.boards import (BOARDS, CONSOLE_LOG, EXACT_TIME, TOOLCHAINS, Firmware, Project,
                            Scenario, WayOut)
from support.commands import ARCPROF, BUILD, ROOT, arcprof, run
from support.firmware_checks import WIDE_CALLS, check_report
from support.histograms import histograms, seconds_in_last_histogram
from support.report_text import call_counts, flat_profile
from support.synthetic import I386


@pytest.fixture(scope="module")
def firmware(cortex_m3: Project) -> Firmware:
    return cortex_m3.build("scenarios")


@pytest.mark.parametrize("way_out", [WayOut.CONSOLE, WayOut.DEBUGGER], ids=["console", "debugger"])
def test_every_report_and_gnu_gprof(firmware: Firmware, way_out: WayOut) -> None:
    profile = firmware.run(way_out, 4096, Scenario.WIDE).profile
    for name in ("html", "json", "callgrind", "folded", "speedscope", "dot", "pprof"):
        arcprof(f"--format={name}", "--output", name, firmware.elf, profile)
        assert name in ("pprof", "html") or "heavy" in Path(name).read_text()
    json.loads(Path("json").read_text())
    assert "workload.c:" in arcprof("-b", "-l", "-p", firmware.elf, profile).stdout
    assert re.search(r"20 -> ", arcprof("-A", firmware.elf, profile).stdout)

    arcprof("rewrite", "-o", "gmon.out", profile)
    report = run(firmware.board.tool("gprof"), "-b", firmware.elf, "gmon.out").stdout
    assert call_counts(report)["leaf_77"] == WIDE_CALLS["leaf_77"]
    assert abs(flat_profile(report)["heavy"].percent - 75) <= 3


def test_the_example_has_one_histogram() -> None:
    run("cmake", "--install", BUILD, "--prefix", "installed")
    run("cmake", "-G", "Ninja", "-S", ROOT / "docs" / "examples" / "firmware", "-B", "demo",
        "--toolchain", TOOLCHAINS / "cortex-m3.cmake", f"-DARCPROF_PROGRAM={ARCPROF}",
        f"-DCMAKE_PREFIX_PATH={Path('installed').resolve()}")
    run("ninja", "-C", "demo", "firmware")
    board, elf = BOARDS["cortex-m3"], "demo/firmware.elf"
    run(*board.qemu.split(), "-display", "none", "-no-reboot", *EXACT_TIME, "-serial", CONSOLE_LOG,
        "-kernel", elf)
    arcprof("rewrite", "-o", "rewritten.out", "console.log")
    result = arcprof("-b", elf, "console.log")
    ours = flat_profile(result.stdout)
    (histogram,) = histograms("rewritten.out", I386)
    assert histogram.samples > 1000 and f": {histogram.samples} samples, so" in result.stderr
    seen = seconds_in_last_histogram(elf, "rewritten.out", I386, board.tool("gprof"))
    for name in ("is_prime_slowly", "is_prime"):
        assert seen[name] == pytest.approx(ours[name].seconds, abs=0.011)


def test_straight_from_a_serial_port(firmware: Firmware) -> None:
    board, host = pty.openpty()
    tty.setraw(host)
    command = firmware.command(WayOut.CONSOLE, 4096, Scenario.WIDE)
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=board) as qemu:
        try:
            report = arcprof("-b", firmware.elf, os.ttyname(host)).stdout
        finally:
            qemu.kill()
            os.close(board)
            os.close(host)
    assert call_counts(report) == WIDE_CALLS


@pytest.mark.parametrize("buffer_size", [352, 768])
def test_a_putchar_that_is_profiled_itself(firmware: Firmware, buffer_size: int) -> None:
    profile = firmware.run(WayOut.PROFILED_CONSOLE, buffer_size, Scenario.WIDE).profile
    calls = call_counts(arcprof("-b", firmware.elf, profile).stdout)
    assert calls.pop("profiled_put") > 0 and calls == WIDE_CALLS


def test_stack_depth(firmware: Firmware) -> None:
    profile = firmware.run(WayOut.SEMIHOSTING, 4096, Scenario.SMALL).profile
    depth = re.search(r"stack_bytes=(\d+)", arcprof("dump", profile).stdout)
    assert depth and 32 <= int(depth[1]) < 400


def test_another_build_is_refused(cortex_m3: Project, firmware: Firmware) -> None:
    profile = firmware.run(WayOut.CONSOLE, 4096, Scenario.SMALL).profile
    assert "build" in arcprof(cortex_m3.build("costs").elf, profile, status=1).stderr


def test_a_ram_dump_says_that_arcs_were_drained(firmware: Firmware) -> None:
    firmware.run_in_debugger(WayOut.CONSOLE, 768, Scenario.WIDE)
    assert "not in this dump" in arcprof("-b", firmware.elf, "ram.bin").stderr


def test_a_dump_of_all_memory_with_the_code_in_it(firmware: Firmware) -> None:
    """The dump then holds the arena's magic number as a constant of the code, before the arena
    itself."""
    firmware.run(WayOut.DEBUGGER, 4096, Scenario.WIDE)
    Path("all.bin").write_bytes(Path("code.bin").read_bytes() + Path("ram.bin").read_bytes())
    check_report(firmware, "all.bin", WIDE_CALLS)


@pytest.mark.parametrize("name", ["gmon.out", "arcprof.drained"])
def test_a_file_that_cannot_be_written_fails_the_dump(firmware: Firmware, name: str) -> None:
    Path(name).mkdir()
    run(*firmware.command(WayOut.SEMIHOSTING, 768, Scenario.WIDE), status=1)
    arcprof(firmware.elf, "gmon.out", status=1)
