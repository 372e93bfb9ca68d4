"""Dumps as firmware prints or stores them, written from the descriptions of their formats."""

import zlib

from support.synthetic import Program


def bin_counts(program: Program, bin_bytes: int) -> tuple[int, int, list[int]]:
    low, last = program.symbols[0].address, program.symbols[-1]
    high = last.address + last.size
    bins = [0] * ((high - low) // bin_bytes)
    for address, count in program.samples.items():
        bins[(address - low) // bin_bytes] += count
    return low, high, bins


def bsd_parts(program: Program, bin_type: str = "H",
              spare: bytes = b"stack junk\xfe\xff") -> list[bytes]:
    """The header, the bins, and each arc."""
    target = program.target
    low, high, bins = bin_counts(program, 4)
    histogram = target.pack(f"{len(bins)}{bin_type}", *bins)
    size = 2 * target.word_size + 24 + len(histogram)
    header = target.pack("WWIII12s", low, high, size, 0x51879, program.rate, spare)
    return [header, histogram, *(target.pack("WWW", *arc) for arc in program.arcs)]


def pieces(data: bytes, size: int) -> list[bytes]:
    return [data[start:start + size] for start in range(0, len(data), size)]


def framed_lines(gmon: bytes, drained: bytes = b"") -> list[str]:
    def channel(frames: list[tuple[str, bytes]]) -> tuple[list[str], int]:
        lines, check = [], 0
        for number, (kind, payload) in enumerate(frames):
            check = zlib.crc32(kind.encode() + payload, check)
            lines.append(f"@arcprof {kind} {number:06x} {check:08x} {payload.hex()}")
        return lines, check

    arcs, check = channel([("a", piece) for piece in pieces(drained, 26)])
    recall = [("r", len(arcs).to_bytes(4, "big") + check.to_bytes(4, "big"))] if drained else []
    return arcs + channel([*(("d", piece) for piece in pieces(gmon, 26)), *recall, ("e", b"")])[0]


def hexdump_rows(data: bytes, separator: str) -> list[str]:
    return [f"{16 * number:04x}{separator}{row.hex(' '):47} "
            + "".join(chr(byte) if 32 <= byte < 127 else "." for byte in row)
            for number, row in enumerate(pieces(data, 16))]


def nuttx_lines(data: bytes, path: str = "/data/gmon.out") -> list[str]:
    return [line for number, block in enumerate(pieces(data, 512))
            for line in (f"{path} at {512 * number:08x}:", *hexdump_rows(block, ": "))]


def nuclei_lines(parts: list[bytes]) -> list[str]:
    return ["", "Dump profiling data start",
            *(piece.hex() for part in parts for piece in pieces(part, 20)),
            "", "CREATE: gmon.out", "", "Dump profiling data finished"]


def espressif_partition(gmon: bytes) -> bytes:
    return (len(gmon).to_bytes(4, "little") + bytes(12) + gmon).ljust(1 << 16, b"\xff")
