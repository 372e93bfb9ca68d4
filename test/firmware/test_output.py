"""Firmware's output on a slow, lossy or shared console, and across faults and resets."""

import random
import re
from enum import IntEnum
from pathlib import Path

import pytest

from support.boards import Firmware, Outcome, Project, WayOut
from support.commands import Word, arcprof
from support.firmware_checks import LEAVES, lost_calls
from support.report_text import call_graph

# This follows the enum of output.c.
Case = IntEnum("Case", "CONTROL_LOOP TWO_DUMPS GROWING_DUMPS DUMP_IN_A_DRAIN RESETS FAULT "
                       "DEAD_PORT", start=0)
MANUAL_BUFFER, ROOMY, CRAMPED = 8192, 16384, 2048
SITES = 4
BOTH_DRAINS = pytest.mark.parametrize("way_out", [WayOut.CONSOLE, WayOut.DEFERRED],
                                      ids=["console", "deferred"])


@pytest.fixture(scope="module")
def firmware(cortex_m3: Project) -> Firmware:
    return cortex_m3.build("output")


def boot(firmware: Firmware, way_out: WayOut, size: int, case: Case, argument: int = 0) -> Outcome:
    return firmware.run(way_out, size, case | argument << 8)


def report(firmware: Firmware, *words: Word, status: int = 0) -> tuple[int, str]:
    """Returns the calls of all leaves, and the notices."""
    result = arcprof("-b", "-q", firmware.elf, *words, status=status)
    return sum(entry.calls or 0 for name, entry in call_graph(result.stdout).items()
               if name.startswith("leaf_")), result.stderr


def records(profile: Word, status: int = 0) -> list[str]:
    listing = arcprof("dump", profile, status=status).stdout
    return sorted(re.findall(r"(?m)^(?:arc|bin) .*", listing))


def dumps_of(log: Path) -> list[list[str]]:
    """The frames of each dump, with those of the calls that were drained before it."""
    frames = "".join(re.findall(r"@arcprof .*\n", log.read_text()))
    return [dump.splitlines() for dump in re.findall(r"(?s).*?@arcprof z [^\n]*\n", frames)]


def save(lines: list[str]) -> str:
    Path("log").write_text("".join(f"{line}\n" for line in lines))
    return "log"


def test_a_control_loop_misses_no_deadline_at_115200_baud(firmware: Firmware) -> None:
    outcome = boot(firmware, WayOut.DEFERRED, MANUAL_BUFFER, Case.CONTROL_LOOP)
    assert outcome.values["missed"] == 0 and outcome.values["latest_us"] < 400
    calls, notices = report(firmware, outcome.profile)
    assert (calls, lost_calls(notices)) == (outcome.values["calls"], 0)
    # The same loop does notice a console that drains inside its calls.
    assert boot(firmware, WayOut.CONSOLE, 4096, Case.CONTROL_LOOP).values["missed"] > 10


@pytest.mark.parametrize("way_out, size", [
    (WayOut.DEFERRED, 4096), (WayOut.CONSOLE_UNDRAINED, 1024)], ids=["deferred", "undrained"])
def test_the_buffer_that_the_report_asks_for_loses_nothing(firmware: Firmware, way_out: WayOut,
                                                           size: int) -> None:
    case = Case.CONTROL_LOOP if way_out == WayOut.DEFERRED else Case.TWO_DUMPS
    outcome = boot(firmware, way_out, size, case)
    assert outcome.values.get("missed", 0) == 0
    calls, notices = report(firmware, outcome.profile)
    assert calls < outcome.values["calls"] <= calls + lost_calls(notices)
    advice = re.search(r"a buffer of (\d+) bytes would have lost nothing", notices)
    assert advice and int(advice[1]) < 20000, notices
    outcome = boot(firmware, way_out, int(advice[1]), case)
    calls, notices = report(firmware, outcome.profile)
    assert calls == outcome.values["calls"] and "buffer" not in notices


@BOTH_DRAINS
def test_the_report_times_the_output(firmware: Firmware, way_out: WayOut) -> None:
    """This put() waits for the UART, so output takes all of the UART's time that the loop does not
    overlap."""
    outcome = boot(firmware, way_out, 4096, Case.CONTROL_LOOP, 1)
    arcprof("rewrite", "-o", "gmon.out", outcome.profile)
    frames = sum(len(line) + 1 for line in dumps_of(outcome.profile)[0])
    for profile in (outcome.profile, Path("gmon.out")):
        found = re.search(r"output took ([\d.]+) s, for (\d+) char", report(firmware, profile)[1])
        assert found and frames - 300 < int(found[2]) <= frames
        assert float(found[1]) == pytest.approx(int(found[2]) / 11520, rel=0.15)


def test_frames_are_a_third_of_the_size_of_version_1(firmware: Firmware) -> None:
    """Version 1 printed 40 characters for each arc that it drained, which here is each call. In a
    dump it printed as many for each arc and bin, besides a histogram."""
    drained, _ = dumps_of(boot(firmware, WayOut.CONSOLE, CRAMPED, Case.TWO_DUMPS).profile)
    assert sum(len(line) + 1 for line in drained) < 40 * 100 * SITES * LEAVES / 3
    dump, _ = dumps_of(boot(firmware, WayOut.CONSOLE, ROOMY, Case.TWO_DUMPS).profile)
    tables = sum(len(line) + 1 for line in dump if line.startswith("@arcprof t"))
    assert tables < 40 * len(records(save(dump))) / 3
    assert max(map(len, dump)) < 120


@BOTH_DRAINS
def test_a_dump_that_preempts_a_drain(firmware: Firmware, way_out: WayOut) -> None:
    for character in (1, 12, 40, *range(60, 125, 7), 700):
        values = boot(firmware, way_out, CRAMPED, Case.DUMP_IN_A_DRAIN, character).values
        assert values["result"] == 0
        calls, notices = report(firmware, "--dump=1", "console.log")
        assert 0 <= calls - values["calls_before"] <= SITES and lost_calls(notices) == 0
        assert report(firmware, "console.log")[0] == values["calls"]


@BOTH_DRAINS
def test_a_profile_goes_on_after_a_reset(firmware: Firmware, way_out: WayOut) -> None:
    for character in (333, 2000):
        log = boot(firmware, way_out, CRAMPED, Case.RESETS, character).profile.read_text()
        assert re.findall(r"resumed=0+(\d)", log) == ["0", "0", "1", "1"]
        _, *kept = (int(value, 16) for value in re.findall(r"calls=(\w+)", log))
        calls, notices = report(firmware, "console.log")
        assert 0 <= calls - sum(kept) <= 2 * SITES < min(kept[:2]) and lost_calls(notices) == 0


@BOTH_DRAINS
def test_a_log_and_the_memory_after_a_fault(firmware: Firmware, way_out: WayOut) -> None:
    firmware.run_in_debugger(way_out, CRAMPED, Case.FAULT | 3000 << 8)
    Path("both").write_bytes(b"\0".join(  # a seed in the form that frames_fuzz.c takes
        Path(name).read_bytes() for name in ("console.log", "buffer.bin")))
    made = re.search(r"calls=(\w+)", Path("console.log").read_text())
    assert made
    calls, notices = report(firmware, "console.log", "ram.bin")
    assert 0 <= calls - int(made[1], 16) <= SITES and "one run" in notices
    assert report(firmware, "ram.bin", "console.log")[0] == calls
    in_log, notices = report(firmware, "console.log", status=1)
    assert "no arcprof_dump() followed" in notices and "samples included" in notices
    in_memory, notices = report(firmware, "ram.bin")
    # A line that lacks only its newline is in both.
    assert "not in this dump" in notices and 0 <= in_log + in_memory - calls <= 13


def test_a_port_that_never_takes_a_character(firmware: Firmware) -> None:
    values = boot(firmware, WayOut.DEFERRED, CRAMPED, Case.DEAD_PORT).values
    assert (values["waiting_output"], values["result"]) == (1, 0xFFFFFFFF)


def damage(line: str, rng: random.Random) -> str:
    at = rng.randrange(len(line))
    return rng.choice(["", line[:at], line[:at] + line[at + 1:], line[:at] + "?" + line[at + 1:]])


def test_two_damaged_dumps_make_a_whole_one(firmware: Firmware) -> None:
    log = boot(firmware, WayOut.DEFERRED, ROOMY, Case.TWO_DUMPS).profile
    whole, (first, second), rng = records(log), dumps_of(log), random.Random(1)
    entries = [i for i, line in enumerate(first + second) if line.startswith("@arcprof t")]
    early, late = entries[:len(entries) // 5], entries[-len(entries) // 5:]
    for _ in range(10):
        lines = [*first, *second]
        for i in rng.sample(early, 4) + rng.sample(late, 4):
            lines[i] = damage(lines[i], rng)
        assert records(save(lines)) == whole
    assert "other dumps had them, so nothing was lost" in report(firmware, "log")[1]


def test_a_repair_from_older_counts_is_partial(firmware: Firmware) -> None:
    first, second = dumps_of(boot(firmware, WayOut.DEFERRED, ROOMY, Case.GROWING_DUMPS).profile)
    calls, notices = report(firmware, save([*first[:9], *first[10:], *second[:7], *second[8:]]),
                            status=1)
    assert 100 * SITES * LEAVES < calls < 101 * SITES * LEAVES
    assert "those of another dump" in notices and "partial" in notices


def test_any_part_of_a_dump_is_reported_as_such(firmware: Firmware) -> None:
    """A terminal that was attached late lacks the start. A full RTT buffer drops the rest."""
    dump, _ = dumps_of(boot(firmware, WayOut.DEFERRED, ROOMY, Case.TWO_DUMPS).profile)
    whole, text = records(save(dump)), "\n".join(dump) + "\n"
    bursts = "".join(text[at:at + 300] for at in range(1500, len(text), 900))
    for part in (text[1000:], text[:1024], text[:1024] + bursts):
        Path("log").write_text(part)
        assert set() < set(records("log", status=1)) < set(whole)
        assert re.search(r"log: line \d+: .* lacks \d+% of the table of calls.* is partial",
                         report(firmware, "log", status=1)[1])
    assert records(save(dump[1:-1])) == whole


def test_lost_lines_of_drained_calls_are_counted(firmware: Firmware) -> None:
    outcome = boot(firmware, WayOut.CONSOLE, CRAMPED, Case.DUMP_IN_A_DRAIN)
    (lines,) = dumps_of(outcome.profile)

    def all_calls(status: int) -> int:
        return sum(int(record.split("count=")[1]) for record in records("log", status)
                   if record.startswith("arc"))

    save(lines)
    whole = all_calls(0)
    for kept in (lines[5:], lines[:5] + lines[7:]):
        notices = report(firmware, save(kept), status=1)[1]
        found = re.search(r"lacks (\d+) of the \d+ calls", notices)
        assert found and all_calls(1) + int(found[1]) == whole


def test_frames_that_other_text_cut_into_are_mended(firmware: Firmware) -> None:
    (lines,) = dumps_of(boot(firmware, WayOut.CONSOLE, CRAMPED, Case.DUMP_IN_A_DRAIN).profile)
    whole, rng = records(save(lines)), random.Random(2)
    for text in ("wifi: up\n", "x\ny z\n[0.1] ", "7", " ", "\n"):
        cuts = [rng.randrange(11, len(line) + 1) for line in lines]
        broken = [line[:at] + text + line[at:] for line, at in zip(lines, cuts)]
        assert records(save(broken)) == whole
    for terminal in (str.upper, lambda line: f"\x1b[32m[1.5] {line} \r", lambda line: 2 * line):
        assert records(save(list(map(terminal, lines)))) == whole


def test_lines_of_two_runs_never_pass_for_one(firmware: Firmware) -> None:
    _, first = dumps_of(boot(firmware, WayOut.DEFERRED, ROOMY, Case.TWO_DUMPS).profile)
    _, second = dumps_of(boot(firmware, WayOut.DEFERRED, ROOMY, Case.GROWING_DUMPS).profile)
    assert "another run" in report(firmware, save(first[:10] + second[10:]), status=1)[1]


@pytest.fixture(scope="module")
def with_stacks(cortex_m3: Project) -> Firmware:
    return cortex_m3.build("output_stacks")


def samples_in_frames(profile: Word, status: int = 0) -> int:
    listing = arcprof("dump", profile, status=status).stdout
    return sum(map(int, re.findall(r"(?m)^frame .* weight=(\d+)", listing)))


def test_the_manuals_settings_miss_no_deadline(with_stacks: Firmware) -> None:
    """With stacks, half of this buffer cannot hold the loop's arcs, so they drain all the time."""
    outcome = boot(with_stacks, WayOut.DEFERRED, MANUAL_BUFFER, Case.CONTROL_LOOP)
    assert outcome.values["missed"] == 0 and samples_in_frames(outcome.profile) > 1000
    notices = report(with_stacks, outcome.profile)[1]
    advice = re.search(r"a buffer of (\d+) bytes", notices)
    assert advice and lost_calls(notices) == 0
    outcome = boot(with_stacks, WayOut.DEFERRED, int(advice[1]), Case.CONTROL_LOOP)
    assert outcome.values["missed"] == 0
    assert report(with_stacks, outcome.profile)[0] == outcome.values["calls"]


def test_stacks_are_repaired_or_partial(with_stacks: Firmware) -> None:
    first, second = dumps_of(boot(with_stacks, WayOut.DEFERRED, 2 * ROOMY, Case.TWO_DUMPS).profile)
    whole = samples_in_frames(save(first))
    tree = next(i for i, line in enumerate(first) if line.startswith("@arcprof t"))
    lines = first[:-8] + second[:tree] + second[tree + 8:]
    assert samples_in_frames(save(lines)) == whole > 0
    assert "table of samples" in report(with_stacks, save(first[:tree] + first[tree + 8:]),
                                        status=1)[1]


def test_stacks_go_on_after_a_reset(with_stacks: Firmware) -> None:
    """The last boot only dumps, so the samples are those of the two boots before it."""
    log = boot(with_stacks, WayOut.DEFERRED, 4096, Case.RESETS, 20000).profile
    assert re.findall(r"resumed=0+(\d)", log.read_text()) == ["0", "0", "1", "1"]
    assert samples_in_frames(log) > 50
