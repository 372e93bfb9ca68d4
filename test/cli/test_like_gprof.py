"""Seeded random profiles and options, whose reports must equal GNU gprof's byte for byte.
The generator stays clear of gprof's faults, which test_gprof_faults.py covers."""

import random
import re
from typing import Optional

import pytest

from support.commands import GPROF2DOT, arcprof, build_case, run
from support.synthetic import (GLOBAL, LOCAL, TARGETS, TEXT_START, WEAK, X86_64, Program, Symbol,
                               arc_records, histogram_record, random_program, write_executable,
                               write_profile)

SEEDS_PER_TEST = 50
STEMS = ["f", "_f", "__f", "F", "a_function_with_a_long_name_", "_Zparse"]
REPORT_OPTIONS = ["-p", "-q", "-P", "-Q", "-B", "-z", "-T", "-w30", "-w133", "--no-demangle", "-l",
                  "-C"]
SYMSPEC_OPTIONS = ["-p", "-P", "-q", "-Q", "-n", "-N", "-f", "-e", "-F", "-E"]


def random_symbols(rng: random.Random) -> list[Symbol]:
    """`main` is first. The last is a spare that no bin shares with the others."""
    names = [f"{rng.choice(STEMS)}{i}" for i in range(rng.choice([2, 5, 12, 30, 70]))]
    names = [f"_Z{len(name) - 2}{name[2:]}i" if "_Z" in name else name for name in names]
    if rng.random() < 0.2:
        names.insert(rng.randrange(len(names)), "mcount")
    symbols, address = [], TEXT_START
    for name in ["main", *names]:
        size = 2 * rng.randint(8, 40)
        symbols.append(Symbol(name, address, size, rng.choice([GLOBAL, GLOBAL, LOCAL, WEAK])))
        address += size
    if rng.random() < 0.2:
        symbols.append(Symbol("twin", address, 32, LOCAL))
        symbols.append(Symbol("twin", address + 32, 32, LOCAL))
        address += 64
    return [*symbols, Symbol("spare", address, 256)]


def random_calls(rng: random.Random, functions: int) -> list[tuple[int, int]]:
    pairs = [(rng.randrange(functions), rng.randrange(1, functions))
             for _ in range(rng.randint(1, 3 * functions))]
    return pairs if rng.random() < 0.5 else [(min(pair), max(pair)) for pair in pairs]


def call_every_cycle(calls: list[tuple[int, int]], removed: Optional[tuple[int, int]]) -> None:
    """Adds calls from `main` until each function is reached from one that has no caller."""
    while True:
        kept = [pair for pair in calls if pair != removed and pair[0] != pair[1]]
        unreached = {callee for _, callee in kept}
        while reached := {b for a, b in kept if a not in unreached and b in unreached}:
            unreached -= reached
        if not unreached:
            return
        calls.append((0, min(unreached)))


def random_histograms(rng: random.Random, program: Program) -> list[bytes]:
    width, rate = rng.choice([2, 4, 4, 6, 8, 20]), rng.choice([60, 100, 100, 1000, 100000])
    count = (program.symbols[-1].address - TEXT_START) // width
    density, most = rng.choice([0, 0.02, 0.1, 0.5]), rng.choice([1, 3, 100, 65535])
    cut = rng.choice([0, rng.randrange(count)])
    ranges = [(cut, count), (0, cut)][:1 + (cut > 0)] * rng.choice([1, 1, 2])
    unit = rng.choice(["seconds", "seconds", "cache misses"])
    return [histogram_record(TEXT_START + first * width, TEXT_START + end * width,
                             [rng.randint(1, most) if rng.random() < density else 0
                              for _ in range(first, end)], program.target, rate, unit)
            for first, end in ranges]


def random_options(rng: random.Random, names: list[str]) -> list[str]:
    options = rng.sample(REPORT_OPTIONS, rng.choice([0, 1, 1, 2, 3]))
    for name in rng.sample(names, min(rng.choice([0, 0, 1, 2, 3]), len(names))):
        options.append(rng.choice(SYMSPEC_OPTIONS) + name)
    rng.shuffle(options)
    return options


def write_random_case(seed: int) -> list[str]:
    """Writes a.out and gmon.out, and returns options for them."""
    rng = random.Random(seed)
    program = Program(random_symbols(rng), TARGETS[seed % len(TARGETS)])
    functions = program.symbols[:-1]
    options = random_options(rng, sorted({f.name for f in functions} - {"mcount"}))

    calls, removed = random_calls(rng, len(functions)), None
    caller, callee = (functions[i].name for i in calls[0])
    if rng.random() < 0.25 and caller != "main" and "twin" not in (caller, callee):
        removed = calls[0]
        options.append(rng.choice([f"-k{caller}/{callee}", f"-Q{caller}/{callee}",
                                   f"-q{caller}/", f"-q/{callee}"]))
    call_every_cycle(calls, removed)
    most = rng.choice([1, 3, 1000, 2**32 - 1])
    arcs = [(functions[a].address + rng.randrange(functions[a].size),
             functions[b].address + rng.randrange(functions[b].size),
             rng.randint(0 if rng.random() < 0.1 else 1, most)) for a, b in calls]
    write_executable("a.out", program.symbols, program.target)
    write_profile("gmon.out", *random_histograms(rng, program), arc_records(arcs, program.target),
                  target=program.target)
    return options


def assert_same_report(*arguments: str) -> None:
    ours, theirs = arcprof("-b", *arguments).stdout, run("gprof", "-b", *arguments).stdout
    assert ours.split("\n") == theirs.split("\n"), arguments


@pytest.mark.parametrize("first", range(0, 10 * SEEDS_PER_TEST, SEEDS_PER_TEST))
def test_random_profiles_and_options(first: int) -> None:
    for seed in range(first, first + SEEDS_PER_TEST):
        print("seed", seed)
        assert_same_report(*write_random_case(seed))


def test_a_large_random_graph() -> None:
    program = random_program(1500, 2500)
    for symbol in program.symbols[:-1:2]:
        program.arcs.append((program.address("spare"), symbol.address, 1))
    program.write()
    assert_same_report()


@pytest.mark.parametrize("options", [[], ["-z"], ["-T"], ["-kmain/f1"]])
def test_static_calls(options: list[str]) -> None:
    rng = random.Random(1)
    symbols = [Symbol(f"f{i}" if i else "main", TEXT_START + 64 * i, 64) for i in range(21)]
    code = bytearray(64 * len(symbols))
    for i in range(19):
        for site in range(64 * i, 64 * i + 40, 10):
            target = 64 * rng.randint(i + 1, 19) + rng.choice([0, 0, 0, 4])
            code[site:site + 5] = X86_64.pack("Bi", 0xe8, target - site - 5)
    code[50:55] = X86_64.pack("Bi", 0xe8, 64 - 55)
    write_executable("a.out", symbols, code=bytes(code))
    arcs = [(TEXT_START + 8, symbol.address + 4, 3) for symbol in symbols[1:9]]
    write_profile("gmon.out", histogram_record(TEXT_START, TEXT_START + 64 * 16, [5] * 256),
                  arc_records(arcs))
    assert_same_report("-c", *options)


def test_source_positions_and_line_rows() -> None:
    build_case("cycle.c", "-O0", "-no-pie", output="a.out", runtime=())
    listing = re.findall(r"(\w+) (\w+) T (\w+)", run("nm", "-nS", "a.out").stdout)
    found = {name: (int(address, 16), int(size, 16)) for address, size, name in listing}
    low, high = (found["eval"][0] + 1) & ~1, found["main"][0] & ~1
    pairs = ["main load_config", "main run_script", "load_config eval", "run_script eval",
             "eval apply", "apply eval"]
    arcs = [(found[a][0] + found[a][1] // 2, found[b][0] + 4, 2 + i)
            for i, (a, b) in enumerate(map(str.split, pairs))]
    # gprof rounds an odd address down to its bin, so only bins that no line starts in get samples.
    starts = {int(address, 16) for address in re.findall(
        r" 0x(\w+)", run("readelf", "--debug-dump=decodedline", "a.out").stdout)}
    bins = [0 if address + 1 in starts else address % 7 for address in range(low, high, 2)]
    write_profile("gmon.out", histogram_record(low, high, bins), arc_records(arcs))
    for options in (["-l"], ["-l", "-L"], ["-l", "-T"], ["-l", "-pcycle.c:12"], ["-l", "-qapply"],
                    ["--inline-file-names"], ["-pcycle.c"], ["-Pcycle.c:eval"]):
        assert_same_report(*options)


@pytest.mark.parametrize("brief", [["-b"], []])
def test_gprof2dot_draws_the_same_graph(brief: list[str]) -> None:
    write_random_case(4)
    ours, theirs = (run(GPROF2DOT, "-n0", "-e0", stdin=report.stdout)
                    for report in (arcprof(*brief), run("gprof", *brief)))
    assert ours.stderr == "" and " -> " in ours.stdout
    assert ours.stdout == theirs.stdout


@pytest.mark.parametrize("style", [[], ["-T"]])
def test_explanations_only_add_text_that_parsers_skip(style: list[str]) -> None:
    write_random_case(4)
    brief, full = arcprof("-b", *style).stdout.split("\n"), arcprof(*style).stdout.split("\n")
    added = [line for line in full if line not in brief]
    assert [line for line in full if line and line not in added] == [
        line for line in brief if line and line != "\t\t\tCall graph"]
    assert len(added) > 20
    assert not [line for line in added if re.match(r"\s*[-\d[]|.*(\f|time   seconds)", line)]
