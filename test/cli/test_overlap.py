"""arcprof overlap, on inputs whose answer is known by construction."""

import random
import re
from fractions import Fraction
from pathlib import Path

import pytest

from support.commands import arcprof
from support.gcda import ARCS, Function, Gcda, arcs_only, write_tree
from support.synthetic import Program, random_program, tile

LISTING = """
   processing                               x.gcda:
   \tfunc_id=         1 \toverlap =25.00000% (75.00000% 25.00000%)
   \tfunc_id=         2 \toverlap =0.10000% (0.10000% 0.20000%)
   obj=                              x.gcda  overlap =  25.10% (75.10% 25.20%)

   processing                               y.gcda:
   \tfunc_id=         7 \toverlap =0.00000% (24.90000% 0.00000%)
   obj=                              y.gcda  overlap =   0.00% (24.90%  0.00%)

   processing                               z.gcda:
   \tfunc_id=         7 \toverlap =0.00000% (0.00000% 74.80000%)
   obj=                              z.gcda  overlap =   0.00% ( 0.00% 74.80%)
   SUM:                                      overlap =  25.10% (100.00% 100.00%)
  Statistics:
                    profile1_#     profile2_#       overlap_#
    gcda files:             3\t           3\t           2
  unique files:             1\t           1
     hot files:             2\t           2\t           1
    cold files:             0\t           0\t           0
    zero files:             1\t           1\t           1
Program level overlap result is 25.10%
"""


def result(*arguments: str) -> str:
    return arcprof("overlap", *arguments).stdout.split()[-1]


def write_two_trees() -> None:
    def pair(first: int, second: int) -> Gcda:
        return Gcda([Function(1, {ARCS: [first]}), Function(2, {ARCS: [second, 0]})])

    write_tree("a", {"sub/x.gcda": pair(750, 1), "y.gcda": arcs_only(249), "0.gcda": arcs_only(0)})
    write_tree("b", {"sub/x.gcda": pair(250, 2), "z.gcda": arcs_only(748), "0.gcda": arcs_only(0)})


@pytest.mark.parametrize("first, second, expected", [
    ([30, 10], [10, 10], "75.00%"), ([1, 100], [1, 100], "100.00%"), ([1, 2], [50, 100], "100.00%"),
    ([5, 0], [0, 5], "0.00%"), ([0, 0], [0, 0], "100.00%"), ([0, 0], [1, 1], "0.00%"),
    ([2**63 - 1] * 3, [1, 1, 1], "100.00%")])
def test_trees_overlap_by_their_arcs_shares(first: list[int], second: list[int],
                                            expected: str) -> None:
    write_tree("a", {"x.gcda": arcs_only(*first)})
    write_tree("b", {"x.gcda": arcs_only(*second)})
    assert result("-o", "a", "b") == result("b/x.gcda", "a/x.gcda") == expected


def test_functions_and_files_are_listed_in_gcov_tools_layout() -> None:
    write_two_trees()
    assert arcprof("overlap", "-f", "-o", "a", "b").stdout == LISTING
    assert " ./sub/x.gcda " in arcprof("overlap", "--object", "--fullname", "a", "b").stdout


def test_the_threshold_chooses_what_is_hot() -> None:
    write_two_trees()
    hot = arcprof("overlap", "--function", "--hotonly", "a", "b").stdout
    assert re.findall(r"func_id= *(\d)", hot) == ["1", "7", "7"]
    hot = arcprof("overlap", "-f", "-h", "--hot_threshold", "0.75", "a", "b").stdout
    assert re.findall(r"func_id= *(\d)", hot) == ["1"] and hot.endswith(" 25.10%\n")
    assert re.search(r"cold files: +1\t +2\t +0", hot)


def test_trees_of_different_builds_are_refused() -> None:
    write_tree("a", {"x.gcda": arcs_only(1)})
    write_tree("b", {"x.gcda": Gcda([Function(7, {ARCS: [1]}, checksums=(3, 5))])})
    assert "b/x.gcda: has other functions" in arcprof("overlap", "a", "b", status=1).stderr


def write_run(path: str, calls: tuple[int, int], samples: tuple[int, int], offset: int = 0,
              rate: int = 100, bin_bytes: int = 4) -> None:
    program = Program(tile(["main", "parse", "print"]), rate=rate, bin_bytes=bin_bytes)
    for name, call_count, sample_count in zip(("parse", "print"), calls, samples):
        program.call("main", name, call_count)
        program.samples[program.address(name) + offset] = sample_count
    program.write("prog", path)


def test_profiles_overlap_by_calls_and_by_time() -> None:
    write_run("a", calls=(30, 10), samples=(90, 10))
    write_run("b", calls=(10, 10), samples=(500, 500), offset=12, rate=1000, bin_bytes=16)
    said = arcprof("overlap", "a", "b").stdout
    assert "Time overlap, by address, is 60.00%" in said
    assert said.endswith("Program level overlap result is 75.00%\n")


def test_with_the_executable_time_is_compared_by_function() -> None:
    write_run("a", calls=(30, 10), samples=(90, 10))
    write_run("b", calls=(10, 10), samples=(50, 50), offset=32)
    said = arcprof("overlap", "-f", "prog", "a", "b").stdout
    assert "Time overlap, by function, is 60.00%" in said
    assert "overlap =50.00000% (90.00000% 50.00000%) parse\n" in said
    assert "overlap =25.00000% (25.00000% 50.00000%) print\n" in said


def test_stored_names_serve_in_place_of_the_executable() -> None:
    write_run("a", calls=(30, 10), samples=(90, 10))
    write_run("b", calls=(10, 10), samples=(50, 50), offset=32)
    for name in "ab":
        arcprof("pack", "-o", name, "prog", name)
    expected = arcprof("overlap", "-f", "prog", "a", "b").stdout
    assert "by function, is 60.00%" in expected
    Path("prog").unlink()
    packed = arcprof("overlap", "-f", "a", "b")
    assert (packed.stdout, packed.stderr) == (expected, "")


def test_without_calls_the_result_is_that_of_time() -> None:
    write_run("a", calls=(0, 0), samples=(90, 10))
    write_run("b", calls=(0, 0), samples=(50, 50))
    assert result("a", "b") == "60.00%"


@pytest.mark.parametrize("seed", range(4))
def test_random_profiles_overlap_as_the_formula_says(seed: int) -> None:
    rng = random.Random(seed)
    program = random_program(30, 200, seed)
    ends = sorted({arc[:2] for arc in program.arcs})
    counts = [[rng.randint(0, 99) for _ in ends] for _ in "ab"]
    for path, column in zip("ab", counts):
        program.arcs = [(*pair, count) for pair, count in zip(ends, column)]
        program.write("prog", path)
    exact = sum(min(Fraction(a, sum(counts[0])), Fraction(b, sum(counts[1])))
                for a, b in zip(*counts))
    assert result("a", "b") == result("b", "a") == f"{100 * float(exact):.2f}%"
    arcprof("rewrite", "-s", "7", "a", "-o", "scaled")
    assert re.findall(r"[\d.]+%", arcprof("overlap", "a", "scaled").stdout) == ["100.00%"] * 3


def test_profiles_of_different_builds_are_refused() -> None:
    write_run("a", calls=(1, 1), samples=(1, 1))
    Program(tile(["main", "parse", "print", "more"])).write("other", "b")
    assert "b: is of another build" in arcprof("overlap", "a", "b", status=1).stderr
