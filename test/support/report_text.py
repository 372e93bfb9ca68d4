"""Parses gprof's text layout, as other programs do."""

import re
from dataclasses import dataclass, field
from typing import Optional

FLAT_ROW = re.compile(r" *([\d.]+) +[\d.]+ +([\d.]+)(?: +(\d+) +[\d.]+ +[\d.]+)? +(\S.*)")
MARK = " <incomplete>"
REFERENCE = rf"(\S.*?)(?:{MARK})?(?: <cycle \d+>)? [\[(]\d+[\])]"
OWN_LINE = re.compile(
    r"\[\d+\] +([\d.]+) +([\d.]+) +([\d.]+) +(?:(\d+)(?:\+(\d+))? +)?" + REFERENCE)
ARC_LINE = re.compile(r" +(?:(\d+\.\d+) +(\d+\.\d+) +)?(?:(\d+)(?:[/+]\d+)? +)?" + REFERENCE)


@dataclass
class FlatRow:
    name: str
    percent: float
    seconds: float
    calls: Optional[int]


@dataclass
class Arc:
    seconds: float
    calls: Optional[int]


@dataclass
class Entry:
    percent: float = 0
    self_seconds: float = 0
    children_seconds: float = 0
    calls: Optional[int] = None
    recursive_calls: int = 0
    callers: dict[str, Arc] = field(default_factory=dict)
    callees: dict[str, Arc] = field(default_factory=dict)


def flat_rows(report: str) -> list[FlatRow]:
    table = re.split(r"\n\n|\f", report.split(" name    \n", 1)[1], maxsplit=1)[0]
    rows = []
    for line in filter(None, table.split("\n")):
        match = FLAT_ROW.fullmatch(line)
        assert match, f"not a flat row: {line!r}"
        calls = int(match[3]) if match[3] else None
        rows.append(FlatRow(match[4].removesuffix(MARK), float(match[1]), float(match[2]), calls))
    return rows


def flat_profile(report: str) -> dict[str, FlatRow]:
    return {row.name: row for row in flat_rows(report)}


def call_counts(report: str) -> dict[str, int]:
    return {row.name: row.calls for row in flat_rows(report) if row.calls}


def _entry(text: str) -> tuple[str, Entry]:
    name, entry = "", Entry()
    for line in text.split("\n"):
        if own := OWN_LINE.fullmatch(line):
            name = own[6]
            entry.percent, entry.self_seconds, entry.children_seconds = map(float, own.groups()[:3])
            entry.calls = int(own[4]) if own[4] else None
            entry.recursive_calls = int(own[5] or 0)
        elif arc := ARC_LINE.fullmatch(line):
            seconds = float(arc[1] or 0) + float(arc[2] or 0)
            side = entry.callees if name else entry.callers
            side[arc[4]] = Arc(seconds, int(arc[3]) if arc[3] else None)
    return name, entry


def call_graph(report: str) -> dict[str, Entry]:
    table = report.split("called     name\n", 1)[1]
    return dict(_entry(text) for text in table.split("-" * 47 + "\n")[:-1])


def callers(entry: Entry) -> dict[str, int]:
    """Returns each caller's count of calls, which is 0 for a caller that only samples show."""
    return {name: arc.calls or 0 for name, arc in entry.callers.items()}
