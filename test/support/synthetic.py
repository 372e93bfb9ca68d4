"""Made-up ELF executables and gmon.out files, for any word size and byte order."""

import random
import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional, Sequence, Union

TEXT_START = 0x10000
LOCAL, GLOBAL, WEAK = 0, 1, 2
NOTYPE, OBJECT, FUNC = 0, 1, 2

Arc = tuple[int, int, int]  # caller address, callee address, count


@dataclass(frozen=True)
class Target:
    word_size: int
    order: str  # "<" or ">", as the struct module writes it
    machine: int

    def layout(self, fields: str) -> struct.Struct:
        """A struct format in which W is a word."""
        return struct.Struct(self.order + fields.replace("W", "Q" if self.word_size == 8 else "I"))

    def pack(self, fields: str, *values: Union[int, bytes]) -> bytes:
        return self.layout(fields).pack(*values)


X86_64, I386 = Target(8, "<", 62), Target(4, "<", 3)
POWERPC, S390X = Target(4, ">", 20), Target(8, ">", 22)
TARGETS = [X86_64, I386, POWERPC, S390X]


@dataclass
class Symbol:
    name: str
    address: int
    size: int
    binding: int = GLOBAL
    kind: int = FUNC


def tile(names: Sequence[str], size: int = 64, start: int = TEXT_START) -> list[Symbol]:
    """Global functions of one size, one after another."""
    return [Symbol(name, start + i * size, size) for i, name in enumerate(names)]


def _symbol_table(target: Target, symbols: Sequence[Symbol]) -> tuple[bytes, bytes]:
    entry = target.layout("IBBHQQ" if target.word_size == 8 else "IIIBBH")
    entries, strings = bytearray(entry.size), bytearray(1)
    for symbol in sorted(symbols, key=lambda symbol: symbol.binding != LOCAL):
        place, about = (symbol.address, symbol.size), (symbol.binding << 4 | symbol.kind, 0, 1)
        fields = (*about, *place) if target.word_size == 8 else (*place, *about)
        entries += entry.pack(len(strings), *fields)
        strings += symbol.name.encode(errors="surrogateescape") + b"\0"
    return bytes(entries), bytes(strings)


def write_executable(path: Union[str, Path], symbols: Sequence[Symbol], target: Target = X86_64,
                     code: Optional[bytes] = None, section: str = ".text") -> None:
    """One code section from the lowest symbol on: `code`, or zeros to the end of the highest."""
    start = min(symbol.address for symbol in symbols)
    if code is None:
        code = bytes(max(symbol.address + symbol.size for symbol in symbols) - start)
    entries, strings = _symbol_table(target, symbols)
    names = f"\0.symtab\0.strtab\0.shstrtab\0{section}\0".encode()
    first_global = 1 + sum(symbol.binding == LOCAL for symbol in symbols)
    header, segment = target.layout("16sHHIWWWIHHHHHH"), target.layout("IIWWWWWW")
    section_header = target.layout("IIWWWWIIWW")

    body, headers = bytearray(), bytearray(section_header.size)
    body_offset = 4096 + start % 4096
    for name, kind, flags, address, data, link, info, entry_size in [
            (27, 1, 6, start, code, 0, 0, 0),
            (1, 2, 0, 0, entries, 3, first_global, len(entries) // (len(symbols) + 1)),
            (9, 3, 0, 0, strings, 0, 0, 0), (17, 3, 0, 0, names, 0, 0, 0)]:
        headers += section_header.pack(name, kind, flags, address, body_offset + len(body),
                                       len(data), link, info, 1, entry_size)
        body += data
        body += bytes(-(body_offset + len(body)) % 8)

    identity = b"\177ELF" + bytes([target.word_size // 4, 1 + (target.order == ">"), 1])
    head = header.pack(identity, 2, target.machine, 1, start, header.size, body_offset + len(body),
                       0, header.size, segment.size, 1, section_header.size, 5, 4)
    extent = (body_offset, start, start, len(code), len(code))
    head += segment.pack(1, *((5, *extent) if target.word_size == 8 else (*extent, 5)), 4096)
    Path(path).write_bytes(head.ljust(body_offset, b"\0") + body + headers)


def histogram_record(low: int, high: int, bins: Sequence[int], target: Target = X86_64,
                     rate: int = 100, unit: str = "seconds") -> bytes:
    return target.pack(f"BWWII15sc{len(bins)}H", 0, low, high, len(bins), rate, unit.encode(),
                       unit[:1].encode(), *bins)


def arc_records(arcs: Sequence[Arc], target: Target = X86_64) -> bytes:
    record = target.layout("BWWI")
    return b"".join(record.pack(1, *arc) for arc in arcs)


def basic_block_record(blocks: Sequence[tuple[int, int]], target: Target = X86_64) -> bytes:
    return target.pack("BI", 2, len(blocks)) + b"".join(target.pack("WW", *b) for b in blocks)


def write_profile(path: Union[str, Path], *records: bytes, target: Target = X86_64) -> None:
    Path(path).write_bytes(b"".join([target.pack("4sI12x", b"gmon", 1), *records]))


@dataclass
class Program:
    """Functions and a profile of them. `samples` counts by address."""
    symbols: list[Symbol]
    target: Target = X86_64
    bin_bytes: int = 4
    rate: int = 100
    samples: dict[int, int] = field(default_factory=dict)
    arcs: list[Arc] = field(default_factory=list)

    def address(self, name: str) -> int:
        return next(symbol.address for symbol in self.symbols if symbol.name == name)

    def sample(self, name: str, count: int) -> None:
        self.samples[self.address(name)] = count

    def call(self, caller: str, callee: str, count: int) -> None:
        self.arcs.append((self.address(caller) + 8, self.address(callee) + 4, count))

    def histogram(self) -> bytes:
        low, last = self.symbols[0].address, self.symbols[-1]
        bins = [0] * -((low - last.address - last.size) // self.bin_bytes)
        for address, count in self.samples.items():
            bins[(address - low) // self.bin_bytes] += count
        return histogram_record(low, low + len(bins) * self.bin_bytes, bins, self.target, self.rate)

    def write(self, executable: Union[str, Path] = "a.out",
              profile: Union[str, Path] = "gmon.out") -> None:
        write_executable(executable, self.symbols, self.target)
        write_profile(profile, self.histogram(), arc_records(self.arcs, self.target),
                      target=self.target)


def random_program(functions: int, arcs: int, seed: int = 1, target: Target = X86_64) -> Program:
    """Half of the functions sampled, and arcs between any two, so most fall into one cycle.
    A spare function ends the code, since GNU gprof does not credit the last."""
    rng = random.Random(seed)
    names = [f"{rng.getrandbits(24):06x}_{i}" for i in range(functions)]
    program = Program(tile([f"fn_{name}" for name in names] + ["spare"], size=32), target)
    starts = [symbol.address for symbol in program.symbols[:-1]]
    program.samples = {start + 12: rng.randint(1, 200) for start in rng.sample(starts,
                                                                               functions // 2)}
    program.arcs = [(caller + 16, callee + 4, count) for caller, callee, count in zip(
        rng.choices(starts, k=arcs), rng.choices(starts, k=arcs),
        rng.choices(range(1, 1000), k=arcs))]
    return program
