"""Firmware's frames in logs that a terminal has broken up, and the limits of their reader."""

import re
import struct
import textwrap
import zlib
from collections import Counter
from pathlib import Path
from typing import Callable

import pytest

from support.commands import ROOT, arcprof

SAMPLES = ROOT / "test" / "samples"
LINES = (SAMPLES / "v2-firmware-frames.log").read_text().splitlines()
DIGITS = [chr(code) for code in (*range(ord("#"), ord("@") + 1), *range(ord("]"), ord("~") + 1))]
LARGEST_ARENA_WORDS = 1 << 22


def frame(kind: str, *numbers: int) -> str:
    text = ""
    for number in numbers:
        number *= 2
        while number >= 32:
            text, number = text + DIGITS[32 + number % 32], number // 32
        text += DIGITS[number]
    check = zlib.crc32((kind + text).encode())
    return f"@arcprof {kind} " + "".join(DIGITS[check >> 6 * i & 63] for i in range(5)) + text


def save(lines: list[str]) -> str:
    Path("log").write_text("".join(f"{line}\n" for line in lines))
    return "log"


def wrapped(width: int, prefix: str = "") -> list[str]:
    return [(prefix + line)[start:start + width]
            for line in LINES for start in range(0, len(prefix + line), width)]


def stamped_in_chunks(size: int) -> list[str]:
    """A logger that starts a line for whatever each read of the port returns."""
    text = "\n".join(LINES)
    return [f"[12:00:00.1] {piece}" for start in range(0, len(text), size)
            for piece in text[start:start + size].split("\n")]


TERMINALS: dict[str, Callable[[], list[str]]] = {
    "narrow": lambda: wrapped(32),
    "long stamps": lambda: wrapped(80, "2024-05-10T12:00:10.1234567Z [runner-1] INFO uart0: "),
    "at words": lambda: [piece for line in LINES
                         for piece in textwrap.wrap(line, 80, break_long_words=False,
                                                    break_on_hyphens=False)],
    "chunks": lambda: stamped_in_chunks(64),
    "in the marker": lambda: [piece for i, line in enumerate(LINES)
                              for piece in (line[:1 + i % 11], line[1 + i % 11:])],
    "text in the marker": lambda: [piece for line in LINES
                                   for piece in (line[:6] + "wifi: up", line[6:])],
}


@pytest.mark.parametrize("terminal", TERMINALS)
def test_broken_lines_are_mended(terminal: str) -> None:
    whole = arcprof("dump", save(LINES)).stdout
    assert arcprof("dump", save(TERMINALS[terminal]())).stdout == whole


def test_a_shell_prompt_does_not_use_up_the_mending() -> None:
    whole = arcprof("dump", save(LINES)).stdout
    assert arcprof("dump", save(["me@archlinux $ make @ all"] * 2000 + wrapped(80))).stdout == whole


def test_a_long_wrapped_log_is_mended_despite_its_losses() -> None:
    whole = arcprof("dump", save(LINES)).stdout
    lossy = [line if i % 5 else line[:-1] for i, line in enumerate(wrapped(40))]
    assert arcprof("dump", save(lossy * 100 + wrapped(40))).stdout == whole


def test_lines_that_were_cut_off_get_advice() -> None:
    assert "120 characters" in arcprof("dump", save([line[:80] for line in LINES]), status=1).stderr


def samples_by_address(listing: str) -> Counter[str]:
    samples: Counter[str] = Counter()
    for address, weight in re.findall(r"(?m)^frame .*address=(\S+) .*weight=(\d+)", listing):
        samples[address] += int(weight)
    return samples


def test_a_lost_line_of_stacks_is_counted_and_its_orphans_are_kept() -> None:
    lines = (SAMPLES / "v2-firmware-stacks.log").read_text().splitlines()
    whole = samples_by_address(arcprof("dump", save(lines)).stdout)
    listings = [arcprof("dump", save(lines[:i] + lines[i + 1:]), status=1).stdout
                for i, line in enumerate(lines) if line.startswith("@arcprof t")]
    for listing in listings:
        kept, (lost,) = samples_by_address(listing), re.findall(r"lost_samples=(\d+)", listing)
        assert not kept - whole
        assert sum(kept.values()) + int(lost) == sum(whole.values())
    assert re.search(r'samples=[1-9].* name="<unknown>"', "".join(listings))


def test_a_log_with_too_many_dumps_is_refused() -> None:
    ends = [frame("z", number, 0, 0) for number in range(100_001)]
    assert "line 100001: a log has a limit of 100000 dumps" in arcprof(
        "dump", save(ends), status=1).stderr


def test_a_frame_beyond_the_largest_arena_counts_as_garbled() -> None:
    def complaint(offset: int) -> str:
        return arcprof("dump", save([frame("t", 0, 0, offset, 1, 0, 7, 0)]), status=1).stderr

    assert "the rest of the dump is missing" in complaint(LARGEST_ARENA_WORDS - 1)
    assert "holds no dump" in complaint(LARGEST_ARENA_WORDS)


@pytest.mark.parametrize("bins, roots, status", [(256, 256, 0), (257, 1, 1), (1, 257, 1)])
def test_the_limits_of_a_tree_of_stacks(bins: int, roots: int, status: int) -> None:
    body = bytes(32 + 8 * bins + 40 * roots)
    tree = struct.pack("<IHHIHH16x", 32 + len(body), 19, 0, 1000, bins, roots) + body
    Path("memory").write_bytes(b"\177ARCPROF" + struct.pack("<4BI", 2, 4, 0, 0, 16 + len(tree))
                               + tree)
    assert ("impossible shape" in arcprof("dump", "memory", status=status).stderr) == bool(status)
