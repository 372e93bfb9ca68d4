"""The reports besides the two tables, beside GNU gprof's."""

from pathlib import Path

from bench.bench_report import compare
from bench.timing import print_table
from support.commands import run
from support.synthetic import random_program
from support.workloads import DUKTAPE_O2, JSON_O0


def main() -> None:
    rows = []
    for name, workload in (("duktape `-O2 -g`", DUKTAPE_O2), ("nlohmann/json `-O0 -g`", JSON_O0)):
        run(*workload.command(workload.build("a.out", "-pg", runtime=()), 50))
        Path("listing").write_text(run("nm", "a.out").stdout, encoding="utf-8")
        rows += [compare(f"{name}, `{options}`", options.split(), 2)
                 for options in ("-A", "-C", "-i", "-r", "-S listing")]
    random_program(10_000, 40_000).write()
    rows += [compare(f"10,000 functions, `{option}`", [option], 2) for option in ("-C", "-r", "-c")]
    print_table("Other reports, in CPU time", ["Work", "arcprof", "GNU gprof", "Faster", "Target"],
                rows)
