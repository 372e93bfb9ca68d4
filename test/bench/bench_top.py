"""`arcprof top` beside the text report, which it should never be slower than, and beside perf."""

from typing import Sequence

from bench.bench_report import milliseconds, write_stacks
from bench.timing import measure, print_table
from support.commands import ARCHIVE, ARCPROF, Word, arcprof, run
from support.synthetic import random_program
from support.workloads import DUKTAPE_O2, JSON_O0, JSON_O2

VIEWS = ["-w80", "-w160", "--tree"]


def compare(work: str, inputs: Sequence[Word], with_perf: bool = False) -> list[str]:
    peer = ["perf", "report", "--stdio", "--no-children", "-g", "none", "-i", "perf.data"]
    screens: list[list[Word]] = [[ARCPROF, "top", view, *inputs] for view in VIEWS]
    costs = measure([ARCPROF, *inputs], [ARCPROF, "--inlines", *inputs], *screens,
                    *[peer] * with_perf, repeats=7)
    return [work, *map(milliseconds, costs), *[""] * (not with_perf)]


def main() -> None:
    rows = []
    for name, workload in (("duktape `-O2`", DUKTAPE_O2), ("nlohmann/json `-O2`", JSON_O2),
                           ("nlohmann/json `-O0`", JSON_O0)):
        command = workload.command(workload.build("plain", runtime=()), 100)
        arcprof("record", "--calls", *command)
        run("perf", "record", "-q", "-F250", "-o", "perf.data", *command)
        rows.append(compare(f"{name}, from `record --calls`", ["gmon.out"], with_perf=True))
    runtimes: dict[str, Sequence[Word]] = {"arcprof's runtime": ARCHIVE, "glibc's": []}
    for name, runtime in runtimes.items():
        run(*DUKTAPE_O2.command(DUKTAPE_O2.build("a.out", "-pg", runtime=runtime), 100))
        rows.append(compare(f"duktape `-O2 -pg`, {name}", ["a.out", "gmon.out"]))
    random_program(30_000, 120_000).write()
    rows.append(compare("30,000 functions, 120,000 random arcs", ["a.out", "gmon.out"]))
    write_stacks(30_000, "stacks")
    rows.append(compare("30,000 functions, 150,000 frames of stacks", ["stacks", "stacks.out"]))
    print_table("`top`, in CPU time (target: no slower than the text report)",
                ["Profile", "Text report", "The same with `--inlines`",
                 *(f"`top {view}`" for view in VIEWS), "`perf report`"], rows)
