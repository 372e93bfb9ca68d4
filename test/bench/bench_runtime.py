"""What the Linux runtime costs, beside glibc's."""

from pathlib import Path
from typing import Sequence

from bench.timing import measure, print_table
from support.commands import ARCHIVE, CASES, ROOT, SHARED, Word, build_case, run
from support.workloads import DUKTAPE_O2, JSON_O0, Workload

PROGRAMS = ROOT / "test" / "programs" / "runtime"


def hook_row(title: str, workload: Workload, rounds: int, *arguments: str) -> list[str]:
    empty = [PROGRAMS / "empty_hook.c"]
    runtimes: list[Sequence[Word]] = [(), ARCHIVE, SHARED, empty, [Path("empty.so").resolve()]]
    programs = [workload.build("plain", runtime=())]
    programs += [workload.build(f"profiled{i}", "-pg", runtime=runtime)
                 for i, runtime in enumerate(runtimes)]
    commands = [[*workload.command(program, rounds), *arguments] for program in programs]
    plain, *profiled = (cost.cpu_seconds for cost in measure(*commands))
    glibc, *others = (seconds - plain for seconds in profiled)
    return [title, f"{plain:.3f}", f"{glibc:.3f}",
            *(f"{added:.3f} ({glibc / added:.1f}x)" for added in others)]


def hook_costs() -> None:
    run("gcc", "-shared", "-fPIC", PROGRAMS / "empty_hook.c", "-o", "empty.so")
    print_table("CPU seconds that -pg adds (and how many times less than glibc's)",
                ["Program", "Plain build", "glibc", "libarcprof.a", "libarcprof.so", "Empty hook",
                 "Empty hook, shared"],
                [hook_row("Duktape -O2", DUKTAPE_O2, 50),
                 hook_row("nlohmann/json -O0", JSON_O0, 50),
                 hook_row("Duktape -O2, two threads", DUKTAPE_O2, 25, "2")])


def event_costs(loads: Sequence[Path]) -> None:
    def command(load: Path, kind: str, count: int) -> list[Word]:
        if kind == "crowds":
            return [load, kind, "1", str(count)]
        return [loads[0] if kind == "programs" else load, kind, str(count), load]

    def row(title: str, kind: str, count: int) -> list[str]:
        commands = [command(load, kind, count) for load in loads]
        plain, *profiled = (cost.cpu_seconds / count * 1000 for cost in measure(*commands))
        return [title, f"{plain:.3f}", *(f"{each - plain:.3f}" for each in profiled)]

    print_table("CPU milliseconds added to each event",
                ["Event", "Plain build", "glibc", "libarcprof.a", "libarcprof.so"],
                [row("Start and exit", "programs", 300),
                 row("Fork, and exit()", "children", 500),
                 row("Fork, and _exit()", "sudden_children", 500),
                 row("Thread", "threads", 5000),
                 row("Thread, one of 1,000 alive", "crowds", 1000),
                 row("Thread, one of 10,000 alive", "crowds", 10_000)])


def sampling_costs(plain: Path, profiled: Path) -> None:
    rows = []
    for rate in ("", "1000", "10000"):
        before, after = measure([plain, "work", "500"], [profiled, "work", "500"],
                                env={"ARCPROF_HZ": rate})
        rows.append([rate or "default", f"{after.cpu_seconds / before.cpu_seconds - 1:.2%}"])
    print_table("CPU added by sampling stacks 45 frames deep", ["ARCPROF_HZ", "Added"], rows)


def ping_pong(plain: Path, *profiled: Path) -> None:
    """On one CPU, so that each round trip is two context switches and little else."""
    commands: list[list[Word]] = [["taskset", "-c", "0", program, "ping_pong", "1", "500000"]
                                  for program in (plain, *profiled)]
    alone, *others = (cost.cpu_seconds for cost in measure(*commands, repeats=15))
    print_table("CPU added to a ping-pong between two threads",
                ["Plain build, seconds", "libarcprof.a", "libarcprof.so"],
                [[f"{alone:.3f}", *(f"{seconds / alone - 1:.2%}" for seconds in others)]])


def memory(plain: Path, profiled: Path) -> None:
    def added(kind: str, count: int) -> str:
        before, after = measure([plain, kind, str(count)], [profiled, kind, str(count)], repeats=1,
                                memory=True)
        size = Path("gmon.out").stat().st_size
        return f"{after.peak_kib - before.peak_kib} KiB; gmon.out {size / 1024:.1f} KiB"

    print_table("Peak memory added", ["Load", "Usual", "Ten times"],
                [[f"{count:,} {title}", added(kind, count), added(kind, 10 * count)]
                 for title, kind, count in (("ms of work", "work", 200),
                                            ("threads", "threads", 1000),
                                            ("children", "children", 1000))])


def main() -> None:
    hook_costs()
    source = PROGRAMS / "load.c"
    run("gcc", "-O2", f"-I{CASES}", source, "-pthread", "-o", "plain")
    plain = Path("plain").resolve()
    glibc, archive, shared = (build_case(source, "-pthread", output=f"load{i}", runtime=runtime)
                              for i, runtime in enumerate([(), ARCHIVE, SHARED]))
    event_costs([plain, glibc, archive, shared])
    sampling_costs(plain, archive)
    ping_pong(plain, archive, shared)
    memory(plain, archive)
