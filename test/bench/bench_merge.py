"""merge, rewrite and overlap, beside gcov-tool and gprof -s."""

import os
import random
import shutil
import tempfile
from pathlib import Path
from typing import Sequence

from bench.timing import Cost, measure, print_table
from support.commands import ARCHIVE, ARCPROF, Word, build_case, run
from support.gcda import ARCS, Function, Gcda, write_tree
from support.workloads import DUKTAPE_O2, GMOCK_INCLUDES, GMOCK_TESTS

Row = list[str]

TREES, FILES, PROFILES, DISTINCT_RUNS = 50, 500, 10_000, 10
HEADING = ["Job", "Peer, ms", "arcprof, ms", "Times faster", "Peer, MiB", "arcprof, MiB"]
CHAIN = 'gcov-tool merge -o sum "$1" "$2"; shift 2; for t; do gcov-tool merge -o sum sum "$t"; done'


def row(job: str, peer: Cost, ours: Cost) -> Row:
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


def beside_gcov_tool(job: str, *arguments: str) -> Row:
    """Times both programs. A {} in an argument is replaced by the name of the program that runs."""
    commands = [[program, *(argument.format(Path(program).name) for argument in arguments)]
                for program in ("gcov-tool", str(ARCPROF))]
    return row(job, *measure(*commands, repeats=7, memory=True))


def cheapest(costs: Sequence[Cost]) -> Cost:
    return min(costs, key=lambda cost: cost.cpu_seconds)


def into_new_folder(job: str, *arguments: str) -> Row:
    rounds = []
    for _ in range(7):
        parent = tempfile.mkdtemp(dir=".")
        rounds.append(measure(["gcov-tool", *arguments, "-o", f"{parent}/theirs"],
                              [ARCPROF, *arguments, "-o", f"{parent}/ours"], repeats=1,
                              memory=True))
    return row(job, cheapest([costs[0] for costs in rounds]),
               cheapest([costs[1] for costs in rounds]))


def overlap_row(label: str, first: str, second: str) -> Row:
    """gcov-tool's overlap always ends with status 1."""
    commands: list[list[Word]] = [["sh", "-c", f'"$0" overlap {first} {second}; :', program]
                                  for program in ("gcov-tool", str(ARCPROF))]
    return row(f"overlap, {label}", *measure(*commands, repeats=7, memory=True))


def stream_row(files: int) -> Row:
    """gcov-tool has merge-stream from version 13 on, so its merge of two trees stands in."""
    tree = make_trees(f"streamed{files}-", 1, files)[0]
    rng = random.Random(1)
    Path("stream").write_bytes(b"".join(
        random_object(i, rng).streamed(f"{tree}/d{i % 10}/f{i}.gcda") for i in range(files)))
    return row(f"merge-stream, {files} files (gcov-tool: merge)", *measure(
        ["gcov-tool", "merge", "-o", f"{tree}-sum", tree, tree],
        [ARCPROF, "merge-stream", "stream"], memory=True))


def real_tree_rows() -> list[Row]:
    program = GMOCK_TESTS.build("gmock", "--coverage", *GMOCK_INCLUDES, runtime=())
    for tree, tests in (("most", "-*Death*"), ("some", "*Return*:-*Death*")):
        run(program, f"--gtest_filter={tests}", env={"GCOV_PREFIX": tree})
    label = "GoogleMock's action tests"
    return [into_new_folder(f"merge 2 runs of {label}", "merge", "most", "some"),
            into_new_folder(f"rewrite -s 2/3, {label}", "rewrite", "-s", "2/3", "most"),
            overlap_row(label, "most", "some")]


def copying_cost(tree: str) -> str:
    costs = [measure(["cp", "-r", tree, tempfile.mkdtemp(dir=".")], repeats=1)[0] for _ in range(5)]
    return f"{1000 * cheapest(costs).cpu_seconds:.1f}"


def bench_trees() -> None:
    trees, large = make_trees("tree", TREES, FILES), make_trees("large", 2, 10 * FILES)
    rows = [row(f"merge {TREES} trees of {FILES} files (gcov-tool chained)",
                *measure(["sh", "-ec", CHAIN, "sh", *trees],
                         [ARCPROF, "merge", "-o", "all", *trees], repeats=3, memory=True))]
    for size, (first, second) in ((FILES, trees[:2]), (10 * FILES, large)):
        rows += [
            into_new_folder(f"merge 2 trees of {size} files", "merge", first, second),
            beside_gcov_tool("the same, over an earlier output", "merge", first, second, "-o",
                             f"{{}}{size}"),
            into_new_folder(f"rewrite -s 2/3, {size} files", "rewrite", "-s", "2/3", first),
            overlap_row(f"{size} files", first, second),
            stream_row(size)]
    print_table(".gcda trees, beside gcov-tool (CPU time)", HEADING, rows + real_tree_rows())
    print_table("What the kernel alone takes, in CPU milliseconds",
                ["Job", *(f"{size} files" for size in (FILES, 10 * FILES))],
                [["cp -r", *map(copying_cost, (trees[0], large[0]))]])


def record_runs(name: str, command: Sequence[Word]) -> list[str]:
    """Some real runs, and hard links to them."""
    files = [f"{name}.{number}" for number in range(PROFILES)]
    for file in files[:DISTINCT_RUNS]:
        run(*command)
        os.rename("gmon.out", file)
    for number, file in enumerate(files[DISTINCT_RUNS:]):
        os.link(files[number % DISTINCT_RUNS], file)
    return files


def beside_gprof(label: str, command: Sequence[Word], repeats: int) -> list[Row]:
    files = record_runs(Path(command[0]).name, command)
    return [row(f"{count} runs of {label}, {os.path.getsize(files[0]) / 1024:.0f} KiB each",
                *measure(["gprof", "-s", command[0], *files[:count]],
                         [ARCPROF, "merge", "-o", "sum.out", *files[:count]], repeats=repeats,
                         memory=True))
            for count in (PROFILES // 10, PROFILES)]


def bench_profiles() -> None:
    rows = []
    for runtime in ("glibc", "arcprof"):
        libraries = [] if runtime == "glibc" else ARCHIVE
        small = build_case("short_run.c", output=f"small-{runtime}", runtime=libraries)
        rows += beside_gprof(f"a small program under {runtime}", [small], 3)
        duktape = DUKTAPE_O2.build(f"duktape-{runtime}", "-pg", runtime=libraries)
        rows += beside_gprof(f"Duktape under {runtime}", DUKTAPE_O2.command(duktape, 20), 1)
    print_table("Profiles, beside gprof -s (CPU time)", HEADING, rows)


def main() -> None:
    bench_trees()
    bench_profiles()
