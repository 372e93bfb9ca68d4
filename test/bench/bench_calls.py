"""arcprof record --calls beside -pg, callgrind, uftrace and perf.

Each figure is of the whole command, so it includes sampling, the recorder and packing."""

import os
import re
import shutil
from collections import Counter
from pathlib import Path
from typing import Callable, Sequence

from bench.bench_real_programs import function_name
from bench.timing import measure, print_table
from support.commands import ARCHIVE, ARCPROF, CASES, ROOT, Word, arcprof, run
from support.recording import aliases
from support.report_text import flat_rows
from support.workloads import DUKTAPE_O2, JSON_O0, JSON_O2, SOURCES, Workload

CALLS: list[Word] = [ARCPROF, "record", "--calls", "--"]
CALLGRIND: list[Word] = ["valgrind", "--tool=callgrind", "--callgrind-out-file=callgrind.out"]
UFTRACE: list[Word] = ["uftrace", "record", "-P.", "--no-libcall", "--no-event"]
SLOW_TOOLS_SHARE = 20  # callgrind and uftrace do this fraction of the work, and are scaled up

Command = Callable[[int], list[Word]]  # for a number of rounds


def cpu_seconds(*commands: Sequence[Word], repeats: int = 5) -> list[float]:
    return [cost.cpu_seconds for cost in measure(*commands, repeats=repeats)]


def slowdown(tool: Sequence[Word], command: Command, rounds: int) -> float:
    """The time that the extra rounds take under the tool, over what they take alone."""
    few, many = command(1), command(1 + rounds // SLOW_TOOLS_SHARE)
    alone, with_tool = (cpu_seconds([*prefix, *few], [*prefix, *many], repeats=repeats)
                        for prefix, repeats in (([], 5), (tool, 1)))
    shutil.rmtree("uftrace.data", ignore_errors=True)
    return (with_tool[1] - with_tool[0]) / (alone[1] - alone[0])


def rebuilt_row(title: str, workload: Workload, rounds: int, *arguments: str) -> list[str]:
    def command(program: Path) -> Command:
        return lambda count: [*workload.command(program, count), *arguments]

    plain = command(workload.build("plain", runtime=()))
    with_pg = [command(workload.build(name, "-pg", runtime=runtime))(rounds)
               for name, runtime in (("glibc", ()), ("ours", tuple(ARCHIVE)))]
    alone, *others = cpu_seconds(plain(rounds), [*CALLS, *plain(rounds)], *with_pg)
    calls, glibc, ours = (seconds / alone - 1 for seconds in others)
    slow = [f"{slowdown(tool, plain, rounds) - 1:,.0%}" for tool in (CALLGRIND, UFTRACE)]
    return [title, f"{alone:.1f} s", f"{calls:.1%}", f"{glibc:.0%} ({glibc / calls:.0f}x)",
            f"{ours:.0%}", *slow]


def perl(rounds: int) -> list[Word]:
    return ["/usr/bin/perl", SOURCES / "mixed.pl", str(rounds)]


def compiler(source: Word) -> list[Word]:
    program = run("g++", "-print-prog-name=cc1plus").stdout.strip()
    return [program, "-quiet", "-O2", "-fpreprocessed", source, "-o", os.devnull]


def installed_row(title: str, command: Sequence[Word], under_callgrind: float) -> list[str]:
    alone, counted = cpu_seconds(command, [*CALLS, *command])
    return [title, f"{alone:.1f} s", f"{counted / alone - 1:.1%}",
            f"{under_callgrind - 1:,.0%} ({under_callgrind * alone / counted:.0f}x our time)"]


def costs() -> None:
    print_table("CPU time added to the plain build",
                ["Program", "Plain", "`--calls`", "glibc's `-pg`", "Our `-pg`", "callgrind",
                 "`uftrace -P.`"],
                [rebuilt_row("Duktape -O2", DUKTAPE_O2, 600),
                 rebuilt_row("nlohmann/json -O2", JSON_O2, 4000),
                 rebuilt_row("nlohmann/json -O0", JSON_O0, 500),
                 rebuilt_row("Duktape -O2, two threads", DUKTAPE_O2, 300, "2")])
    command = compiler("json.ii")
    alone, slow = cpu_seconds(command, [*CALLGRIND, *command], repeats=1)
    print_table("CPU time added to Debian's programs",
                ["Program", "Plain", "`--calls`", "callgrind"],
                [installed_row("perl", perl(800), slowdown(CALLGRIND, perl, 800)),
                 installed_row("cc1plus", command, slow / alone)])


def shares_row(title: str, command: Sequence[Word]) -> list[str]:
    """perf samples the plain run, and its kernel samples go to their innermost user frame."""
    run("perf", "record", "-qNg", "-o", "perf.data", "-F4000", "-e", "cpu-clock", "--", *command)
    counts: Counter[str] = Counter()
    script = run("perf", "script", "-iperf.data", "--no-inline", "--no-demangle", "-Fip,sym,dso")
    for sample in script.stdout.split("\n\n"):
        frames = re.findall(r"^\s+(\w+) (.*) \((.*)\)$", sample, re.MULTILINE)
        if user := next((frame for frame in frames if int(frame[0], 16) < 1 << 63), None):
            counts[function_name(*user)] += 1
    run(*CALLS, *command, env={"ARCPROF_HZ": "4000"})
    rows, same = flat_rows(arcprof("-bp", "--no-demangle").stdout), aliases(Path("gmon.out"))
    gaps = [abs(sum(row.percent for row in rows if row.name.split(".")[0] in same.get(name, {name}))
                - 100 * count / counts.total()) for name, count in counts.most_common(10)]
    return [title, f"{max(gaps):.1f}"]


def shares() -> None:
    print_table("Largest difference from perf among its ten top functions", ["Program", "Points"],
                [*(shares_row(title, workload.command(workload.build("plain", runtime=()), rounds))
                   for title, workload, rounds in (("Duktape -O2", DUKTAPE_O2, 600),
                                                   ("nlohmann/json -O2", JSON_O2, 4000))),
                 shares_row("perl", perl(800)), shares_row("cc1plus", compiler("json.ii"))])


def start_row(title: str, command: Sequence[Word]) -> list[str]:
    code = re.search(r"LOAD +(?:0x\w+ ){3}(0x\w+) .* R E", run("readelf", "-lW", command[0]).stdout)
    assert code
    megabytes = int(code[1], 16) / 1e6
    uncached: list[Word] = ["env", f"XDG_CACHE_HOME={os.devnull}", *CALLS, *command]
    sampled, cached, planned = cpu_seconds([ARCPROF, "record", "--", *command], [*CALLS, *command],
                                           uncached, repeats=9)
    return [title, f"{megabytes:.1f} MB", f"{(planned - cached) / megabytes * 1000:.0f} ms",
            f"{(cached - sampled) / megabytes * 1000:.1f} ms"]


def starts() -> None:
    print_table("CPU time for each MB of code, beyond that of `record` alone",
                ["Program", "Code", "Planning", "Starting with a cached plan"],
                [start_row("perl", perl(0)), start_row("cc1plus", compiler(os.devnull))])


def memory() -> None:
    """The program has 40,000 call sites, whose counters take 313 KiB. Each thread runs a few."""
    source = ROOT / "test" / "programs" / "runtime" / "load.c"
    calls = "".join(f"void many{i}(void) {{{'job();' * 100}}}\n" for i in range(400))
    Path("sites.c").write_text(f"void job(void);\n{calls}", "ascii")
    run("gcc", "-O1", f"-I{CASES}", source, "sites.c", "-pthread", "-o", "crowd")

    def kib_for_each_thread(*tool: Word) -> float:
        few, many = measure([*tool, "./crowd", "crowds", "1", "1000"],
                            [*tool, "./crowd", "crowds", "1", "3000"], repeats=1, memory=True)
        return (many.peak_kib - few.peak_kib) / 2000

    added = kib_for_each_thread(*CALLS) - kib_for_each_thread(ARCPROF, "record")
    print_table("Memory that `--calls` adds to each thread", ["Call sites", "That ran", "Memory"],
                [["40,000", "2", f"{added:.1f} KiB"]])


def cpython() -> None:
    """These take too long for the tests, mostly in sleeping."""
    tests = ["test_signal", "test_thread", "test_threading", "test_subprocess"]
    run(ARCPROF, "record", "--calls=all", "/usr/bin/python3", "-m", "test", "-j4", *tests)
    calls = sum(row.calls or 0 for row in flat_rows(arcprof("-bp").stdout))
    print_table("CPython's own tests under `--calls=all`", ["Passed", "Calls counted"],
                [[", ".join(tests), f"{calls:,}"]])


def main() -> None:
    run("g++", "-E", SOURCES / "json_main.cpp", "-o", "json.ii")
    for part in (costs, shares, starts, memory, cpython):
        part()
