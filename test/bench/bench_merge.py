"""merge, rewrite and overlap, beside gcov-tool and gprof -s."""

import os
import random
import shutil
from pathlib import Path
from typing import Sequence

from bench.timing import Cost, measure, print_table
from support.commands import ARCHIVE, ARCPROF, CASES, DUKTAPE, Word, run
from support.gcda import ARCS, Function, Gcda, write_tree

TREES, FILES, PROFILES, DISTINCT_RUNS = 50, 500, 10_000, 10
HEADING = ["Job", "Peer, ms", "arcprof, ms", "Times faster", "Peer, MiB", "arcprof, MiB"]
CHAIN = 'gcov-tool merge -o chained "$1" "$2"; shift 2; for t; do gcov-tool merge -o chained chained "$t"; done'


def row(job: str, peer: Cost, ours: Cost) -> list[str]:
    return [job, f"{1000 * peer.cpu_seconds:.1f}", f"{1000 * ours.cpu_seconds:.1f}",
            f"{peer.cpu_seconds / ours.cpu_seconds:.1f}", f"{peer.peak_kib / 1024:.1f}",
            f"{ours.peak_kib / 1024:.1f}"]


def random_object(number: int, rng: random.Random) -> Gcda:
    """Some 20 functions of some 10 arcs each, a third of which never ran."""
    layout = random.Random(number)
    sizes = [layout.randint(1, 20) for _ in range(layout.randint(1, 40))]
    return Gcda([Function(ident, {ARCS: rng.choices(range(rng.choice([1, 100, 10**6])), k=size)})
                 for ident, size in enumerate(sizes)])


def make_trees(prefix: str, count: int, files: int) -> list[str]:
    """Two different runs, and copies of them."""
    names = [f"{prefix}{number}" for number in range(count)]
    for seed, name in enumerate(names[:2]):
        rng = random.Random(seed)
        write_tree(name, {f"d{i % 10}/f{i}.gcda": random_object(i, rng) for i in range(files)})
    for number, name in enumerate(names[2:]):
        shutil.copytree(names[number % 2], name)
    return names


def beside_gcov_tool(job: str, *arguments: str) -> list[str]:
    """An argument's {} is each program's own name."""
    commands: list[Sequence[Word]] = [
        [program, *(argument.format(Path(program).name) for argument in arguments)]
        for program in ("gcov-tool", ARCPROF)]
    return row(job, *measure(*commands, repeats=7))


def into_new_folder(job: str, *arguments: str) -> list[str]:
    rounds = []
    for _ in range(7):
        rounds.append(measure(["gcov-tool", *arguments, "-o", "new/theirs"],
                              [ARCPROF, *arguments, "-o", "new/ours"], repeats=1))
        for name in ("theirs", "ours"):
            os.rename(f"new/{name}", f"new/{name}{len(os.listdir('new'))}")
        Path(f"new/{len(os.listdir('new'))}").touch()
    return row(job, *(min(costs, key=lambda cost: cost.cpu_seconds) for costs in zip(*rounds)))


def bench_trees() -> None:
    Path("new").mkdir()
    trees, large = make_trees("tree", TREES, FILES), make_trees("large", 2, 10 * FILES)
    rows = [row(f"merge {TREES} trees of {FILES} files (gcov-tool chained)",
                *measure(["sh", "-ec", CHAIN, "sh", *trees], [ARCPROF, "merge", "-o", "all", *trees],
                         repeats=3))]
    for size, (first, second) in ((FILES, trees[:2]), (10 * FILES, large)):
        rows += [
            into_new_folder(f"merge 2 trees of {size} files", "merge", first, second),
            beside_gcov_tool("the same, over an earlier output", "merge", first, second, "-o",
                             f"{{}}{size}"),
            into_new_folder(f"rewrite -s 2/3, {size} files", "rewrite", "-s", "2/3", first),
            # gcov-tool's overlap always ends with status 1.
            row(f"overlap, {size} files", *measure(
                ["sh", "-c", f"gcov-tool overlap {first} {second}; :"],
                ["sh", "-c", f'"$0" overlap {first} {second}; :', ARCPROF], repeats=7))]
    print_table(".gcda trees, beside gcov-tool (CPU time)", HEADING, rows)


def record_runs(name: str, *arguments: str) -> list[str]:
    for number in range(DISTINCT_RUNS):
        run(f"./{name}", *arguments)
        os.rename("gmon.out", f"{name}.{number}")
    for number in range(DISTINCT_RUNS, PROFILES):
        os.link(f"{name}.{number % DISTINCT_RUNS}", f"{name}.{number}")
    return [f"{name}.{number}" for number in range(PROFILES)]


def bench_profiles() -> None:
    run("gcc", "-O2", "-pg", "-c", f"-I{CASES}", CASES / "short_run.c")
    run("gcc", "-O1", "-pg", "-c", f"-I{DUKTAPE}", DUKTAPE / "duktape.c", DRIVER)
    programs = [("small", ["short_run.o"], []), ("duktape", ["duktape.o", DRIVER_OBJECT], SCRIPT)]
    rows = []
    for program, objects, arguments in programs:
        for runtime, libraries in (("glibc", []), ("arcprof", ARCHIVE)):
            name = f"{program}-{runtime}"
            run("gcc", "-pg", *objects, *libraries, "-lm", "-o", name)
            files = record_runs(name, *arguments)
            for count in (PROFILES // 10, PROFILES):
                rows.append(row(
                    f"{count} runs of {program}, {runtime}'s runtime, "
                    f"{os.path.getsize(files[0]) / 1024:.0f} KiB each",
                    *measure(["gprof", "-s", name, *files[:count]],
                             [ARCPROF, "merge", "-o", "sum", *files[:count]],
                             repeats=3 if program == "small" else 1)))
    print_table("Profiles, beside gprof -s (CPU time)", HEADING, rows)


def main() -> None:
    bench_trees()
    bench_profiles()
