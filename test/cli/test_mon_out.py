"""The five layouts of mon.out: telling them apart, and every report on them."""

from pathlib import Path

import pytest

from support.commands import arcprof
from support.legacy import coff, coherent_mon, lout, unix_mon
from support.report_text import flat_profile
from support.synthetic import I386, POWERPC, S390X, X86_64, tile, write_executable

LOW, HIGH = 0x1000, 0x1100
CALLS = [(LOW + 68, 70000), (LOW + 4, 1)]
SLOTS = [*CALLS, (0, 0)]
BINS = [0] * 7 + [100, 300] + [0] * 23  # 8 bytes each: the end of main and the start of work

ELF_TARGETS = {"v9": I386, "v9 big-endian": POWERPC, "v9 for 64 bits": X86_64, "sysv": X86_64,
               "sysv big-endian": S390X}
PROFILES = {
    "v7": unix_mon(LOW, HIGH, SLOTS, BINS, word_size=2),
    "v9": unix_mon(LOW, HIGH, SLOTS, BINS),
    "v9 big-endian": unix_mon(LOW, HIGH, SLOTS, BINS, order=">"),
    "v9 for 64 bits": unix_mon(LOW, HIGH, SLOTS, BINS),
    "sysv": unix_mon(LOW, HIGH, SLOTS, BINS, word_size=8),
    "sysv big-endian": unix_mon(LOW, HIGH, SLOTS, BINS, word_size=8, order=">"),
    "sysv on COFF": unix_mon(LOW, HIGH, SLOTS, BINS),
    "coherent286": coherent_mon(2, LOW, 0x4000, CALLS, BINS),
    "coherent386": coherent_mon(4, LOW, 0x4000, CALLS, BINS),
}


def write_pair(kind: str, code_at: int = LOW) -> list[str]:
    """Writes a.out and mon.out, and returns the operands of a report on them."""
    symbols = tile(["main", "work", "rest", "idle"], start=code_at)
    if kind in ELF_TARGETS:
        write_executable("a.out", symbols, ELF_TARGETS[kind])
    else:
        Path("a.out").write_bytes((lout if kind in ("v7", "coherent286") else coff)(symbols))
    Path("mon.out").write_bytes(PROFILES[kind])
    return [*["--mon-variant=v7"] * (kind == "v7"), "a.out", "mon.out"]


def figures(*operands: str) -> dict[str, tuple[float, int]]:
    rows = flat_profile(arcprof("-b", *operands).stdout)
    return {name: (row.seconds, row.calls or 0) for name, row in rows.items()}


@pytest.mark.parametrize("kind", PROFILES)
def test_each_layout_gives_the_same_figures(kind: str) -> None:
    operands = write_pair(kind)
    assert arcprof("prof", *operands).stdout == ("work            75.00%   70000   0.04\n"
                                                 "main            25.00%       1 1000.00\n")
    assert figures(*operands) == {"work": (3, 70000), "main": (1, 1)}
    assert figures("--rate=50", *operands, "mon.out") == {"work": (12, 140000), "main": (4, 2)}
    arcprof("-s", *operands)
    assert figures("a.out", "gmon.sum") == {"work": (3, 70000), "main": (1, 1)}


@pytest.mark.parametrize("kind", PROFILES)
def test_each_layout_is_known_without_its_executable(kind: str) -> None:
    write_pair(kind)
    Path("mon.out").rename("profile")
    assert "70000" in arcprof("dump", "profile").stdout


@pytest.mark.parametrize("kind", ["coherent286", "coherent386", "v9 for 64 bits"])
def test_every_report_takes_a_mon_out(kind: str) -> None:
    operands = write_pair(kind)
    for name in ("html", "json", "callgrind", "folded", "speedscope", "dot"):
        assert "work" in arcprof(f"--format={name}", *operands).stdout, name
    arcprof("--format=pprof", "-o", "out.pb.gz", *operands)
    for option in ("-q", "-C", "-r", "-z", "-l"):
        assert "work" in arcprof("-b", option, *operands).stdout, option
    arcprof("diff", *operands, *operands)
    assert "100" in arcprof("overlap", "mon.out", "mon.out").stdout
    arcprof("merge", "-w", "1,2", "-o", "sum.out", "mon.out", "mon.out")
    assert figures("a.out", "sum.out") == {"work": (9, 210000), "main": (3, 3)}


@pytest.mark.parametrize("kind", PROFILES)
def test_a_cut_file_is_an_error(kind: str) -> None:
    operands, whole = write_pair(kind), PROFILES[kind]
    bins_at = len(whole) - 2 * len(BINS)
    # Only Coherent states the number of bins, so only there is a cut between two of them seen.
    for size in [5, bins_at - 6, len(whole) - 1, *[len(whole) - 2] * ("coherent" in kind)]:
        Path("mon.out").write_bytes(whole[:size])
        message = arcprof("prof", *operands, status=1).stderr
        assert "mon.out: byte" in message and "cut short" in message, size


@pytest.mark.parametrize("kind", PROFILES)
def test_another_programs_file_is_refused(kind: str) -> None:
    result = arcprof("prof", *write_pair(kind, code_at=0x200), status=1)
    assert result.stdout == "" and "name the program that wrote it" in result.stderr


def test_two_readings_are_not_guessed_between() -> None:
    """With more bins than words, V9 raises the scale and System V does not."""
    write_pair("v9")
    Path("mon.out").write_bytes(unix_mon(LOW, HIGH, [], [0] * 40 + [5] + [0] * 215))
    result = arcprof("prof", status=1)
    assert result.stdout == "" and "two readings fit, v9 and sysv" in result.stderr
    assert arcprof("prof", "--mon-variant=v9").stdout == "main            100.00%\n"
    assert arcprof("prof", "--mon-variant=SysV").stdout == "work            100.00%\n"


def test_v7_is_chosen_where_coherent_does_not_fit() -> None:
    Path("a.out").write_bytes(lout(tile(["main", "work"], start=2)))
    Path("mon.out").write_bytes(unix_mon(2, 130, [(70, 3), (0, 0)], [0] * 8 + [9] * 8, word_size=2))
    assert arcprof("prof").stdout == "work            100.00%       3 240.00\n"


def test_coherents_bin_count_may_wrap() -> None:
    Path("a.out").write_bytes(coff(tile(["near", "far"], size=0x20000, start=0x100)))
    Path("mon.out").write_bytes(coherent_mon(4, 0x100, 0xffff, [], [1] + [0] * 0x10000 + [3]))
    assert arcprof("prof").stdout == "far             75.00%\nnear            25.00%\n"


def test_bytes_after_coherents_bins_only_warn() -> None:
    write_pair("coherent386")
    Path("mon.out").write_bytes(PROFILES["coherent386"] + bytes(10))
    result = arcprof("prof")
    assert result.stdout.startswith("work            75.00%") and "10 bytes after" in result.stderr


def test_a_scale_of_zero_is_refused() -> None:
    write_pair("coherent286")
    Path("mon.out").write_bytes(coherent_mon(2, LOW, 0, CALLS, BINS))
    assert "scale" in arcprof("prof", status=1).stderr
