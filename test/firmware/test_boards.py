"""Real firmware through every way out, on one emulated board of each kind. test_cores.py has a
shorter test for the other boards."""

from pathlib import Path

import pytest

from support.boards import Firmware, Project, Scenario, WayOut
from support.commands import arcprof, run
from support.firmware_checks import (LEAVES, SMALL_CALLS, WIDE_CALLS, check_report, check_shares,
                                     check_wide_scenario, leaf_calls, lost_calls)
from support.firmware_costs import STATIC_RAM_BUDGET
from support.firmware_stacks import check_stacks, project_with_libc
from support.report_text import call_counts, flat_profile

ROOMY = 8192
# Each processor's walk meets each compiler, and between them all the options.
STACK_BUILDS = {
    "cortex-m0.gcc": "Os pg", "cortex-m3.gcc": "O0 Os pg", "cortex-m4f.gcc": "Os",
    "rv32.gcc": "O0 pg", "rv64.gcc": "Os", "xtensa-call0.gcc": "O0 pg", "xtensa-windowed.gcc": "pg",
    "cortex-m0.clang": "O0", "cortex-m4f.clang": "Os pg", "rv32.clang": "Os", "rv64.clang": "pg",
}


@pytest.fixture(scope="module", params=STACK_BUILDS)
def project(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Project:
    return project_with_libc(request.param, tmp_path_factory.mktemp("build"))


@pytest.fixture(scope="module")
def firmware(project: Project) -> Firmware:
    return project.build("scenarios")


def cramped(firmware: Firmware) -> int:
    """Returns a buffer size that is too small for the arcs of the wide scenario."""
    return 1536 if firmware.board.name == "rv64" else 768


@pytest.mark.parametrize("way_out", [WayOut.SEMIHOSTING, WayOut.CONSOLE_UNDRAINED, WayOut.DEBUGGER],
                         ids=["semihosting", "console", "debugger"])
def test_way_out(firmware: Firmware, results: dict[str, int], way_out: WayOut) -> None:
    check_wide_scenario(firmware, firmware.run(way_out, ROOMY, Scenario.WIDE), results)
    if way_out == WayOut.DEBUGGER:
        check_report(firmware, "buffer.bin", WIDE_CALLS)


def test_draining_to_a_file_loses_nothing(firmware: Firmware, results: dict[str, int]) -> None:
    outcome = firmware.run(WayOut.SEMIHOSTING, cramped(firmware), Scenario.WIDE)
    assert Path("arcprof.drained").stat().st_size > 10000
    check_wide_scenario(firmware, outcome, results)


def test_draining_to_the_console_loses_nothing(firmware: Firmware, results: dict[str, int]) -> None:
    outcome = firmware.run(WayOut.CONSOLE, cramped(firmware), Scenario.WIDE)
    assert outcome.profile.read_text().count("@arcprof c ") > 100
    check_wide_scenario(firmware, outcome, results)


def test_calls_without_room_are_counted(firmware: Firmware) -> None:
    outcome = firmware.run(WayOut.CONSOLE_UNDRAINED, cramped(firmware), Scenario.WIDE)
    result = arcprof("-b", firmware.elf, outcome.profile)
    lost, recursive = lost_calls(result.stderr), 80
    assert lost > 0
    assert sum(call_counts(result.stdout).values()) + lost == sum(WIDE_CALLS.values()) + recursive
    check_shares(result.stdout)


def test_small_program_in_512_bytes(firmware: Firmware, results: dict[str, int]) -> None:
    """On a 32-bit board, the runtime's own variables fit in them too."""
    size = 512 if firmware.board.name == "rv64" else 512 - STATIC_RAM_BUDGET
    outcome = firmware.run(WayOut.CONSOLE, size, Scenario.SMALL)
    assert outcome.values["small"] == results["small"]
    check_report(firmware, outcome.profile, SMALL_CALLS)
    outcome = firmware.run(WayOut.CONSOLE_UNDRAINED, 512, Scenario.SMALL)
    check_report(firmware, outcome.profile, SMALL_CALLS)


@pytest.mark.parametrize("way_out, drains", [
    (WayOut.CONSOLE_UNDRAINED, False), (WayOut.SEMIHOSTING, True), (WayOut.CONSOLE_LOCKED, True),
    (WayOut.CONSOLE, True)], ids=["roomy", "semihosting", "locked", "console"])
def test_nested_handlers_and_task_switches(firmware: Firmware, way_out: WayOut,
                                           drains: bool) -> None:
    outcome = firmware.run(way_out, cramped(firmware) if drains else ROOMY, Scenario.PREEMPTION)
    values = outcome.values
    assert values["nested_ticks"] > 50
    assert values["switches"] > 300 or firmware.board.name == "xtensa-windowed"
    result = arcprof("-b", firmware.elf, outcome.profile)
    counted, lost = sum(leaf_calls(result.stdout).values()), lost_calls(result.stderr)
    if way_out == WayOut.CONSOLE:  # a task may fill the table while another is draining it
        assert values["calls"] - lost <= counted <= values["calls"]
    else:
        assert (counted, lost) == (values["calls"], 0)
        assert call_counts(result.stdout)["on_tick"] == values["ticks"]


def test_each_dump_is_the_whole_profile_so_far(firmware: Firmware) -> None:
    for way_out in (WayOut.SEMIHOSTING, WayOut.CONSOLE):
        outcome = firmware.run(way_out, cramped(firmware), Scenario.THREE_DUMPS)
        calls = leaf_calls(arcprof("-b", firmware.elf, outcome.profile).stdout)
        assert list(calls.values()) == [3] * LEAVES
    calls = leaf_calls(arcprof("-b", "--dump=2", firmware.elf, "console.log").stdout)
    assert list(calls.values()) == [2] * LEAVES


def test_stop_start_and_reset(firmware: Firmware) -> None:
    outcome = firmware.run(WayOut.CONSOLE, cramped(firmware), Scenario.CONTROL)
    report = arcprof("-b", firmware.elf, outcome.profile).stdout
    assert list(leaf_calls(report).values()) == [1] * (LEAVES // 2)
    assert "heavy" not in flat_profile(report)


def test_counts_do_not_wrap(firmware: Firmware) -> None:
    outcome = firmware.run(WayOut.SEMIHOSTING, ROOMY, Scenario.HUGE_COUNTS)
    rows = flat_profile(arcprof("-b", firmware.elf, outcome.profile).stdout)
    assert rows["leaf_00"].calls == 2**32 + 500
    assert rows["leaf_01"].seconds == 70


def test_gnu_gprof_agrees(firmware: Firmware) -> None:
    firmware.run(WayOut.SEMIHOSTING, cramped(firmware), Scenario.WIDE)
    report = run(firmware.board.tool("gprof"), "-b", firmware.elf, "gmon.out").stdout
    in_flash = {name: calls for name, calls in WIDE_CALLS.items() if name != "light"}
    assert call_counts(report).items() >= in_flash.items()
    assert abs(flat_profile(report)["heavy"].percent - 75) <= 3


def test_profil(firmware: Firmware) -> None:
    values = firmware.run(WayOut.SEMIHOSTING, ROOMY, Scenario.PROFIL).values
    heavy = firmware.symbols()["heavy"]
    assert heavy.start - 64 < values["top"] < heavy.stop
    firmware.run(WayOut.SEMIHOSTING, ROOMY, Scenario.SMALL)
    seconds = flat_profile(arcprof("-b", firmware.elf, "gmon.out").stdout)["heavy"].seconds
    assert values["samples"] == pytest.approx(1000 * seconds, abs=15)


def test_stacks_and_shares(project: Project, request: pytest.FixtureRequest) -> None:
    for build in STACK_BUILDS[request.node.callspec.params["project"]].split():
        check_stacks(project.build(f"shares_{build}"))
