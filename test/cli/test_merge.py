"""merge and rewrite on profiles, judged by GNU gprof and by counts known by construction."""

import random
import re
from fractions import Fraction
from pathlib import Path

import pytest

from support.commands import ARCPROF, CASES, SHARED, arcprof, build_case, run
from support.report_text import FlatRow, call_counts, flat_profile
from support.synthetic import (I386, POWERPC, X86_64, Program, Target, basic_block_record,
                               histogram_record, random_program, tile, write_profile)

NAMES = ["main", "major", "minor", "spare"]


def write_run(path: str, calls: int = 3, samples: int = 75, rate: int = 100, bin_bytes: int = 4,
              target: Target = X86_64) -> None:
    program = Program(tile(NAMES), target, bin_bytes, rate)
    program.call("main", "major", calls)
    program.call("main", "minor", 2)
    program.sample("major", samples)
    program.sample("minor", rate // 4)
    program.write("prog", path)


def gprof_rows(path: str) -> dict[str, FlatRow]:
    return flat_profile(run("gprof", "-b", "-p", "prog", path).stdout)


def figures(path: str) -> dict[str, tuple[float, int]]:
    """Seconds and calls, on which both programs must agree."""
    theirs, ours = gprof_rows(path), flat_profile(arcprof("-b", "-p", "prog", path).stdout)
    found = [{name: (row.seconds, row.calls or 0) for name, row in rows.items()}
             for rows in (theirs, ours)]
    assert found[0] == found[1]
    return found[0]


def counts(path: str, record: str, field: str = "count") -> list[int]:
    dump = arcprof("dump", path).stdout
    return [int(n) for n in re.findall(rf"^{record} .*\b{field}=(\d+)", dump, re.MULTILINE)]


@pytest.mark.parametrize("target", [X86_64, POWERPC])
def test_five_thousand_runs_do_not_wrap_a_bin(target: Target) -> None:
    write_run("run", target=target)
    Path("list").write_text("run\n" * 5000)
    assert arcprof("merge", "-o", "sum", "@list").stderr == ""
    if target == X86_64:
        assert figures("sum") == {"major": (3750, 15000), "minor": (1250, 10000)}
    assert counts("sum", "bin") == [375000, 125000]


def test_calls_do_not_wrap_at_32_bits() -> None:
    write_run("run", calls=100_000_000)
    arcprof("merge", "-o", "sum", *["run"] * 43)
    assert figures("sum")["major"] == (32.25, 4_300_000_000)


def test_rates_and_bin_widths_are_converted() -> None:
    write_run("slow", samples=50, rate=100, bin_bytes=16)
    write_run("fast", samples=2000, rate=1000, bin_bytes=2)
    arcprof("merge", "-w", "2,1", "-o", "sum", "slow", "fast")
    arcprof("rewrite", "--plain", "-o", "plain", "sum")
    assert figures("sum") == figures("plain") == {"major": (3, 9), "minor": (0.75, 6)}
    assert counts("sum", "histogram", "rate") == [100, 1000]


def test_weights_are_rounded_once() -> None:
    write_run("run", calls=1, samples=1)
    arcprof("merge", "-w", "1/3,1/3,1/3,0", "-o", "mean", "run", "run", "run", "prog")
    assert Path("mean").read_bytes() == Path("run").read_bytes()


def test_scaling_keeps_the_time_of_thinly_spread_samples() -> None:
    program = Program(tile(NAMES, size=400))
    program.samples = dict.fromkeys(range(program.address("major"), program.address("spare"), 4), 1)
    program.write("prog", "run")
    for factor, seconds in (("1/2", 0.5), ("0.1", 0.1)):
        arcprof("rewrite", "-s", factor, "-o", "scaled", "run")
        assert figures("scaled") == {"major": (seconds, 0), "minor": (seconds, 0)}


def test_normalizing_goes_by_the_largest_arc_or_else_by_samples() -> None:
    write_run("run", calls=4)
    arcprof("rewrite", "-n", "1000", "-o", "run", "run")
    assert figures("run") == {"major": (187.5, 1000), "minor": (62.5, 500)}
    Program(tile(NAMES), samples={0x10040: 8, 0x10080: 2}).write("prog", "samples")
    arcprof("rewrite", "-n", "100", "-o", "samples", "samples")
    assert counts("samples", "bin") == [100, 25]


def test_calls_that_round_to_zero_are_told() -> None:
    write_run("run", calls=100)
    assert "1 call or block counts were rounded to 0" in arcprof(
        "rewrite", "-s", "0.1", "-o", "run", "run").stderr
    assert counts("run", "arc") == [10, 0]


def test_sums_saturate_and_say_so() -> None:
    write_profile("run", basic_block_record([(0x10000, 2**63), (0x10004, 1)]))
    assert "1 of the sums saturated" in arcprof("merge", "-o", "sum", "run", "run").stderr
    assert counts("sum", "basic_block") == [2**64 - 1, 2]
    assert arcprof("merge", "-w", "0.75,0.5", "-o", "sum", "run", "run").stderr == ""
    assert counts("sum", "basic_block") == [2**63 + 2**61, 1]


@pytest.mark.parametrize("seed", range(3))
def test_order_grouping_and_scaling_by_one_do_not_matter(seed: int) -> None:
    rng = random.Random(seed)
    names = [f"run{i}" for i in range(6)]
    programs = [random_program(20, 50, 10 * seed + i) for i in range(6)]
    for name, program in zip(names, programs):
        program.rate, program.bin_bytes = rng.choice([100, 250]), rng.choice([2, 4, 8])
        program.write("prog", name)
    arcprof("merge", "-o", "flat", *names)
    rng.shuffle(names)
    arcprof("merge", "-o", "left", *names[:2])
    arcprof("merge", "-o", "grouped", *names[2:], "left")
    arcprof("rewrite", "-s", "5", "-o", "scaled", "flat")
    arcprof("rewrite", "-s", "0.2", "-o", "scaled", "scaled")
    arcprof("rewrite", "-s", "1", "-o", "same", names[0])
    assert Path("same").read_bytes() == Path(names[0]).read_bytes()
    assert Path("flat").read_bytes() == Path("grouped").read_bytes() == Path("scaled").read_bytes()
    assert sum(counts("flat", "arc")) == sum(arc[2] for p in programs for arc in p.arcs)
    seconds = sum(Fraction(sum(p.samples.values()), p.rate) for p in programs)
    rows = gprof_rows("flat").values()
    assert sum(row.seconds for row in rows) == pytest.approx(seconds, abs=0.2)


@pytest.mark.parametrize("name, cause", [
    ("narrow", "another word size"), ("longer", "of another build"), ("cut", "cut short"),
    ("prog", "an executable, not a profile"), ("missing", "cannot open")])
def test_a_bad_input_is_named_and_the_output_stays(name: str, cause: str) -> None:
    write_run("narrow", target=I386)
    Program(tile([*NAMES, "more"])).write("prog", "longer")
    write_run("sum")
    before = Path("sum").read_bytes()
    Path("cut").write_bytes(before[:-3])
    said = arcprof("merge", "-o", "sum", "sum", name, status=1).stderr
    assert f"arcprof: {name}: " in said and cause in said
    assert Path("sum").read_bytes() == before


def test_profiles_need_an_output_which_may_be_a_pipe() -> None:
    write_run("run")
    assert "name the output with -o" in arcprof("merge", "run", status=2).stderr
    assert "prog: is an executable" in arcprof("merge", "-o", "prog", "run", status=2).stderr
    run("sh", "-c", '"$0" merge -o - run run | "$0" rewrite -s 0.5 -o half -', ARCPROF)
    assert Path("half").read_bytes() == Path("run").read_bytes()


def test_glibcs_profiles_of_code_at_other_addresses_are_refused() -> None:
    write_profile("pie", histogram_record(0, 0x1004, [0, 1] + [0] * 1026))
    write_profile("fixed", histogram_record(0x400000, 0x401004, [0, 1] + [0] * 1026))
    assert "fixed: is of another build" in arcprof(
        "merge", "-o", "sum", "pie", "fixed", status=1).stderr


def test_a_plain_profile_with_no_samples_passes_for_no_other_build() -> None:
    write_profile("idle", histogram_record(0, 2, [0]))
    write_profile("busy", histogram_record(0, 16, [0, 0, 5, 0]))
    arcprof("merge", "-o", "sum", "idle", "busy")
    assert counts("sum", "bin") == [5]


@pytest.mark.parametrize("runtime", [[], SHARED, [*SHARED, "-Wl,--build-id=none"]],
                         ids=["glibc", "arcprof", "no build id"])
def test_real_runs_add_up_and_another_build_is_refused(runtime: list[str]) -> None:
    build_case("short_run.c", runtime=runtime)
    build_case("short_run.c", "-falign-functions=1024", output="rebuilt", runtime=runtime)
    for program, name in (("./prog", "first"), ("./prog", "second"), ("./rebuilt", "other")):
        run(program)
        Path("gmon.out").rename(name)
    arcprof("merge", "-w", "2,3", "-o", "sum", "first", "second")
    arcprof("rewrite", "--plain", "-o", "plain", "sum")
    arcprof("merge", "-o", "mixed", "first", "plain")
    assert [gprof_rows(name)["parse"].calls for name in ("sum", "plain", "mixed")] == [5, 5, 6]
    assert not counts("plain", "thread", "pid")
    assert "other: is of another build" in arcprof(
        "merge", "-o", "sum", "first", "other", status=1).stderr


def test_stacks_libraries_and_threads_are_kept() -> None:
    run("gcc", "-O2", "-pg", "-fPIC", "-shared", CASES / "shared_lib.c", "-o", "libwork.so")
    build_case("shared_main.c", "./libwork.so")
    run("./prog", env={"ARCPROF_OUT": "first"})
    arcprof("merge", "-o", "sum", "first", "first")
    arcprof("rewrite", "-s", "1/2", "-o", "half", "sum")
    assert call_counts(arcprof("-b", "-p", "prog", "sum").stdout)["lib_worker"] == 16
    assert sum(counts("sum", "frame", "weight")) == 2 * sum(counts("first", "frame", "weight")) > 0
    assert counts("sum", "thread", "threads") == [2]
    assert arcprof("-b", "-p", "prog", "half").stdout == arcprof("-b", "-p", "prog", "first").stdout
    said = arcprof("overlap", "-f", "-o", "first", "sum").stdout
    assert "Time overlap, by function, is 100.00%" in said and " lib_worker\n" in said
    assert "libwork.so  overlap" in said and said.endswith(" 100.00%\n")


def test_processes_stay_apart_only_when_asked() -> None:
    build_case("short_run.c")
    for name in ("first", "second"):
        run("./prog", env={"ARCPROF_OUT": name})
    arcprof("merge", "-o", "together", "first", "second")
    arcprof("merge", "--keep-processes", "-o", "apart", "first", "second")
    assert counts("together", "thread", "pid") == [0]
    assert counts("apart", "thread", "pid") == sorted(
        counts("first", "thread", "pid") + counts("second", "thread", "pid"))


def test_rewrite_turns_a_live_file_into_one_that_gprof_reads() -> None:
    build_case("sudden_end.c")
    run("./prog", "kill", status=-9)
    arcprof("rewrite", "-o", "rescued", *Path().glob("gmon.out.*.live"))
    assert gprof_rows("rescued")["serve"].calls == 5
