"""What the runtime may cost on a Cortex-M3 at -Os. Instructions are counted, not timed."""

import pytest

from support.boards import Project, WayOut
from support.firmware_costs import (STATIC_RAM_BUDGET, count_instructions,
                                    count_stack_instructions, flash_bytes, run_interpreter,
                                    small_buffer, static_ram_bytes, text_bytes)
from support.firmware_stacks import Shares, share, stacks_of
from support.histograms import dumped_samples, histograms
from support.synthetic import I386


@pytest.mark.parametrize("transport", ["console", "semihosting"])
def test_flash_and_ram(cortex_m3: Project, transport: str) -> None:
    firmware = cortex_m3.build(f"footprint_{transport}")
    assert 1024 < flash_bytes(firmware) < 3072
    assert static_ram_bytes(firmware) <= STATIC_RAM_BUDGET


@pytest.mark.parametrize("way_out", [WayOut.CONSOLE_UNDRAINED, WayOut.CONSOLE, WayOut.SEMIHOSTING],
                         ids=["undrained", "console", "semihosting"])
def test_instructions(cortex_m3: Project, way_out: WayOut) -> None:
    instructions = count_instructions(cortex_m3, way_out)
    assert 10 < instructions.known_call <= 30
    assert 100 < instructions.interrupts_off <= 700  # as docs/firmware.md states


def test_duktape_in_a_twentieth_of_the_ram(cortex_m3: Project) -> None:
    firmware = cortex_m3.build("interpreter")
    assert text_bytes(firmware) > 100 << 10
    size = small_buffer(firmware)
    roomy = run_interpreter(firmware, WayOut.SEMIHOSTING, 100 * size)
    (histogram,) = histograms("gmon.out", I386)
    assert histogram.samples == dumped_samples("gmon.out") and len(histogram.record) < 128 << 10
    small = run_interpreter(firmware, WayOut.CONSOLE, size)
    assert small.drained and not roomy.drained
    assert small.result == roomy.result > 0
    assert small.lost_calls == 0 and small.calls == roomy.calls
    assert set(small.top_ten) == set(roomy.top_ten)
    for name in roomy.top_ten:
        assert small.shares[name] == pytest.approx(roomy.shares[name], abs=0.75)


def test_flash_of_stacks_and_dithering(cortex_m3: Project) -> None:
    plain = flash_bytes(cortex_m3.build("footprint_console"))
    assert 1024 < flash_bytes(cortex_m3.build("footprint_stacks")) - plain <= 1536
    assert 0 < flash_bytes(cortex_m3.build("footprint_dithered")) - plain <= 96


@pytest.mark.parametrize("buffer_size, mean", [(16384, 1200), (2048, 1500)], ids=["roomy", "full"])
def test_instructions_of_a_stack(cortex_m3: Project, buffer_size: int, mean: int) -> None:
    costs = count_stack_instructions(cortex_m3.build("shares_Os"), buffer_size, Shares.BRIEF)
    assert 300 < costs.mean_sample <= mean
    assert 50 < costs.interrupts_off <= 700


def test_stacks_of_duktape(cortex_m3: Project) -> None:
    firmware = cortex_m3.build("interpreter_stacks")
    table = len(firmware.symbols()["arcprof_unwind_table"])
    stacks = stacks_of(firmware.elf, firmware.run(WayOut.SEMIHOSTING, 0).profile)
    assert 0.02 < table / text_bytes(firmware) < 0.08
    assert share(stacks, "main") >= 99 and share(stacks, "<cut stack>") <= 1
