"""What watching waits and attaching cost, and whether attaching agrees with perf."""

import os
import statistics
import subprocess
import time
from pathlib import Path
from typing import Sequence

from bench.timing import measure, print_table
from support.commands import ARCPROF, BUILD, Word, run
from support.real_programs import gaps_from_perf, loaded_redis
from support.recording import UNPRIVILEGED, build_program, public_folder

# The commands that record and that report, and the file between them.
Tool = tuple[Sequence[Word], Sequence[Word], str]


def cpu_seconds(pid: int) -> float:
    return int(Path(f"/proc/{pid}/schedstat").read_text("ascii").split()[0]) / 1e9


def watcher_percent(command: Sequence[Word]) -> float:
    """The recorder's share of one CPU from the second to the fourth second of the run."""
    with subprocess.Popen([ARCPROF, "record", *command], stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as relay:
        time.sleep(1)
        recorder = int(Path(f"/proc/{relay.pid}/task/{relay.pid}/children").read_text("ascii"))
        start, before = time.monotonic(), cpu_seconds(recorder)
        time.sleep(2)
        return 100 * (cpu_seconds(recorder) - before) / (time.monotonic() - start)


def slowdown_percent(command: Sequence[Word]) -> float:
    """Both sides have the runtime, so that the difference is the watcher's alone."""
    preloaded = ["env", f"LD_PRELOAD={BUILD / 'libarcprof.so'}", "ARCPROF_OUT=alone.out"]
    ratios = [float(run(ARCPROF, "record", *command).stdout)
              / float(run(*preloaded, *command).stdout) for _ in range(7)]
    return 100 * (statistics.median(ratios) - 1)


def watching_costs() -> None:
    program = build_program("threads.c", output="threads")
    loads = {"1 busy thread": ("1", "0"), "10 busy threads": ("10", "0"),
             "1 busy thread and 1,000 idle ones": ("1", "1000")}
    rows = [[title, f"{watcher_percent([program, *threads, '3000']):.1f}%",
             f"{slowdown_percent([program, *threads, '500']):.1f}%"]
            for title, threads in loads.items()]
    pinned: list[Word] = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    rows.append(["2 threads that pass a byte to and fro", "",
                 f"{slowdown_percent([*pinned, program, '1', '0', '0']):.1f}%"])
    print_table("Watching waits", ["Program", "The recorder's share of a CPU", "Slowdown"], rows)


def attaching_costs(pid: int) -> None:
    def perf(*options: str) -> Tool:
        return (["perf", "record", "-N", "-e", "cpu-clock", *options, "--call-graph", "dwarf",
                 "-p", str(pid), "sleep", "5"], ["perf", "report", "--stdio"], "perf.data")

    ours: Tool = ([ARCPROF, "record", "--duration=5", "-p", str(pid)], [ARCPROF, "gmon.out"],
                  "gmon.out")
    tools = {"arcprof, 1,000 Hz": ours,
             "perf, 1,000 Hz": perf("-F", "1000"), "perf, its default rate": perf()}
    rows = []
    for title, (record, report, file) in tools.items():
        costs = [1000 * cost.cpu_seconds for cost in measure(record, report, repeats=1)]
        rows.append([title, *(f"{ms:.0f}" for ms in [*costs, sum(costs)]),
                     f"{Path(file).stat().st_size / 1024:,.0f}"])
    print_table("Attaching to a loaded Redis for 5 s, with stacks",
                ["Tool", "Recording, CPU ms", "Report, CPU ms", "Both", "File, KiB"], rows)


def agreement_row(title: str, pid: int, prefix: Sequence[Word]) -> list[str]:
    with public_folder() as folder:
        name, gap = max(gaps_from_perf(folder, pid, prefix).items(), key=lambda item: abs(item[1]))
    return [title, f"{abs(gap):.1f}", f"`{name}`"]


def main() -> None:
    watching_costs()
    with public_folder() as folder, loaded_redis(folder) as pid:
        attaching_costs(pid)
        print_table("The largest difference from perf among its ten top functions of Redis",
                    ["Both run as", "Points", "Function"],
                    [agreement_row("this user", pid, []),
                     agreement_row("an unprivileged user", pid, UNPRIVILEGED)])
