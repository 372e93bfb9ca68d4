"""Builds the programs of test/programs/runtime, and reads what their runs leave."""

import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator, Sequence

import pytest

from support.commands import ARCHIVE, ROOT, Word, arcprof, build_case
from support.report_text import call_counts, flat_profile

PROGRAMS = ROOT / "test" / "programs" / "runtime"
POINTS = 5


def build_program(factory: pytest.TempPathFactory, name: str, *flags: str,
                  runtime: Sequence[str] = tuple(ARCHIVE)) -> Path:
    """For a fixture: the program goes into a folder of its own."""
    return build_case(PROGRAMS / f"{name}.c", "-D_GNU_SOURCE", "-pthread", *flags, runtime=runtime,
                      output=str(factory.mktemp(name) / name))


@contextmanager
def paused(*command: Word, status: int = 0) -> Iterator["subprocess.Popen[bytes]"]:
    """Holds a program at its call of meet_test(). It, and its children, end with the block."""
    with subprocess.Popen([str(word) for word in command], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as process:
        assert process.stdout and process.stdout.readline() == b"\n"
        yield process
        process.communicate(timeout=120)
    assert process.returncode == status


def files() -> list[str]:
    """Those of the current directory, with N for each number."""
    return sorted(re.sub(r"\d+", "N", name) for name in os.listdir())


def counts(program: Word, *profiles: Word) -> dict[str, int]:
    return call_counts(arcprof("-bp", program, *profiles).stdout)


def calls_of(name: str, program: Word, *profiles: Word) -> int:
    return counts(program, *profiles).get(name, 0)


def assert_time(report: str, seconds: float, points: float = POINTS, **shares: float) -> None:
    """The flat profile's total, and the shares of some rows."""
    rows = flat_profile(report)
    assert sum(row.seconds for row in rows.values()) == pytest.approx(seconds, rel=0.15, abs=0.02)
    found = {name: rows[name].percent if name in rows else 0 for name in shares}
    assert found == pytest.approx(shares, abs=points)


def records(kind: str, profile: Word = "gmon.out") -> list[dict[str, str]]:
    """The fields of the lines of one kind in `arcprof dump`."""
    return [dict(re.findall(r'(\w+)="?([^" ]*)', line))
            for line in arcprof("dump", profile).stdout.splitlines() if line.startswith(kind + " ")]
