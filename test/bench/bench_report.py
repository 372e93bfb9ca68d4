"""The text report beside GNU gprof's, on made-up graphs and on real programs."""

import random
from typing import Optional, Sequence

from bench.timing import Cost, measure, print_table
from support.commands import ARCPROF, Word, run
from support.synthetic import Program, random_program, tile
from support.synthetic_run import Thread, write_run
from support.workloads import DUKTAPE_O2, GMOCK_INCLUDES, GMOCK_TESTS, JSON_O0

SLOW_SECONDS = 1


def milliseconds(cost: Cost) -> str:
    return f"{cost.cpu_seconds * 1000:,.1f} ms"


def compare(work: str, arguments: Sequence[Word], target: Optional[int] = None) -> list[str]:
    """Times both reports. If gprof is slow on this input, it runs only once."""
    ours, theirs = [ARCPROF, *arguments], ["gprof", *arguments]
    peer = measure(theirs, repeats=1)[0]
    if peer.cpu_seconds < SLOW_SECONDS:
        own, peer = measure(ours, theirs)
    else:
        own = measure(ours)[0]
    return [work, milliseconds(own), milliseconds(peer),
            f"{peer.cpu_seconds / own.cpu_seconds:,.1f}x", f"{target}x" if target else ""]


def made_up_graphs() -> list[list[str]]:
    rows = []
    for count, target in ((10_000, 20), (30_000, 100)):
        random_program(count, 4 * count).write()
        rows.append(compare(f"{count:,} functions, {4 * count:,} random arcs", [], target))
    random_program(10_000, 40_000).write()
    return rows + [compare("`-s` over 100 files of 10,000 functions",
                           ["-s", "a.out", *["gmon.out"] * 100], 5)]


def real_programs() -> list[list[str]]:
    rows = []
    run(*DUKTAPE_O2.command(DUKTAPE_O2.build("a.out", "-pg", runtime=()), 200))
    rows += [compare("duktape `-O2 -g`", [], 2), compare("the same, `-l`", ["-l"], 50)]
    run(*DUKTAPE_O2.command(DUKTAPE_O2.build("a.out", "-pg"), 200))
    rows.append(compare("duktape, with arcprof's runtime: stacks and libraries too", []))
    run(*JSON_O0.command(JSON_O0.build("a.out", "-pg", runtime=()), 50))
    rows.append(compare("nlohmann/json `-O0 -g`", [], 2))
    run(GMOCK_TESTS.build("a.out", "-pg", *GMOCK_INCLUDES, runtime=()), "--gtest_filter=-*Death*")
    functions = run("nm", "--defined-only", "a.out").stdout.upper()
    count = functions.count(" T ") + functions.count(" W ")
    return rows + [compare(f"GoogleMock's action tests `-O0 -g`, {count:,} functions", [], 10)]


def write_stacks(functions: int, name: str) -> None:
    rng = random.Random(1)
    names = [f"f{i}" for i in range(functions)]
    stacks = [["f0", *rng.choices(names, k=10)] for _ in range(functions // 2)]
    thread = Thread({" ".join(stack): 1 for stack in stacks},
                    {f"{a} {b}": 1 for stack in stacks for a, b in zip(stack, stack[1:])})
    write_run({name: names}, thread, profile=f"{name}.out")


def write_shape(shape: str, functions: int, name: str) -> None:
    """Writes NAME and NAME.out."""
    if shape == "stacks":
        write_stacks(functions, name)
    elif shape == "random":
        random_program(functions, 4 * functions).write(name, f"{name}.out")
    else:
        program = Program(tile([f"f{i}" for i in range(functions)], size=16))
        starts = [symbol.address for symbol in program.symbols]
        callees = starts[1:] if shape == "chain" else [starts[-1]] * (functions - 1)
        program.arcs = [(caller + 8, callee + 4, 1) for caller, callee in zip(starts, callees)]
        program.samples = {start: 1 + start % 97 for start in starts[::-3]}
        program.write(name, f"{name}.out")


def growth(work: str, functions: int, shape: str) -> list[str]:
    write_shape(shape, functions // 10, "small")
    write_shape(shape, functions, "large")
    small, large = measure([ARCPROF, "small", "small.out"], [ARCPROF, "large", "large.out"],
                           repeats=3, memory=True)
    return [work, milliseconds(large), milliseconds(small),
            f"{large.cpu_seconds / small.cpu_seconds:.1f}x",
            f"{large.peak_kib * 1024 // functions}"]


def main() -> None:
    print_table("Reports, in CPU time", ["Work", "arcprof", "GNU gprof", "Faster", "Target"],
                made_up_graphs() + real_programs())
    print_table("Growth (targets for random arcs: at most 15x, and under 1,024 bytes)",
                ["Work", "arcprof", "A tenth the size", "Ratio", "Peak bytes a function"],
                [growth("100,000 functions, 400,000 random arcs", 100_000, "random"),
                 growth("1,000,000 functions, 4,000,000 random arcs", 1_000_000, "random"),
                 growth("One function with 100,000 callers", 100_001, "fan"),
                 growth("A chain 300,000 deep", 300_000, "chain"),
                 growth("100,000 functions, 500,000 frames of stacks", 100_000, "stacks")])
