"""Real executables for the tests of symbols, and profiles made up to fit them."""

from pathlib import Path
from typing import Mapping, Sequence

from support.commands import ROOT, Word, run
from support.synthetic import X86_64, Arc, Target, arc_records, histogram_record, write_profile

PROGRAMS = ROOT / "test" / "programs" / "symbols"
COUNTED_CALLS = {"start": 1, "other": 2, "thrice": 12, "twice": 12}


def build_counted(*flags: Word) -> None:
    """Builds a.out with glibc's runtime, and runs it. Version 4, because GNU gprof 2.40 misreads
    the file numbers of DWARF 5."""
    run("gcc", "-gdwarf-4", "-pg", PROGRAMS / "counted.c", PROGRAMS / "counted_main.c", *flags)
    run("./a.out")


def functions_of(executable: Word, nm: str = "nm") -> dict[str, range]:
    """The addresses of each function that has a size, as nm gives them."""
    rows = [line.split() for line in run(nm, "-S", executable).stdout.splitlines()]
    return {row[3]: range(int(row[0], 16), int(row[0], 16) + int(row[1], 16))
            for row in rows if len(row) == 4 and row[2] in "tT"}


def write_samples(samples: Mapping[int, int], arcs: Sequence[Arc] = (), target: Target = X86_64,
                  cover: range = range(0)) -> None:
    """A gmon.out with one-byte bins, from the lowest address to the highest."""
    addresses = [*samples, *cover[:1], *cover[-1:]]
    low, high = min(addresses), max(addresses) + 1
    bins = [samples.get(address, 0) for address in range(low, high)]
    write_profile("gmon.out", histogram_record(low, high, bins, target), arc_records(arcs, target),
                  target=target)


def append_to_profile(record: bytes) -> None:
    Path("gmon.out").write_bytes(Path("gmon.out").read_bytes() + record)
