"""A reader that keeps only the last histogram record still sees the whole profile."""

import random
from pathlib import Path
from typing import Sequence

import pytest

from support.commands import arcprof, build_case, run
from support.histograms import histograms, seconds_in_last_histogram
from support.report_text import flat_profile
from support.synthetic import (TEXT_START, Symbol, histogram_record, tile, write_executable,
                               write_profile)
from support.synthetic_run import Thread, write_run


def our_seconds(executable: str, profile: str) -> dict[str, float]:
    rows = flat_profile(arcprof("-b", "-p", executable, profile).stdout)
    return {name: row.seconds for name, row in rows.items()}


def far_functions(distance: int) -> list[Symbol]:
    """The last one is spare, since GNU gprof gives it no time."""
    return tile(["major"]) + tile(["minor", "spare"], start=TEXT_START + distance)


def write_far_run(distance: int, major: int = 900) -> None:
    write_run({"a.out": far_functions(distance)}, Thread({"major": major, "minor": 100}))


def write_pieces(addresses: Sequence[int], counts: Sequence[int]) -> None:
    """As firmware that runs code in both flash and RAM writes them."""
    write_profile("gmon.out", *(histogram_record(address, address + 2, [count], rate=1000)
                                for address, count in zip(addresses, counts)))


@pytest.mark.parametrize("launcher", ["linked", "recorded"])
def test_functions_far_apart(launcher: str) -> None:
    build_case("far_apart.c")
    if launcher == "linked":
        run("./prog")
    else:
        arcprof("record", "./prog")
    (histogram,) = histograms("gmon.out")
    assert histogram.width == 4
    seen, ours = seconds_in_last_histogram("prog", "gmon.out"), our_seconds("prog", "gmon.out")
    assert ours["major"] > 4 * ours["minor"] > 0
    for name in ("major", "minor"):
        assert seen[name] == pytest.approx(ours[name], abs=0.011)


@pytest.mark.parametrize("distance, width", [(1 << 19, 2), (1 << 20, 4), (6 << 20, 16),
                                             (20 << 20, 16)])
@pytest.mark.parametrize("command", ["merge", "rewrite", "rewrite --plain"])
def test_bins_widen_up_to_16_bytes(command: str, distance: int, width: int) -> None:
    write_far_run(distance)
    arcprof(*command.split(), "-o", "one.out", "gmon.out")
    assert [histogram.width for histogram in histograms("one.out")] == [width]
    assert seconds_in_last_histogram("a.out", "one.out") == {"major": 9, "minor": 1}


def test_bins_stay_narrow_where_wider_ones_would_overflow() -> None:
    write_pieces([0x1000, 0x1002, 0x401000], [40000, 40000, 5])
    arcprof("rewrite", "-o", "one.out", "gmon.out")
    assert [(histogram.width, histogram.samples) for histogram in histograms("one.out")] == [
        (2, 80005)]


@pytest.mark.parametrize("seed", range(8))
def test_the_carriers_keep_the_exact_samples(seed: int) -> None:
    rng = random.Random(seed)
    addresses = [2 * n for n in rng.sample(range(1 << rng.randint(12, 28)), 200)]
    counts = [rng.randint(1, 1 << rng.randint(1, 15)) for _ in addresses]
    write_pieces(addresses, counts)
    assert arcprof("rewrite", "--one-histogram", "-o", "one.out", "gmon.out").stdout == ""
    (histogram,) = histograms("one.out")
    assert histogram.samples == pytest.approx(sum(counts) * histogram.rate / 1000, abs=1)

    def samples(profile: str) -> list[str]:
        return [line for line in arcprof("dump", profile).stdout.splitlines()
                if line.startswith(("histogram", "bin"))]

    assert samples("one.out") == samples("gmon.out") != []


def test_forcing_widens_the_bins_between_flash_and_ram() -> None:
    write_pieces([0x08000000, 0x20000000], [900, 100])
    arcprof("rewrite", "-o", "several.out", "gmon.out")
    assert len(histograms("several.out")) == 2
    said = arcprof("rewrite", "--one-histogram", "-o", "one.out", "gmon.out").stderr
    assert "bins of 64 bytes" in said
    assert [(histogram.width, histogram.samples) for histogram in histograms("one.out")] == [
        (64, 1000)]


def test_forcing_lowers_the_rate_until_the_counts_fit() -> None:
    write_far_run(4096, major=900_000)
    arcprof("rewrite", "-o", "several.out", "gmon.out")
    assert seconds_in_last_histogram("a.out", "several.out") == {"major": 655.35, "minor": 1}
    said = arcprof("rewrite", "--one-histogram", "-o", "one.out", "gmon.out").stderr
    assert "rate of 7 in place of 100" in said and len(histograms("one.out")) == 1
    assert seconds_in_last_histogram("a.out", "one.out") == {"major": 9000, "minor": 1}
    assert our_seconds("a.out", "one.out") == {"major": 9000, "minor": 1}

    write_far_run(4096, major=100 << 16)
    assert "scale the profile down" in arcprof(
        "rewrite", "--one-histogram", "-o", "none.out", "gmon.out", status=1).stderr
    assert not Path("none.out").exists()


def test_a_sum_keeps_the_ranges_that_gprof_adds_more_runs_to() -> None:
    symbols = far_functions(4096)
    write_executable("a.out", symbols)
    write_pieces([symbols[0].address, symbols[1].address], [900, 100])
    arcprof("-s")
    report = run("gprof", "-b", "-p", "a.out", "gmon.sum", "gmon.out").stdout
    assert flat_profile(report)["major"].seconds == 1.8
