"""CPU time and peak memory of commands, and the table that a benchmark prints."""

import os
import subprocess
from dataclasses import dataclass
from operator import attrgetter
from typing import Mapping, Optional, Sequence

from support.commands import Word


@dataclass
class Cost:
    cpu_seconds: float
    peak_kib: int


def _measure_once(command: Sequence[Word], env: Mapping[str, str]) -> Cost:
    # A child's peak memory starts at its parent's, so GNU time, which is small, stands between.
    read_end, write_end = os.pipe()
    timed = ["/usr/bin/time", "-f", "%M", "-o", f"/dev/fd/{write_end}", *map(str, command)]
    with subprocess.Popen(timed, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL, env={**os.environ, **env},
                          pass_fds=[write_end]) as process:
        os.close(write_end)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
    with open(read_end, encoding="ascii") as memory:
        assert status == 0, f"failed: {' '.join(map(str, command))[:500]}"
        return Cost(usage.ru_utime + usage.ru_stime, int(memory.readline()))


def measure(*commands: Sequence[Word], repeats: int = 5,
            env: Optional[Mapping[str, str]] = None) -> list[Cost]:
    """The cheapest run of each command, children included. They take turns, to share any noise."""
    rounds = [[_measure_once(command, env or {}) for command in commands] for _ in range(repeats)]
    return [min(costs, key=attrgetter("cpu_seconds")) for costs in zip(*rounds)]


def print_table(title: str, heading: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Prints Markdown, as docs/performance.md holds it."""
    print(f"\n### {title}\n")
    for cells in (heading, ["---"] * len(heading), *rows):
        print("| " + " | ".join(cells) + " |", flush=True)
