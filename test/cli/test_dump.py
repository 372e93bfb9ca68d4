"""The readers of gmon.out and its dialects, seen through `arcprof dump`."""

import struct
import subprocess
from pathlib import Path
from typing import Callable

import pytest

from support.commands import ARCPROF, arcprof, run
from support.synthetic import (I386, POWERPC, TARGETS, X86_64, Target, arc_records,
                               basic_block_record, histogram_record, write_profile)

BINS = ["bin start=0x1004 end=0x1008 count=10", "bin start=0x100c end=0x1010 count=3"]
ARC = "arc caller=0x1002 callee=0x1008 count=2"


def records(path: str = "gmon.out", status: int = 0) -> list[str]:
    lines = arcprof("dump", path, status=status).stdout.splitlines()
    return [line for line in lines if line.startswith(("bin ", "arc ", "basic_block "))]


def tagged(target: Target, rate: int = 100) -> bytes:
    write_profile("gmon.out", histogram_record(0x1000, 0x1010, [0, 10, 0, 3], target, rate),
                  arc_records([(0x1002, 0x1008, 2)], target), target=target)
    return Path("gmon.out").read_bytes()


def bsd(target: Target, marked: bool, count: int = 2) -> bytes:
    extension = target.pack("II12s", 0x51879, 1000, b"stack litter") if marked else b""
    size = 2 * target.word_size + 4 + len(extension) + 8
    return (target.pack("WWI", 0x1000, 0x1010, size) + extension + target.pack("4H", 0, 10, 0, 3)
            + target.pack("WWW", 0x1002, 0x1008, count))


@pytest.mark.parametrize("target", TARGETS)
def test_the_target_is_found_without_an_executable(target: Target) -> None:
    for data in (tagged(target), bsd(target, marked=True), bsd(target, marked=False)):
        Path("gmon.out").write_bytes(data)
        assert records() == [*BINS, ARC]
        order = "big" if target.order == ">" else "little"
        assert f"bits={8 * target.word_size} endian={order}" in arcprof("dump").stdout


@pytest.mark.parametrize("target", TARGETS)
def test_basic_blocks_are_read_in_either_byte_order(target: Target) -> None:
    Path("gmon.out").write_bytes(tagged(target) + basic_block_record([(0x1004, 7)], target))
    assert records() == [*BINS, ARC, "basic_block address=0x1004 count=7"]


@pytest.mark.parametrize("filler", [b"\0", b"\xff", b"\x1a"])
@pytest.mark.parametrize("size", [1, 33, 41, 4096])
def test_trailing_padding_is_ignored(filler: bytes, size: int) -> None:
    for data in (tagged(X86_64), tagged(I386), bsd(I386, marked=True)):
        Path("gmon.out").write_bytes(data + filler * size)
        assert records() == [*BINS, ARC]


@pytest.mark.parametrize("change, message", [
    (lambda data: data[:-3], "byte 70: an arc record needs 20 bytes, 17 left"),
    (lambda data: data[:69] + b"\7" + data[70:], "byte 69: no record has the tag 7"),
    (lambda data: data[:69] + bytes(4096) + data[69:], "byte 69: zeros stand where a record"),
])
def test_damage_names_its_byte_and_keeps_what_is_whole(change: Callable[[bytes], bytes],
                                                       message: str) -> None:
    Path("bad.out").write_bytes(change(tagged(X86_64)))
    result = arcprof("dump", "bad.out", status=1)
    assert f"bad.out: {message}" in result.stderr
    assert " partial\n" in result.stdout
    assert records("bad.out", status=1) == BINS


def test_a_header_that_promises_gigabytes_allocates_nothing() -> None:
    data = tagged(X86_64)
    Path("gmon.out").write_bytes(data[:37] + b"\xff" * 4 + data[41:])
    # The sanitized pass holds the limit.
    result = run(ARCPROF, "dump", status=1,
                 env={"ASAN_OPTIONS": "exitcode=99:max_allocation_size_mb=16"})
    assert "byte 61: the histogram needs 8589934590 bytes" in result.stderr


def test_a_rate_of_zero_must_be_supplied() -> None:
    tagged(X86_64, rate=0)
    assert "byte 41: the sampling rate is 0" in arcprof("dump", status=1).stderr
    assert "rate=60 " in arcprof("dump", "--rate=60").stdout


def test_win64_padding_is_not_part_of_a_count() -> None:
    Path("gmon.out").write_bytes(bsd(X86_64, marked=True, count=0x05bc0000_00000002))
    assert records() == [*BINS, ARC]


def test_psp_bins_are_32_bits() -> None:
    Path("gmon.out").write_bytes(struct.pack("<5I12x4I", 0, 16, 48, 0x51879, 1000, 155000, 0, 9, 0))
    assert records() == ["bin start=0x0 end=0x4 count=155000", "bin start=0x8 end=0xc count=9"]


def test_openocd_bins_keep_their_fractional_width_and_byte_order() -> None:
    head = histogram_record(0x1000, 0x1007, [0, 0, 0], POWERPC)[:-6]
    write_profile("gmon.out", head + struct.pack("<3H", 1, 700, 2), target=POWERPC)
    assert records() == ["bin start=0x1000 end=0x1003 count=1",
                         "bin start=0x1003 end=0x1005 count=700",
                         "bin start=0x1005 end=0x1007 count=2"]


def test_a_file_written_in_text_mode_is_repaired() -> None:
    write_profile("gmon.out", histogram_record(0x1000, 0x1010, [0, 10, 0, 3], I386), target=I386)
    Path("text.out").write_bytes(Path("gmon.out").read_bytes().replace(b"\n", b"\r\n"))
    assert records("text.out") == BINS


def test_standard_input_is_a_profile() -> None:
    result = subprocess.run([ARCPROF, "dump", "-"], input=tagged(I386), capture_output=True,
                            check=True)
    assert ARC in result.stdout.decode()


@pytest.mark.parametrize("content, message", [
    (b"", "the file is empty"), (b"hello\n" * 20, "this text holds no dump"),
    (b"\x89PNG" + bytes(99), "not a gmon.out"), (b"\3757zXZ\0", "the file is compressed"),
    (b"PERFILE2" + bytes(96), "perf's data"), (b"adcg*22B" + bytes(8), "a .gcda file"),
    (b"gmon\1\0", "the header needs 20 bytes"), (b"gmon\2" + bytes(15), "the version is 2"),
    (b"\177ARCPROF\x09\x08" + bytes(6), "format version 9"),
])
def test_other_files_are_refused_with_a_reason(content: bytes, message: str) -> None:
    Path("gmon.out").write_bytes(content)
    assert message in arcprof("dump", status=1).stderr
