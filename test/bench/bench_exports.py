"""Each export beside the text report, and DOT beside gprof2dot."""

import random
from typing import Callable

from bench.timing import measure, print_table
from support.commands import ARCPROF, GPROF2DOT, Word, run
from support.synthetic import Program, random_program, tile
from support.synthetic_run import Thread, write_run
from support.workloads import DUKTAPE_O2

FORMATS = ["html", "json", "pprof", "callgrind", "speedscope", "folded", "dot"]
LAYERS = 20


def layered_calls(functions: int, layers: int, rng: random.Random) -> list[tuple[int, int]]:
    """Each function below the first layer has four callers in the layer above."""
    width = functions // layers
    return [((callee // width - 1) * width + rng.randrange(width), callee)
            for callee in range(width, functions) for _ in range(4)]


def write_layers(functions: int, layers: int = LAYERS) -> None:
    rng = random.Random(1)
    program = Program(tile([f"function_{i}" for i in range(functions)], size=32))
    starts = [symbol.address for symbol in program.symbols]
    program.samples = {start + 12: rng.randint(1, 200) for start in starts[::2]}
    program.arcs = [(starts[caller] + 16, starts[callee] + 4, rng.randint(1, 999))
                    for caller, callee in layered_calls(functions, layers, rng)]
    program.write()


def write_stacks(functions: int) -> None:
    """Half of the functions are sampled, each along one path from the first layer."""
    rng = random.Random(1)
    names = [f"function_{i}" for i in range(functions)]
    calls = layered_calls(functions, LAYERS, rng)
    stacks = list(names)
    for caller, callee in calls[::4]:
        stacks[callee] = f"{stacks[caller]} {names[callee]}"
    write_run({"a.out": names}, Thread(
        {stack: rng.randint(1, 200) for stack in stacks[::2]},
        {f"{names[caller]} {names[callee]}": rng.randint(1, 999) for caller, callee in calls}))


def write_duktape() -> None:
    run(*DUKTAPE_O2.command(DUKTAPE_O2.build("a.out", "-pg"), 200))


INPUTS: dict[str, Callable[[], None]] = {
    "duktape `-O2 -g`, with stacks": write_duktape,
    "10,000 functions in layers": lambda: write_layers(10_000),
    "100,000 functions in layers": lambda: write_layers(100_000),
    "100,000 functions in layers, with stacks": lambda: write_stacks(100_000),
    "100,000 functions, most in one cycle": lambda: random_program(100_000, 400_000).write(),
    "100,000 functions in a chain": lambda: write_layers(100_000, layers=100_000),
}


def time_formats(work: str) -> list[str]:
    commands: list[list[Word]] = [[ARCPROF, f"--format={kind}"] for kind in ["text", *FORMATS]]
    commands.append([ARCPROF, "diff", *["a.out", "gmon.out"] * 2])
    text, *others = measure(*commands, repeats=3)
    return [work, f"{text.cpu_seconds * 1000:,.1f} ms",
            *(f"{cost.cpu_seconds / text.cpu_seconds:.1f}x" for cost in others)]


def time_dot(work: str) -> list[str]:
    pipeline = ["sh", "-c", 'gprof a.out gmon.out | "$0"', str(GPROF2DOT)]
    ours, theirs = measure([ARCPROF, "--format=dot"], pipeline, repeats=2)
    return [work, f"{ours.cpu_seconds * 1000:,.1f} ms", f"{theirs.cpu_seconds * 1000:,.0f} ms",
            f"{theirs.cpu_seconds / ours.cpu_seconds:,.0f}x"]


def main() -> None:
    rows = []
    for work, write in INPUTS.items():
        write()
        rows.append(time_formats(work))
    print_table("Exports, in CPU time against the text report's (target at 100,000 functions: "
                "at most 2x; diff reads two profiles)", ["Input", "text", *FORMATS, "diff"], rows)

    run(*DUKTAPE_O2.command(DUKTAPE_O2.build("a.out", "-pg", runtime=()), 200))
    rows = [time_dot("duktape `-O2 -g`")]
    write_layers(10_000)
    print_table("DOT, in CPU time (target: 10x)",
                ["Input", "arcprof", "gprof, gprof2dot", "Faster"],
                [*rows, time_dot("10,000 functions in layers")])
