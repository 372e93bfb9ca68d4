"""CPU time and peak memory of commands, and the table that a benchmark prints."""

import os
import subprocess
import tempfile
from dataclasses import dataclass
from operator import attrgetter
from typing import Mapping, Optional, Sequence

from support.commands import Word


@dataclass
class Cost:
    cpu_seconds: float
    peak_kib: int  # 0 unless asked for


def _cpu_seconds(command: Sequence[Word], env: Mapping[str, str]) -> float:
    with subprocess.Popen(list(map(str, command)), stdin=subprocess.DEVNULL,
                          stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                          env={**os.environ, **env}) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
    assert status == 0, f"failed: {' '.join(map(str, command))[:500]}"
    return float(usage.ru_utime + usage.ru_stime)


def _measure_once(command: Sequence[Word], env: Mapping[str, str], memory: bool) -> Cost:
    if not memory:
        return Cost(_cpu_seconds(command, env), 0)
    # A child inherits its parent's peak memory, so we start it through GNU time, which is small.
    with tempfile.NamedTemporaryFile("r", encoding="ascii") as peak:
        seconds = _cpu_seconds(["/usr/bin/time", "-f", "%M", "-o", peak.name, *command], env)
        return Cost(seconds, int(peak.readline()))


def measure(*commands: Sequence[Word], repeats: int = 5, env: Optional[Mapping[str, str]] = None,
            memory: bool = False) -> list[Cost]:
    """The cheapest run of each command, children included. They take turns, to share any noise.
    Asking for `memory` adds about 0.5 ms to each."""
    rounds = [[_measure_once(command, env or {}, memory) for command in commands]
              for _ in range(repeats)]
    return [min(costs, key=attrgetter("cpu_seconds")) for costs in zip(*rounds)]


def print_table(title: str, heading: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Prints Markdown, as docs/performance.md holds it."""
    print(f"\n### {title}\n")
    for cells in (heading, ["---"] * len(heading), *rows):
        print("| " + " | ".join(cells) + " |", flush=True)
