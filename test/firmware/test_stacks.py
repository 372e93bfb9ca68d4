"""Stacks, tasks and biased samples on a Cortex-M3. test_boards.py checks the shares everywhere."""

import random
import re
import shutil
import struct
from enum import IntEnum
from pathlib import Path

import pytest

from support.boards import Firmware, Project, WayOut
from support.commands import ARCPROF, arcprof, run
from support.firmware_stacks import (Shares, deepest_stacks, share, stacks_of, task_errors,
                                     whole_share)
from support.report_text import flat_profile

Bias = IntEnum("Bias", "TASK_ON_THE_TICK TASK_DITHERED LOOP_ON_THE_TICK LOOP_ON_A_FREE_TIMER "
                       "OUR_TIMER MASKED", start=0)  # as in bias.c
ROOMY = 32768


@pytest.fixture(scope="module")
def shares(cortex_m3: Project) -> Firmware:
    return cortex_m3.build("shares_Os")


@pytest.fixture
def unfilled(cortex_m3: Project) -> Firmware:
    """A copy of firmware whose table is still empty."""
    built = cortex_m3.build("shares_unfilled")
    return Firmware(built.board, Path(shutil.copy(built.elf, "firmware.elf")).resolve())


def notices_of(firmware: Firmware, scenario: int, size: int = ROOMY) -> str:
    return arcprof("-b", firmware.elf, firmware.run(WayOut.CONSOLE, size, scenario).profile).stderr


def test_threads_are_named(shares: Firmware) -> None:
    firmware = shares.elf, shares.run(WayOut.DEFERRED, ROOMY, Shares.BRIEF).profile
    labels = {"idle", 'task "control"', 'task "parser"', 'interrupt pendsv_handler "PendSV"'}
    rows = flat_profile(arcprof("-b", "--by=thread", *firmware).stdout)
    assert {name.split(": ")[1] for name in rows} == labels
    assert share(stacks_of("--thread=parser", *firmware), "parser_task") == 100
    assert share(stacks_of("--thread=pendsv_handler", *firmware), "slow_handler") > 90
    page = arcprof("--format=html", *firmware).stdout
    assert all(label.replace('"', r"\u0022") in page for label in labels)


def test_the_deepest_stack_of_each_task(shares: Firmware) -> None:
    """The large frame alone has 300 bytes, and the array 24."""
    result = arcprof("-b", shares.elf, shares.run(WayOut.DEBUGGER, ROOMY, Shares.TASKS).profile)
    used, size, path = deepest_stacks(result.stderr)['task "control"']
    assert 324 < used < 450 and size == 4096
    assert path[:4] == ["control_task", "work", "with_large_frame", "with_array"]
    assert deepest_stacks(result.stderr)['task "parser"'][0] > used
    arcprof("merge", "-o", "sum", "ram.bin", "buffer.bin")
    arcprof("pack", "-o", "packed", shares.elf, "sum")
    assert deepest_stacks(arcprof("-b", "packed").stderr) == deepest_stacks(result.stderr)


def test_a_full_tree_keeps_self_times_and_ancestors(cortex_m3: Project) -> None:
    shares = cortex_m3.build("shares_pg")

    def self_shares(size: int) -> dict[str, float]:
        result = arcprof("-b", shares.elf, shares.run(WayOut.CONSOLE, size, Shares.CALLERS).profile)
        assert ("tree of stacks was full" in result.stderr) == (size < ROOMY)
        assert "samples lost" not in result.stderr
        return {name: row.percent for name, row in flat_profile(result.stdout).items()}

    roomy, full = self_shares(ROOMY), self_shares(2048)
    stacks = stacks_of(shares.elf, "console.log")
    assert share(stacks, "<cut stack>") > 10 and share(stacks, "uneven_callers") > 98
    for name in ("memcpy", "work", "leaf", "recurse", "with_array"):
        assert full[name] == pytest.approx(roomy[name], abs=2)
    errors = task_errors(shares, shares.run(WayOut.CONSOLE, 2048, Shares.TASKS))
    assert all(abs(error) < 1 for error in errors.values()), errors


def test_hundreds_of_kinds_of_frame(cortex_m3: Project) -> None:
    firmware = cortex_m3.build("many_frames")
    stacks = stacks_of(firmware.elf, firmware.run(WayOut.SEMIHOSTING, ROOMY).profile)
    assert {stack for stack in stacks if stack[-1] == "spin"} == {
        ("start_board", "board_boot", "main", f"frame_{i:03o}", "spin") for i in range(320)}


def test_reset_forgets_tasks_and_stacks(shares: Firmware) -> None:
    notices = notices_of(shares, Shares.RESET)
    assert re.search(r": 10\d samples", notices) and 'task "parser"' not in notices
    assert "compile with -pg; with GCC's -flto, also link with -fprofile\n" in notices
    assert whole_share(stacks_of(shares.elf, "console.log")) >= 99


def test_a_stack_of_unknown_bounds_is_not_walked(shares: Firmware) -> None:
    assert "their bounds were unknown" in notices_of(shares, Shares.UNBOUNDED)
    stacks = stacks_of("--thread=PendSV", shares.elf, "console.log")
    assert {(stack[0], len(stack)) for stack in stacks} == {("<cut stack>", 2)}


def test_the_table_is_filled_in_after_the_link(unfilled: Firmware) -> None:
    notices = notices_of(unfilled, Shares.BRIEF)
    assert "table is missing or empty" in notices and "callers' times are estimates" in notices
    arcprof("unwind-table", unfilled.elf)
    filled = unfilled.elf.read_bytes()
    notices = notices_of(unfilled, Shares.BRIEF)
    assert "table" not in notices and "estimates" not in notices
    assert whole_share(stacks_of(unfilled.elf, "console.log")) >= 99
    arcprof("unwind-table", unfilled.elf)
    assert unfilled.elf.read_bytes() == filled


def test_a_stale_table_is_not_used(unfilled: Firmware) -> None:
    """A later step changes one instruction, in a function that does not run."""
    arcprof("unwind-table", unfilled.elf)
    run(unfilled.board.tool("objcopy"), "-O", "binary", unfilled.elf, "-j", ".vectors", "-j",
        ".runtime", "-j", ".text", "code.bin")
    start = unfilled.symbols()["fault_handler"].start
    code, elf = Path("code.bin").read_bytes()[start:start + 16], unfilled.elf.read_bytes()
    assert elf.count(code) == 1
    unfilled.elf.write_bytes(elf.replace(code, b"\x00\xbf" + code[2:]))
    assert "unwind table is stale" in notices_of(unfilled, Shares.BRIEF)
    arcprof("unwind-table", unfilled.elf)
    assert "stale" not in notices_of(unfilled, Shares.BRIEF)


def test_refusals_leave_the_file_alone(cortex_m3: Project, unfilled: Firmware) -> None:
    objcopy = unfilled.board.tool("objcopy")
    run(objcopy, "--strip-all", unfilled.elf, "stripped")
    run(objcopy, "--strip-symbol=arcprof_unwind_table", unfilled.elf, "no_space")
    size = (1024).to_bytes(4, "little")
    symbol = unfilled.symbols()["arcprof_unwind_table"].start.to_bytes(4, "little")
    Path("small").write_bytes(unfilled.elf.read_bytes().replace(symbol + size, symbol + b"@\0\0\0"))
    shutil.copy(cortex_m3.build("footprint_console").elf, "plain")
    Path("text").write_text("not an executable\n")
    needed = int(arcprof("unwind-table", "--size", "small").stdout)
    for name, message in (("stripped", "before you strip it"), ("no_space", "ARCPROF_UNWIND_TABLE"),
                          ("small", f"has 64 bytes for an unwind table that needs {needed}"),
                          ("plain", "call arcprof_init_stacks"), ("text", "no ELF executable")):
        before = Path(name).read_bytes()
        assert message in arcprof("unwind-table", name, status=1).stderr
        assert Path(name).read_bytes() == before


def test_size_limits(unfilled: Firmware) -> None:
    Path("code").write_bytes(bytes(2))
    sections = [f"--add-section=.s{i}=code --set-section-flags=.s{i}=alloc,code,contents"
                for i in range(1024)]
    run(unfilled.board.tool("objcopy"), *" ".join(sections).split(), unfilled.elf, "many")
    assert "in 1024 sections" in arcprof("unwind-table", "many", status=1).stderr

    unfilled.run(WayOut.DEBUGGER, 4096, Shares.BRIEF)
    arena = Path("buffer.bin").read_bytes()
    arcs = re.search(rb"\x04\0\0\0\x04\x04\x0c", arena)  # the type and the sizes of a table
    assert arcs
    tree = struct.pack("<IIHH", 19, 1000, 0, 0)
    Path("two").write_bytes(arena[:arcs.start()] + tree + arena[arcs.start() + len(tree):])
    assert "a second tree of stacks" in arcprof(unfilled.elf, "two", status=1).stderr


def test_damaged_files_end_in_an_answer_or_an_error(shares: Firmware) -> None:
    shares.run(WayOut.DEBUGGER, 2048, Shares.BRIEF)
    chance = random.Random(1)
    for original, command in ((shares.elf, "unwind-table"), (Path("buffer.bin"), str(shares.elf))):
        for _ in range(60):
            data = bytearray(original.read_bytes())
            for _ in range(len(data) // 200):
                data[chance.randrange(len(data))] = chance.randrange(256)
            Path("damaged").write_bytes(data)
            assert run(ARCPROF, command, "damaged", status=None).returncode in (0, 1)


def biased(project: Project, scenario: Bias) -> tuple[dict[str, float], str]:
    firmware = project.build("bias")
    result = arcprof("-b", firmware.elf, firmware.run(WayOut.CONSOLE, 8192, scenario).profile)
    return {name: row.percent for name, row in flat_profile(result.stdout).items()}, result.stderr


@pytest.mark.parametrize("scenario", [Bias.TASK_ON_THE_TICK, Bias.LOOP_ON_THE_TICK])
def test_a_tick_that_drives_the_work_gives_no_precision(cortex_m3: Project, scenario: Bias) -> None:
    percents, notices = biased(cortex_m3, scenario)
    assert percents["control"] == 0
    assert "no precision can be stated" in notices and "arcprof_dither()" in notices
    assert "are within" not in notices


@pytest.mark.parametrize("scenario", [Bias.TASK_DITHERED, Bias.LOOP_ON_A_FREE_TIMER])
def test_a_timer_of_its_own_finds_that_work(cortex_m3: Project, scenario: Bias) -> None:
    percents, notices = biased(cortex_m3, scenario)
    assert percents["control"] == pytest.approx(7.9, abs=1)
    assert "are within" in notices and "far off: " not in notices


def test_our_timer_does_not_keep_step(cortex_m3: Project) -> None:
    percents, notices = biased(cortex_m3, Bias.OUR_TIMER)
    assert percents["wait_in_first_half"] == pytest.approx(50, abs=4)
    assert "are within" in notices and "callers' times are estimates" in notices
    assert re.search(r"deepest sample used \d\d bytes of the watched stack", notices)


def test_the_top_of_one_stack_is_not_the_bottom_of_the_next(cortex_m3: Project) -> None:
    notices = notices_of(cortex_m3.build("neighbours"), 0)
    assert deepest_stacks(notices)['task "neighbour"'][:2] == (24, 256)


def test_delayed_samples_are_reported(cortex_m3: Project) -> None:
    _, notices = biased(cortex_m3, Bias.MASKED)
    found = re.search(r"\d+ samples \(([\d.]+)%\) were delayed by masked interrupts", notices)
    assert found and float(found[1]) == pytest.approx(20, abs=1.5)
    assert "above all leave_critical_section" in notices and "no precision" in notices
    arcprof("pack", "-o", "packed", cortex_m3.directory / "bias", "console.log")
    assert found[0] in arcprof("-b", "packed").stderr
