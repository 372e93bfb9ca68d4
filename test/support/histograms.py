"""The standard histogram records of a gmon.out, as other tools see them."""

import re
from dataclasses import dataclass
from pathlib import Path

from support.commands import Word, arcprof, run
from support.report_text import flat_profile
from support.synthetic import X86_64, Target, write_profile


@dataclass
class Histogram:
    width: float
    rate: int
    samples: int
    record: bytes


def histograms(profile: Word, target: Target = X86_64) -> list[Histogram]:
    """The records at the start of the file, which is where arcprof writes all of them."""
    data, offset, found = Path(profile).read_bytes(), 20, []
    head = target.layout("BWWII16x")
    while data[offset:offset + 1] == b"\0":
        _, low, high, count, rate = head.unpack_from(data, offset)
        bins = target.layout(f"{count}H").unpack_from(data, offset + head.size)
        end = offset + head.size + 2 * count
        found.append(Histogram((high - low) / count, rate, sum(bins), data[offset:end]))
        offset = end
    return found


def seconds_in_last_histogram(executable: Word, profile: Word, target: Target = X86_64,
                              gprof: str = "gprof") -> dict[str, float]:
    """What a reader sees that keeps only the last histogram, as Eclipse does. GNU gprof gives the
    time of each function."""
    write_profile("last.out", histograms(profile, target)[-1].record, target=target)
    report = run(gprof, "-b", "-p", executable, "last.out").stdout
    return {name: row.seconds for name, row in flat_profile(report).items()}


def dumped_samples(profile: Word) -> int:
    """The number of samples in the bins that arcprof reads."""
    return sum(map(int, re.findall(r"(?m)^bin .* count=(\d+)", arcprof("dump", profile).stdout)))
