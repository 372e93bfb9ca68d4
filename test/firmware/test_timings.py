"""The count, mean, 99th percentile and maximum of regions that firmware timed."""

import json
import re
from typing import Any

import pytest

from support.boards import Firmware, Project, WayOut
from support.commands import Word, arcprof

SPIKE, MADE_UP = 0, 1
HZ = 25000000


@pytest.fixture(scope="module")
def firmware(cortex_m3: Project) -> Firmware:
    return cortex_m3.build("timings")


def timings(*words: Word) -> dict[str, dict[str, Any]]:
    return {row.pop("name"): row
            for row in json.loads(arcprof("--format=json", *words).stdout)["timings"]}


@pytest.mark.parametrize("way_out", [WayOut.DEFERRED, WayOut.SEMIHOSTING, WayOut.DEBUGGER],
                         ids=["deferred", "semihosting", "debugger"])
def test_a_spike_shows(firmware: Firmware, way_out: WayOut) -> None:
    profile = firmware.run(way_out, 4096, SPIKE).profile
    report = arcprof("-b", "-p", firmware.elf, profile).stdout
    rows = re.findall(r"(?m)^ +(\d+) +([\d.]+) +(?:([\d.]+)-)?([\d.]+) +([\d.]+)  (\w+)$",
                      report.split("Worst cases")[1])
    (count, mean, low, high, longest, name), tick = rows
    assert (name, count, round(float(mean)), round(float(longest))) == (
        "control_step", "1000", 79, 777)
    assert float(low) < 79 < float(high) <= 1.125 * float(low) + 0.2
    assert (tick[-1], tick[0], round(float(tick[1]))) == ("tick", "20", 6)


def made_up_cycles() -> list[list[int]]:
    """The durations that timings.c gives its first three regions."""
    regions: list[list[int]] = [[], [], []]
    random = 1
    for i in range(20000):
        random = (random * 1664525 + 1013904223) % 2**32
        spread = random >> (random >> 8 & 31)
        for region, cycles in zip(regions, (1000 + (random >> 24), spread,
                                            spread | 512 if i < 100 else 7)):
            region.append(cycles)
    return regions


def test_figures_against_the_durations_themselves(firmware: Firmware) -> None:
    rows = timings(firmware.elf, firmware.run(WayOut.DEFERRED, 4096, MADE_UP).profile)
    long_names = [name for name in rows if name.startswith("a region with a name")]
    assert len(long_names) == 2 and rows["<regions without room>"]["count"] == 20000
    for name, cycles in zip(("narrow", "wide", long_names[0]), made_up_cycles()):
        row = {key: value * HZ for key, value in rows[name].items()}
        percentile = sorted(cycles)[len(cycles) * 99 // 100 - 1]
        assert rows[name]["count"] == len(cycles) and round(row["max"]) == max(cycles)
        assert row["mean"] == pytest.approx(sum(cycles) / len(cycles), abs=0.05)
        assert round(row["p99_low"]) <= percentile <= round(row["p99_high"]) < max(cycles) + 1
        # The third has more slow buckets than are kept, so only an upper bound is known.
        is_bucket = row["p99_high"] < 1.125 * row["p99_low"]
        assert row["p99_low"] == 0 if name in long_names else is_bucket


def test_timings_survive_pack_merge_and_dump(firmware: Firmware) -> None:
    log = firmware.run(WayOut.DEFERRED, 4096, SPIKE).profile
    once = timings(firmware.elf, log)
    arcprof("pack", "-o", "packed", firmware.elf, log)
    assert timings("packed") == once
    arcprof("merge", "-o", "sum", "packed", log)
    twice = {name: {**row, "count": 2 * row["count"]} for name, row in once.items()}
    assert timings(firmware.elf, "sum")["control_step"] == twice["control_step"]
    assert re.search(r'timing name="control_step" hz=25000000 count=2000 .*\nbucket ',
                     arcprof("dump", "sum").stdout)
    other = firmware.run(WayOut.SEMIHOSTING, 4096, MADE_UP).profile
    assert timings(firmware.elf, "packed", other) == {**once, **timings(firmware.elf, other)}
