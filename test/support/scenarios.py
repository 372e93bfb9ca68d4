"""Builds the programs of test/programs/runtime, and reads what their runs leave."""

import ctypes
import math
import os
import platform
import re
import struct
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator, Sequence

import pytest

from support.commands import ARCHIVE, ROOT, SHARED, Word, arcprof, build_case, run
from support.report_text import call_counts, flat_profile

PROGRAMS = ROOT / "test" / "programs" / "runtime"
POINTS = 5
LINKS = {"archive": ARCHIVE, "shared": SHARED, "static": ["-static", *ARCHIVE]}
# Chance strays this many standard errors less than once in 100,000 tries.
STANDARD_ERRORS = 4.5


def build_program(factory: pytest.TempPathFactory, name: str, *flags: str,
                  runtime: Sequence[str] = tuple(ARCHIVE)) -> Path:
    """For a fixture: the program goes into a folder of its own."""
    return build_case(PROGRAMS / f"{name}.c", "-D_GNU_SOURCE", "-pthread", *flags, runtime=runtime,
                      output=str(factory.mktemp(name) / name))


def build_without_perf(factory: pytest.TempPathFactory) -> Path:
    """A launcher whose first argument is "refuse" or "kill": what asking for a perf event does."""
    launcher = factory.mktemp("launcher") / "without_perf"
    run("gcc", "-O2", PROGRAMS / "without_perf.c", "-o", launcher)
    return launcher


def grants_perf_events() -> bool:
    """Whether the kernel opens an event on our task clock, and no seccomp filter is in the way."""
    if not re.search(r"^Seccomp:\s0$", Path("/proc/self/status").read_text("ascii"), re.M):
        return False
    software, task_clock, user_only = 1, 1, 0x60
    attributes = struct.pack("=IIQ24xQ16x", software, 64, task_clock, user_only)
    number = 298 if platform.machine() == "x86_64" else 241
    descriptor: int = ctypes.CDLL(None).syscall(number, attributes, 0, -1, -1, 0)
    if descriptor >= 0:
        os.close(descriptor)
    return descriptor >= 0


@contextmanager
def busy_machine() -> Iterator[None]:
    """Keeps one process running for each CPU."""
    burners = [subprocess.Popen(["sh", "-c", "while :; do :; done"])
               for _ in os.sched_getaffinity(0)]
    try:
        yield
    finally:
        for burner in burners:
            burner.kill()
            burner.wait()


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


def assert_share(found: float, truth: float, samples: int, systematic: float = 0) -> None:
    """`systematic` allows for how closely the program can keep to its true share."""
    error = math.sqrt(truth * (1 - truth) / samples)
    assert found == pytest.approx(truth, abs=STANDARD_ERRORS * error + systematic)


def records(kind: str, profile: Word = "gmon.out") -> list[dict[str, str]]:
    """The fields of the lines of one kind in `arcprof dump`."""
    return [dict(re.findall(r'(\w+)="?([^" ]*)', line))
            for line in arcprof("dump", profile).stdout.splitlines() if line.startswith(kind + " ")]
