"""arcprof record beside perf, gperftools and uftrace: what it costs, and whether perf agrees."""

import re
from typing import Sequence

from bench.timing import measure, print_table
from support.commands import ARCPROF, CASES, Word, arcprof, run
from support.recording import aliases
from support.report_text import flat_rows
from support.workloads import DUKTAPE_O2, JSON_O2, Workload

RECORD: list[Word] = [ARCPROF, "record", "--"]
PERF = ["perf", "record", "-q", "-N", "-o", "perf.data", "-e", "cpu-clock:u"]
# All at 250 Hz and with stacks. perf has to copy the stack where there are no frame pointers.
SAMPLERS: dict[str, Sequence[Word]] = {
    "arcprof record": ["env", "ARCPROF_HZ=250", *RECORD],
    "perf record -g": [*PERF, "-F", "250", "-g", "--"],
    "perf record --call-graph dwarf": [*PERF, "-F", "250", "--call-graph", "dwarf", "--"],
    "gperftools": ["env", "LD_PRELOAD=libprofiler.so.0", "CPUPROFILE=cpu.prof",
                   "CPUPROFILE_FREQUENCY=250"],
}
COUNTERS: dict[str, Sequence[Word]] = {
    "arcprof record": RECORD,
    "uftrace record": ["uftrace", "record", "--no-libcall", "--no-event"],
}


def added_row(title: str, plain: Sequence[Word], profiled: Sequence[Word],
              tools: dict[str, Sequence[Word]], repeats: int) -> list[str]:
    commands = [[*tool, *profiled] for tool in tools.values()]
    alone, *others = (1000 * cost.cpu_seconds
                      for cost in measure(plain, *commands, repeats=repeats))
    return [title, f"{alone:.1f}", *(f"{each - alone:.1f}" for each in others)]


def sampling_costs() -> None:
    duktape = DUKTAPE_O2.build("duktape", runtime=())
    loads: list[tuple[str, Sequence[Word], int]] = [
        ("true", ["true"], 5),
        ("Duktape, 20 rounds", DUKTAPE_O2.command(duktape, 20), 5),
        ("Duktape, 200 rounds", DUKTAPE_O2.command(duktape, 200), 3),
        ("100 processes", ["sh", "-c", "for i in $(seq 100); do /bin/true; done"], 3),
        ("1,000 processes", ["sh", "-c", "for i in $(seq 1000); do /bin/true; done"], 3),
        ("gcc on 20 files", ["gcc", "-D_GNU_SOURCE", "-S", *sorted(CASES.glob("*.c"))[:20]], 3),
    ]
    print_table("CPU milliseconds that recording adds to a plain program",
                ["Command", "Alone", *SAMPLERS],
                [added_row(title, command, command, SAMPLERS, repeats)
                 for title, command, repeats in loads])


def counting_costs() -> None:
    plain = DUKTAPE_O2.build("duktape", runtime=())
    counted = DUKTAPE_O2.build("duktape-pg", "-pg", runtime=())
    print_table("CPU milliseconds that recording every call adds, with -pg",
                ["Command", "Plain build", *COUNTERS],
                [added_row(f"Duktape, {rounds} rounds", DUKTAPE_O2.command(plain, rounds),
                           DUKTAPE_O2.command(counted, rounds), COUNTERS, 3) for rounds in (2, 20)])


def perf_shares() -> dict[str, float]:
    """Returns perf's share for each function. A compiler's clones count as their function, as they
    do in our reports."""
    shares: dict[str, float] = {}
    report = run("perf", "report", "-i", "perf.data", "--stdio", "--no-demangle",
                 "--sort", "symbol").stdout
    for percent, name in re.findall(r"^ *([\d.]+)% +\[\.\] ([^.@\s]+)", report, re.MULTILINE):
        shares[name] = shares.get(name, 0) + float(percent)
    return shares


def agreement_row(title: str, workload: Workload, rounds: int) -> list[str]:
    program = workload.build("program", runtime=())
    command = workload.command(program, rounds)
    run(*PERF, "-F", "2000", "--", *command)
    run(*RECORD, *command, env={"ARCPROF_HZ": "2000"})
    rows = flat_rows(arcprof("-bp", "--no-demangle", program).stdout)
    names = aliases()
    # perf shows a bare address where a stripped library has no name for it.
    named = [(share, name) for name, share in perf_shares().items() if not name.startswith("0x")]
    top = sorted(named, reverse=True)[:10]
    ours = {name: sum(row.percent for row in rows if row.name in names.get(name, {name}))
            for _, name in top}
    gap, share, name = max((abs(share - ours[name]), share, name) for share, name in top)
    return [title, f"{gap:.1f}", f"`{name[:40]}`", f"{share:.1f}%", f"{ours[name]:.1f}%"]


def main() -> None:
    sampling_costs()
    counting_costs()
    print_table("The largest difference from perf among its ten top functions, without -pg",
                ["Program", "Points", "Function", "perf", "arcprof"],
                [agreement_row("Duktape -O2", DUKTAPE_O2, 400),
                 agreement_row("nlohmann/json -O2", JSON_O2, 5000)])
