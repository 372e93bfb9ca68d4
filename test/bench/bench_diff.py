"""How often `diff` raises a false alarm, and how often it catches a slower function.

Each build is recorded into a pool of half-second runs, and every comparison draws its runs from the
pools. The comparisons thus share runs, and are not independent. The two builds are one program:
nlohmann/json, linked with a memcmp() that can be made to waste a tenth of the run."""

import json
import os
import random
import re
import subprocess
from contextlib import ExitStack
from pathlib import Path
from typing import Sequence

from bench.timing import measure, print_table
from support.commands import ARCPROF, arcprof, run
from support.workloads import JSON_O2, SOURCES, compiled

POOL = 40
RUN_SECONDS = 0.5
SLOWER = "memcmp"


def build() -> None:
    objects = [compiled("g++", JSON_O2.sources[0], ["-O2"]),
               compiled("gcc", SOURCES / "slowed_memcmp.c", ["-O2", "-fno-builtin"])]
    run("g++", *objects, "-o", "json")


def calibrate() -> tuple[int, int]:
    """Returns the rounds of a run, and the setting of WASTE that makes it a tenth longer."""
    trial_rounds, trial_waste = 200, 100
    usual, slow = measure(*(["env", f"WASTE={waste}", "./json", str(trial_rounds)]
                            for waste in (0, trial_waste)), repeats=3)
    return (round(trial_rounds * RUN_SECONDS / usual.cpu_seconds),
            round(trial_waste * 0.1 * usual.cpu_seconds / (slow.cpu_seconds - usual.cpu_seconds)))


def record_pools(name: str, rounds: int, waste: int, count: int = POOL) -> None:
    for number in range(count):
        for kind, setting in ("same", 0), ("slow", waste):
            run(ARCPROF, "record", "-o", f"{name}.{kind}.{number}", "./json", str(rounds),
                env={"WASTE": str(setting)})


def compare(old: Sequence[Path], new: Sequence[Path], limit: int) -> tuple[list[str], str]:
    """Returns what the gate names, and the function that is ranked first."""
    result = arcprof("diff", f"--fail-above={limit}", *old, "--vs", *new, status=None)
    assert result.returncode in (0, 3), result.stderr
    return (re.findall(r"regression: (.*): [\d.]+ seconds", result.stderr),
            result.stdout.split("<all>\n")[1].split("\n")[0].split()[-1])


def judge_pools(name: str) -> list[str]:
    rng = random.Random(1)
    same, slow = (sorted(Path().glob(f"{name}.{kind}.*")) for kind in ("same", "slow"))

    def identical(runs: int, limit: int) -> list[str]:
        drawn = rng.sample(same, 2 * runs)
        return compare(drawn[:runs], drawn[runs:], limit)[0]

    alarms = [sum(bool(identical(5, limit)) for _ in range(200)) for limit in (5, 0)]
    results = [compare(rng.sample(same, 5), rng.sample(slow, 5), 5) for _ in range(100)]
    caught = sum(SLOWER in named and first == SLOWER for named, first in results)
    blames = [sum(bool(set(identical(1, limit)) - {"<all>"}) for _ in range(100))
              for limit in (5, 0)]
    whole = json.loads(arcprof("diff", "--format=json", *same, "--vs", *slow).stdout)
    old, new = whole["old"]["total"], whole["new"]["total"]
    before = next(row["old_self"] for row in whole["functions"] if row["name"] == SLOWER)
    return [name, f"{old:.2f} s, {new / old - 1:+.1%}", f"{before / old:.1%}",
            f"{alarms[0]}; {alarms[1]}", str(caught), f"{blames[0]}; {blames[1]}"]


def print_results(names: Sequence[str]) -> None:
    print_table("False alarms and catches of `diff --fail-above=5`; after a semicolon, of `=0`",
                ["Machine", "A run, and the slower build's", f"{SLOWER} before",
                 "Five a side: false alarms in 200 (target 2)",
                 "Caught and ranked first in 100 (target 95)",
                 "One a side: a function blamed in 100 (target 2)"],
                [judge_pools(name) for name in names])


def main() -> None:
    build()
    rounds, waste = calibrate()
    record_pools("idle", rounds, waste)
    with ExitStack() as load:
        for _ in range(2 * len(os.sched_getaffinity(0))):
            rival = load.enter_context(subprocess.Popen(["./json", "1000000000"]))
            load.callback(rival.kill)
        record_pools("loaded", rounds, waste)
    print_results(["idle", "loaded"])
