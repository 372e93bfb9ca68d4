"""Made-up .gcda files in each compiler's layout, and what a merge of them should give."""

import math
import random
import struct
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import Mapping, Optional, Sequence, Union

(ARCS, INTERVAL, POW2, TOP_VALUES, INDIRECT_CALLS, AVERAGE, ADDRESS_BITS, FIRST_CALL, CONDITIONS,
 PATHS) = range(10)
SITE_KINDS = (TOP_VALUES, INDIRECT_CALLS)
OBJECT_SUMMARY, PROGRAM_SUMMARY = 0xA1000000, 0xA3000000
LARGEST = 2**63 - 1

Site = tuple[int, dict[int, int]]  # the total, and the count of each value
Weight = Union[int, Fraction]


@dataclass(frozen=True)
class Dialect:
    version: str = "B22*"
    order: str = "<"
    omits_zeros: bool = True
    summary_last: bool = False
    end_size: int = 4

    @property
    def is_modern(self) -> bool:
        return self.version >= "B2"

    def words(self, *values: int) -> bytes:
        return struct.pack(f"{self.order}{len(values)}I", *(v & 0xFFFFFFFF for v in values))

    def counters(self, *values: int) -> bytes:
        return self.words(*(half for value in values for half in (value, value >> 32)))

    def length(self, size: int) -> int:
        return size if self.is_modern else size // 4

    def record(self, tag: int, payload: bytes) -> bytes:
        return self.words(tag, self.length(len(payload))) + payload

    def start(self, magic: bytes) -> bytes:
        return self.words(*struct.unpack(">II", magic + self.version.encode()))


@dataclass
class Function:
    ident: int
    counters: dict[int, list[int]]
    sites: dict[int, list[Site]] = field(default_factory=dict)
    checksums: tuple[int, int] = (3, 4)

    def encode(self, dialect: Dialect) -> bytes:
        parts = [dialect.record(0x01000000, dialect.words(self.ident, *self.checksums))]
        for kind in sorted({*self.counters, *self.sites}):
            tag = 0x01A10000 + (kind << 17)
            values = self.counters[kind] if kind in self.counters else [
                number for total, pairs in self.sites[kind]
                for number in (total, len(pairs), *(n for pair in pairs.items() for n in pair))]
            if dialect.omits_zeros and kind in self.counters and not any(values):
                parts.append(dialect.words(tag, -dialect.length(8 * len(values))))
            else:
                parts.append(dialect.record(tag, dialect.counters(*values)))
        return b"".join(parts)


@dataclass
class Gcda:
    functions: list[Optional[Function]]  # None is a placeholder
    runs: int = 1
    sum_max: int = 100
    dialect: Dialect = Dialect()
    stamp: int = 1
    raw_summary: Optional[bytes] = None  # in place of the usual record

    def encode(self) -> bytes:
        dialect = self.dialect
        header = dialect.start(b"gcda") + dialect.words(self.stamp, *[2] * dialect.is_modern)
        summary = self.raw_summary if self.raw_summary is not None else dialect.record(
            OBJECT_SUMMARY, dialect.words(self.runs, self.sum_max))
        body = b"".join(function.encode(dialect) if function else dialect.record(0x01000000, b"")
                        for function in self.functions)
        records = body + summary if dialect.summary_last else summary + body
        return header + records + bytes(dialect.end_size)

    def streamed(self, path: str) -> bytes:
        name = path.encode() + b"\0"
        return (self.dialect.start(b"gcfn") + self.dialect.words(len(name)) + name
                + replace(self, raw_summary=b"").encode())


def arcs_only(*arcs: int, runs: int = 1, sum_max: int = 100) -> Gcda:
    return Gcda([Function(7, {ARCS: list(arcs)})], runs, sum_max)


def write_tree(root: Union[str, Path], files: Mapping[str, Union[Gcda, bytes]]) -> None:
    for name, content in files.items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def read_tree(root: Union[str, Path]) -> dict[str, bytes]:
    """Every file, hidden ones too."""
    return {str(path.relative_to(root)): path.read_bytes()
            for path in Path(root).rglob("*") if path.is_file()}


def random_run(layout_seed: int, rng: random.Random, dialect: Dialect = Dialect()) -> Gcda:
    """One run of the object that `layout_seed` stands for, with counters of every kind."""
    layout = random.Random(layout_seed)

    def counts() -> list[int]:
        limit = rng.choice([0, 3, 1000, 2**40])
        return [rng.randint(0, limit) for _ in range(layout.randint(0, 5))]

    def sites() -> list[Site]:
        return [(rng.choice([1, 1, -1]) * rng.randint(1, 9999),
                 {v: rng.randint(1, 99) for v in rng.sample(range(-9, 9), rng.randint(0, 4))})
                for _ in range(layout.randint(0, 2))]

    functions: list[Optional[Function]] = [
        Function(ident, {kind: counts() for kind in range(10) if kind not in SITE_KINDS},
                 {kind: sites() for kind in SITE_KINDS}) for ident in range(layout.randint(1, 4))]
    return Gcda([function if rng.random() < 0.8 else None for function in functions],
                rng.randint(1, 5), rng.randint(0, 9999), dialect)


def weighted_sum(terms: Sequence[tuple[Weight, int]]) -> int:
    return min(math.floor(sum(w * count for w, count in terms) + Fraction(1, 2)), LARGEST)


def _merged_counter(kind: int, terms: Sequence[tuple[Weight, int]]) -> int:
    values = [value for _, value in terms]
    if kind == FIRST_CALL:
        return min(filter(None, values), default=0)
    if kind in (ADDRESS_BITS, CONDITIONS, PATHS):
        return sum(1 << bit for bit in range(64) if any(value >> bit & 1 for value in values))
    return weighted_sum(terms)


def _merged_site(terms: Sequence[tuple[Weight, Site]]) -> Site:
    total = weighted_sum([(weight, abs(site[0])) for weight, site in terms])
    return (-total if any(site[0] < 0 for _, site in terms) else total,
            {value: weighted_sum([(weight, other[1].get(value, 0)) for weight, other in terms])
             for _, site in terms for value in site[1]})


def _merged_function(terms: Sequence[tuple[Weight, Function]]) -> Function:
    first = terms[0][1]
    return Function(
        first.ident,
        {kind: [_merged_counter(kind, [(w, f.counters[kind][i]) for w, f in terms])
                for i in range(len(values))] for kind, values in first.counters.items()},
        {kind: [_merged_site([(w, f.sites[kind][i]) for w, f in terms]) for i in range(len(sites))]
         for kind, sites in first.sites.items()})


def merged(terms: Sequence[tuple[Weight, Gcda]]) -> Gcda:
    """The weighted sum, for inputs in which no site sees more than 32 values."""
    functions: list[Optional[Function]] = []
    for column in zip(*(file.functions for _, file in terms)):
        present = [(weight, function) for (weight, _), function in zip(terms, column) if function]
        functions.append(_merged_function(present) if present else None)
    return replace(terms[0][1], functions=functions, runs=sum(file.runs for _, file in terms),
                   sum_max=weighted_sum([(weight, file.sum_max) for weight, file in terms]))
