"""arcprof prof: its layout and its arithmetic."""

import random
from collections import Counter
from pathlib import Path

import pytest

from support.commands import arcprof
from support.legacy import Call, coff, coherent_mon, lout
from support.synthetic import GLOBAL, LOCAL, Program, Symbol, tile

EXAMPLE = {
    "l.out": """
        0701060006000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000 00006400
        00000000
        6d61696e5f0000000000000000000000 1000 0401  776f726b5f0000000000000000000000 1000 0e01
        68656c705f0000000000000000000000 0000 1801  69646c655f0000000000000000000000 1000 2201
        6275665f000000000000000000000000 1400 1001""",
    "mon.286": """
        0600 0040 0300 0001 00ff c8ff  1201 03000000 0801 01000000 1c01 28000000
        0000 0a00 1900 0700 0300 0000""",
    "a.out": """
        4c01 0100 00000000 3c000000 05000000 0000 0701
        2e74657874000000 00010000 00010000 30000000 00000000 00000000 00000000 0000 0000 20000000
        6d61696e00000000 04010000 0100 0000 02 00  776f726b00000000 0e010000 0100 0000 02 00
        68656c7000000000 18010000 0100 0000 03 00  69646c6500000000 22010000 0100 0000 02 00
        6275660000000000 10010000 0200 0000 02 00  04000000""",
    "mon.386": """
        0600 0040 0300 0000 00010000 00ffff7f c8ffff7f
        12010000 03000000 08010000 01000000 1c010000 28000000  0000 0a00 1900 0700 0300 0000""",
}
EXAMPLE_SUMMARY = """\
work_           78.33%      43   8.20
main_           16.67%       1  75.00
idle_            5.00%
"""


def write_example() -> None:
    for name, digits in EXAMPLE.items():
        Path(name).write_bytes(bytes.fromhex(digits))


def test_the_example_gives_what_coherent_printed() -> None:
    write_example()
    result = arcprof("prof", "l.out", "mon.286")
    assert (result.stdout, result.stderr) == (EXAMPLE_SUMMARY, "")
    assert arcprof("prof", "-as", "l.out", "mon.286").stdout == """\
200 bytes stack used
work_           61.11%       3  91.67
help_           17.22%      40   1.94
main_           16.67%       1  75.00
idle_            5.00%
"""
    assert arcprof("prof", "-bc", "a.out", "mon.386").stdout == """\
   3             work+4
   1             main+4
  40             work+14
 10             main+4                work+1
 25             work+2                work+9
  7             work+10               work+17
  3             work+18               idle+5
"""


def test_default_names_and_usage() -> None:
    write_example()
    Path("a.out").unlink()
    assert "mon.out" in arcprof("prof", status=1).stderr
    Path("mon.286").rename("mon.out")
    assert arcprof("prof").stdout == EXAMPLE_SUMMARY
    assert "-s " in arcprof("prof", "--help").stdout
    for arguments in (["-x"], ["l.out", "mon.out", "third"], ["--rate=0"], ["--mon-variant=v8"]):
        assert arcprof("prof", *arguments, status=2).stdout == ""


def prof(flags: str, executable: bytes, profile: bytes, *options: str) -> str:
    Path("a.out").write_bytes(executable)
    Path("mon.out").write_bytes(profile)
    return arcprof("prof", *([f"-{flags}"] if flags else []), *options).stdout


def expected_summary(symbols: list[Symbol], width: int, low: int, scale: int, calls: list[Call],
                     bins: list[int]) -> str:
    """Works byte by byte, where the program works with ranges."""
    def owner(address: int) -> str:
        return next((symbol.name for symbol in reversed(symbols) if symbol.address <= address), "")

    scale += scale & 0xfff == 0xfff
    edges = [low - (-i * 131072 // scale) for i in range(len(bins) + 1)]
    time: Counter[str] = Counter()
    count: Counter[str] = Counter()
    for start, end, ticks in zip(edges, edges[1:], bins):
        for name, shared in Counter(map(owner, range(start, end))).items():
            time[name] += (100 * shared * ticks + (end - start) // 2) // (end - start)
    for address, times in calls:
        count[owner(address)] += times

    lines, total = [], sum(bins)
    for name in sorted(set(time + count) - {""}, key=lambda n: (-time[n], -count[n], n)):
        line = name.ljust(width)
        if total:
            line += "%2d.%02d%%" % divmod((100 * time[name] + total // 2) // total, 100)
        if count[name]:
            per_call = (100 * time[name] + 5 * count[name]) // (10 * count[name])
            line += " %7d %3d.%02d" % (count[name], *divmod(per_call, 100))
        lines.append(line + "\n")
    return "".join(lines)


@pytest.mark.parametrize("seed", range(24))
def test_random_profiles_agree_with_a_model(seed: int) -> None:
    rng = random.Random(seed)
    is_coff, everything = seed % 2, seed % 4 >= 2
    starts = sorted(rng.sample(range(0x104, 0x400), 30))
    symbols = [Symbol(f"f{i}".ljust(rng.randint(3, 40 if is_coff else 16), "_"), start, 0x400,
                      rng.choice([GLOBAL, GLOBAL, LOCAL])) for i, start in enumerate(starts)]
    scale = rng.choice([0xffff, 0x7fff, 0x6000, 0x4000, rng.randrange(0x400, 0xffff)])
    bins = [rng.choice([0, 0, 1, 7, 40000, 65535]) * (seed != 5)
            for _ in range(0x300 * scale // 131072)]
    calls = [(address, rng.choice([1, 3, 70000, 2**32 - 1]))
             for address in rng.sample(range(0x100, 0x400), 20)]
    chosen = [symbol for symbol in symbols if everything or symbol.binding == GLOBAL]
    width = min(max(16, *(len(symbol.name) for symbol in chosen)), 32)
    assert prof("a" * everything, (coff if is_coff else lout)(symbols),
                coherent_mon(4 if is_coff else 2, 0x100, scale, calls, bins)) == \
        expected_summary(chosen, width, 0x100, scale, calls, bins)


def test_what_lies_below_the_first_symbol_is_nobodys() -> None:
    files = lout(tile(["main_"], start=0x103)), coherent_mon(2, 0x100, 0xffff, [(0x101, 9)], [4, 6])
    assert prof("", *files) == "main_           30.00%\n"
    assert prof("sbc", *files) == """\
   9 000401
  4 000400 000401
  6            main_-1               main_+0
0 bytes stack used
"""


def test_the_rate_sets_the_time_per_call() -> None:
    files = lout(tile(["f_"], start=0x100)), coherent_mon(2, 0x100, 0x4000, [(0x104, 2)], [6])
    assert prof("", *files) == "f_              100.00%       2  30.00\n"
    assert prof("", *files, "--rate=60") == "f_              100.00%       2  50.00\n"


def test_a_gmon_out_is_summed_by_callee_with_clones_as_their_function() -> None:
    program = Program(tile(["main", "parse", "helper", "parse.cold", "spare"]), rate=1000)
    program.symbols[2].binding = program.symbols[3].binding = LOCAL
    for name, ticks in (("main", 10), ("parse", 30), ("helper", 40), ("parse.cold", 20)):
        program.sample(name, ticks)
    program.call("main", "parse", 2)
    program.call("helper", "parse", 3)
    program.write()
    assert arcprof("prof").stdout == arcprof("prof", "-a").stdout == """\
parse           50.00%       5  10.00
helper          40.00%
main            10.00%
"""
    assert arcprof("prof", "-c").stdout == "   5            parse+4\n"
    assert "depth of the stack" in arcprof("prof", "-s").stderr
