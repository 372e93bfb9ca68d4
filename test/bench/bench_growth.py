"""How each command and option that reads a recording grows with it, beside the text report."""

import random

from bench.bench_exports import FORMATS, LAYERS, layered_calls
from bench.timing import measure, print_table
from support.commands import ARCPROF, Word, arcprof
from support.synthetic_run import Thread, write_run

SIZES = [100, 10_000, 100_000]
FUNCTIONS_PER_THREAD = 50
COMMANDS = [
    "report RUN", "report --time=wall RUN", "report --by=thread RUN", "report --instructions RUN",
    "report -fwork_77 RUN", "report -fpart::work_7* RUN", "report -f*<int>::work_7?(* RUN",
    *(f"report --format={kind} RUN" for kind in FORMATS),
    "top RUN", "top --time=wall RUN", "top --tree RUN", "top --callers=work_77 RUN",
    "top --by=thread RUN", "top --by=module RUN",
    "pack -o again RUN", "report PACKED", "top PACKED", "diff RUN RUN --vs RUN RUN",
]


def write_recording(functions: int) -> None:
    """Writes FUNCTIONS.out, a run of a C++ program whose threads both compute and wait, and packs
    it. Half of the functions are sampled, each along one path from the first layer."""
    rng = random.Random(1)
    names = [f"_ZN3app4partIiE{len(f'work_{i}')}work_{i}Ei" for i in range(functions)]
    calls = layered_calls(functions, LAYERS, rng)
    stacks = list(names)
    for caller, callee in calls[::4]:
        stacks[callee] = f"{stacks[caller]} {names[callee]}"
    count = functions // FUNCTIONS_PER_THREAD
    threads = [Thread({stack + rng.choice(["", " <lock>"]): rng.randint(1, 200)
                       for stack in stacks[2 * i::2 * count]},
                      {f"{names[caller]} {names[callee]}": 1 for caller, callee in calls[i::count]},
                      start=names[i] if i else "") for i in range(count)]
    write_run({f"{functions}": names}, *threads, profile=f"{functions}.out", elapsed=100,
              watched=True)
    arcprof("pack", "-o", f"{functions}.packed", f"{functions}.out")


def time_command(command: str) -> list[str]:
    words = command.replace("RUN", "{0}.out").replace("PACKED", "{0}.packed")
    commands: list[list[Word]] = [[ARCPROF, *words.format(size).split()] for size in SIZES]
    seconds = [cost.cpu_seconds for cost in measure(*commands, repeats=2)]
    return [f"`{command}`", *(f"{each * 1000:,.1f}" for each in seconds),
            f"{seconds[-1] / seconds[-2]:.1f}x"]


def main() -> None:
    for size in SIZES:
        write_recording(size)
    print_table("Each command on a recording, in CPU milliseconds (target: the last two sizes "
                "differ by at most 15x)",
                ["Command", *(f"{size:,} functions" for size in SIZES), "Ratio"],
                [time_command(command) for command in COMMANDS])
