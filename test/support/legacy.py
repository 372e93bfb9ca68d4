"""Made-up l.out, COFF and mon.out files. No tool of today writes l.out or mon.out."""

import struct
from typing import Sequence

from support.synthetic import GLOBAL, Symbol

Call = tuple[int, int]  # an address in the function, and its count


def lout(symbols: Sequence[Symbol]) -> bytes:
    code = bytes(max(symbol.address + symbol.size for symbol in symbols))
    table = b"".join(struct.pack("<16sHH", symbol.name.encode(), 0x10 * (symbol.binding == GLOBAL),
                                 symbol.address) for symbol in symbols)
    sizes = [len(code), 0, 0, 0, 0, 0, 0, len(table), 0]
    halves = [half for size in sizes for half in divmod(size, 0x10000)]
    return struct.pack("<22H", 0x107, 0, 6, 0, *halves) + code + table


def coff(symbols: Sequence[Symbol]) -> bytes:
    """As Coherent 386 writes it, with one section that starts at address 0."""
    table, strings = bytearray(), bytearray()
    for symbol in symbols:
        name = symbol.name.encode()
        if len(name) > 8:
            offset = 4 + len(strings)
            strings += name + b"\0"
            name = struct.pack("<II", 0, offset)
        table += struct.pack("<8sIhHBB", name, symbol.address, 1, 0,
                             2 if symbol.binding == GLOBAL else 3, 0)
    end = max(symbol.address + symbol.size for symbol in symbols)
    return b"".join([struct.pack("<HHIIIHH", 0x14c, 1, 0, 60, len(symbols), 0, 0x107),
                     struct.pack("<8s6I2HI", b".text", 0, 0, end, 0, 0, 0, 0, 0, 0x20),
                     table, struct.pack("<I", 4 + len(strings)), strings])


def _bins(bins: Sequence[int], order: str = "<") -> bytes:
    return struct.pack(f"{order}{len(bins)}H", *bins)


def coherent_mon(word_size: int, low: int, scale: int, calls: Sequence[Call], bins: Sequence[int],
                 stack_bytes: int = 0) -> bytes:
    header, record = ("<6H", "<HI") if word_size == 2 else ("<3H2x3I", "<II")
    return b"".join([
        struct.pack(header, len(bins) % 0x10000, scale, len(calls), low, 0xff00 - stack_bytes,
                    0xff00),
        *(struct.pack(record, *call) for call in calls), _bins(bins)])


def unix_mon(low: int, high: int, calls: Sequence[Call], bins: Sequence[int], word_size: int = 4,
             order: str = "<") -> bytes:
    """V7 has 2-byte words; V9 and System V share the layout with 4; System V alone has 8."""
    word = {2: "H", 4: "I", 8: "Q"}[word_size]
    records = [struct.pack("<3H", address, *divmod(count, 0x10000)) if word_size == 2
               else struct.pack(order + 2 * word, address, count) for address, count in calls]
    return b"".join([struct.pack(order + 3 * word, low, high, len(calls)), *records,
                     _bins(bins, order)])
