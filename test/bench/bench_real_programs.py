"""arcprof record on PostgreSQL beside perf, on Go tools, and on Chromium in its sandbox.

Run it as root, since perf must sample the kernel. The programs themselves run as nobody."""

import bisect
import functools
import re
from collections import Counter
from pathlib import Path

from bench.timing import print_table
from support.commands import arcprof, run
from support.real_programs import Postgres, count_harmed_runs, record_chromium
from support.recording import aliases, build_go_tool, public_folder, stored_times
from support.report_text import flat_rows

PGBENCH_SECONDS = 40
GO_RUNS = 1000
CHROMIUM_RUNS = 10


@functools.cache
def function_starts(path: str) -> list[int]:
    frames = run("readelf", "--debug-dump=frames", path, status=None).stdout
    return sorted(int(start, 16) for start in re.findall(r" FDE .* pc=(\w+)\.\.", frames))


@functools.cache
def link_base(path: str) -> int:
    """perf gives offsets in the file, which differ from addresses in a program that is no PIE."""
    load = re.search(r"LOAD +0x0+ (0x\w+)", run("readelf", "-lW", path, status=None).stdout)
    return int(load[1], 16) if load else 0


def function_name(address: str, symbol: str, path: str) -> str:
    """Code without a symbol is named as in our reports, by its module and its unwind entry."""
    if symbol != "[unknown]":
        return re.split("[.@]", symbol)[0]
    starts = function_starts(path)
    index = bisect.bisect_right(starts, link_base(path) + int(address, 16))
    return f"{Path(path).name}+{starts[index - 1]:#x}" if index else symbol


def perf_shares(data: Path) -> dict[str, float]:
    """The percentage of the server's samples in each function. A sample in the kernel goes to its
    innermost user frame. Those in our runtime are left out, as they are from our shares."""
    counts: Counter[str] = Counter()
    script = run("perf", "script", "-f", "-i", data, "--comms=postgres", "--no-inline",
                 "-F", "ip,sym,dso").stdout
    for sample in script.split("\n\n"):
        frames = re.findall(r"^\s+(\w+) (.*) \((.*)\)$", sample, re.MULTILINE)
        user = next((frame for frame in frames if int(frame[0], 16) < 1 << 63), None)
        if user and "libarcprof" not in user[2]:
            counts[function_name(*user)] += 1
    return {name: 100 * count / counts.total() for name, count in counts.items()}


def our_shares(profile: Path, names: list[str]) -> dict[str, float]:
    rows = flat_rows(arcprof("-bp", "--no-demangle", profile).stdout)
    same = aliases(profile)
    return {name: sum(row.percent for row in rows if row.name in same.get(name, {name}))
            for name in names}


def unsampled_percent(profile: Path) -> str:
    times = stored_times(profile)
    return f"{100 * sum(times.unsampled.values()) / times.total():.1f}%"


def postgresql(folder: Path) -> None:
    """perf watches the second of two recorded runs. It sets a timer at each context switch, which
    adds to the functions that wait. So the first run shows what users get, and the second is the
    one that the two tools should see alike."""
    server = Postgres(folder)
    server.record_benchmark(PGBENCH_SECONDS)
    profiles = [(folder / "gmon.out").rename(folder / "alone.out"), folder / "gmon.out"]
    server.record_benchmark(PGBENCH_SECONDS, ["perf", "record", "-q", "-N", "-g", "-F", "997",
                                              "-e", "cpu-clock", "-o", "perf.data", "--"])
    theirs = perf_shares(folder / "perf.data")
    top = sorted(theirs, key=lambda name: -theirs[name])[:10]
    ours = [our_shares(profile, top) for profile in profiles]
    gaps = [max(abs(shares[name] - theirs[name]) for name in top) for shares in ours]
    print_table("PostgreSQL under pgbench -c 4: perf's ten top functions",
                ["Function", "perf", "arcprof, in a run of its own", "arcprof, in perf's run"],
                [*([f"`{name}`", *(f"{shares[name]:.1f}%" for shares in (theirs, *ours))]
                   for name in top),
                 ["Largest difference, in points", "", *(f"{gap:.1f}" for gap in gaps)],
                 ["Unsampled", "", *map(unsampled_percent, profiles)]])


def go_tools(folder: Path) -> None:
    rows = []
    for cgo in (False, True):
        tool = build_go_tool(str(folder / "tool"), "pie", cgo)
        harmed = count_harmed_runs(folder, [tool, "5"], GO_RUNS)
        harmed += count_harmed_runs(folder, [tool, "2000"], 1)
        rows.append(["with cgo" if cgo else "without cgo", f"{harmed} of {GO_RUNS + 1:,}",
                     f"{stored_times(folder / 'gmon.out').total():.2f} s",
                     unsampled_percent(folder / "gmon.out")])
    print_table("A Go tool built as PIE; its last run uses 2 s of CPU time",
                ["Build", "Runs harmed", "Time shown", "Unsampled"], rows)


def chromium(folder: Path) -> None:
    for _ in range(CHROMIUM_RUNS):
        record_chromium(folder)
    times = stored_times(folder / "gmon.out")
    print_table(f"Headless Chromium with its sandbox on: the last of {CHROMIUM_RUNS} unharmed runs",
                ["CPU time", "Sampled", "In the sandbox"],
                [[f"{seconds:.2f} s" for seconds in (times.total(), sum(times.sampled.values()),
                                                     times.unsampled["chromium", "sandboxed"])]])


def main() -> None:
    for part in (postgresql, go_tools, chromium):
        with public_folder() as folder:
            part(folder)
