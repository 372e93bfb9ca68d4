"""merge, rewrite and merge-stream on made-up .gcda files."""

import random
import subprocess
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest

from support.commands import ARCPROF, arcprof
from support.gcda import (ARCS, FIRST_CALL, INTERVAL, LARGEST, PROGRAM_SUMMARY, TOP_VALUES, Dialect,
                          Function, Gcda, Site, arcs_only, merged, random_run, read_tree,
                          write_tree)

EXAMPLE = arcs_only(1, 100)
VALUE_DIALECTS = [Dialect(), Dialect("B62*", ">"), Dialect("B13*"),
                  Dialect("B13*", ">", omits_zeros=False)]


def trees(**files: Gcda) -> None:
    for root, file in files.items():
        write_tree(root, {"x.gcda": file})


def assert_holds(root: str, file: Gcda) -> None:
    assert read_tree(root) == {"x.gcda": file.encode()}


def with_site(site: Site) -> Gcda:
    return Gcda([Function(7, {ARCS: [1]}, {TOP_VALUES: [site]})])


@pytest.mark.parametrize("command, expected", [
    ("merge a b", arcs_only(2, 200, runs=2, sum_max=200)),
    ("merge a b a", arcs_only(3, 300, runs=3, sum_max=300)),
    ("merge -w 1.5,2.5 a b", arcs_only(4, 400, runs=2, sum_max=400)),
    ("merge -w 0.5,0.5 a b", arcs_only(1, 100, runs=2)),
    ("merge -w 1/3,1/3,1/3 a b a", arcs_only(1, 100, runs=3)),
    ("merge -w 0,1 a b", EXAMPLE),
    ("merge a b --verbose --weight 2,3", arcs_only(5, 500, runs=2, sum_max=500)),
    ("rewrite --normalize 1000 a", arcs_only(10, 1000, sum_max=1000)),
    ("rewrite -s 3/3 a", EXAMPLE),
    ("rewrite --scale=0.5 a", arcs_only(1, 50, sum_max=50)),
    ("rewrite -s 0 a", arcs_only(0, 0, sum_max=0)),
    ("rewrite -n 7 -s 2 a", arcs_only(2, 200, sum_max=200)),
    ("rewrite a", EXAMPLE),
])
def test_gcov_tool_command_lines_give_exact_results(command: str, expected: Gcda) -> None:
    trees(a=EXAMPLE, b=EXAMPLE)
    arcprof(*command.split())
    assert_holds("merged_profile" if command.startswith("merge") else "rewrite_profile", expected)


@pytest.mark.parametrize("count", [16777217, LARGEST, -5])
def test_scaling_by_one_keeps_every_digit(count: int) -> None:
    trees(a=arcs_only(count))
    assert arcprof("rewrite", "-s", "1.0", "a", "--output", "o").stderr == ""
    assert_holds("o", arcs_only(count))


def test_long_fractions_do_not_overflow_large_counts() -> None:
    trees(a=arcs_only(2**62))
    arcprof("merge", "-w", "0.333333333333333333,0.666666666666666667", "a", "a", "-o", "o")
    assert_holds("o", arcs_only(2**62, runs=2))


def test_sums_saturate_and_say_so() -> None:
    trees(a=arcs_only(2**62, 1, sum_max=2**31))
    assert "a/x.gcda: 2 of its sums saturated" in arcprof("merge", "a", "a", "-o", "o").stderr
    assert_holds("o", arcs_only(LARGEST, 2, runs=2, sum_max=2**32 - 1))


def test_rounding_is_told() -> None:
    trees(a=arcs_only(1, 100, 3))
    said = arcprof("rewrite", "-s", "0.1", "a").stderr
    assert "2 counters were rounded (2 of them to 0)" in said and "-fprofile-correction" in said


def test_normalizing_goes_by_the_largest_arc_of_the_whole_tree() -> None:
    small = Gcda([Function(1, {ARCS: [5], INTERVAL: [500]})])
    write_tree("a", {"x.gcda": small, "deep/y.gcda": arcs_only(50)})
    arcprof("rewrite", "-n", "100", "a", "-o", "o")
    assert read_tree("o") == {"x.gcda": merged([(2, small)]).encode(),
                              "deep/y.gcda": arcs_only(100, sum_max=200).encode()}


@pytest.mark.parametrize("dialect", VALUE_DIALECTS)
@pytest.mark.parametrize("seed", range(3))
def test_every_kind_follows_its_rule(seed: int, dialect: Dialect) -> None:
    rng = random.Random(seed)
    weights = [Fraction(rng.randint(1, 30), rng.randint(1, 7)) for _ in range(4)]
    inputs = [{f"d{i % 3}/{i}.gcda": random_run(i, rng, dialect)
               for i in range(12) if rng.random() < 0.8} for _ in weights]
    for number, files in enumerate(inputs):
        write_tree(f"in{number}", files)
    arcprof("merge", "-w", ",".join(map(str, weights)), "in0", "in1", "in2", "in3", "-o", "o")
    assert read_tree("o") == {
        name: merged([(w, tree[name]) for w, tree in zip(weights, inputs) if name in tree]).encode()
        for files in inputs for name in files}

    arcprof("rewrite", "-s", "1", "o", "-o", "same")
    assert read_tree("same") == read_tree("o")
    assert arcprof("overlap", "o", "same").stdout.endswith(" 100.00%\n")


@pytest.mark.parametrize("seed", range(3))
def test_order_and_grouping_do_not_matter(seed: int) -> None:
    rng = random.Random(seed)
    names = [f"in{number}" for number in range(6)]
    for name in names:
        write_tree(name, {f"{i}.gcda": random_run(i, rng) for i in range(8)})
    arcprof("merge", *names, "-o", "flat")
    arcprof("merge", *names[:2], "-o", "left")
    arcprof("merge", *names[2:], "-o", "right")
    arcprof("merge", "left", "right", "-o", "grouped")
    assert read_tree("grouped") == read_tree("flat")

    # A site lists its values as they came, as GCC does; adding to `flat` gives them its order.
    arcprof("merge", *rng.sample(names, len(names)), "-o", "shuffled")
    arcprof("merge", "flat", "shuffled", "-o", "both")
    arcprof("merge", "flat", "flat", "-o", "twice")
    assert read_tree("both") == read_tree("twice")


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_a_site_keeps_its_32_commonest_values(order: str) -> None:
    trees(a=with_site((1000, {value: value for value in range(1, 31)})),
          b=with_site((500, {1: 99, **{value: value for value in range(31, 41)}})))
    arcprof("merge", *order, "-o", "o")
    kept = {1: 100, **{value: value for value in range(40, 9, -1)}}
    assert_holds("o", Gcda([Function(7, {ARCS: [2]}, {TOP_VALUES: [(-1500, kept)]})], 2, 200))


def test_old_summaries_add_up_for_each_program() -> None:
    gcc8 = Dialect("A85*", omits_zeros=False)

    def summary(program: int, runs: int, total: int, largest: int, sum_max: int,
                buckets: dict[int, tuple[int, int]]) -> bytes:
        bitmap = gcc8.words(sum(1 << bucket for bucket in buckets), *[0] * 7)
        return gcc8.record(PROGRAM_SUMMARY, (
            gcc8.words(program, 2, runs) + gcc8.counters(total, largest, sum_max) + bitmap
            + b"".join(gcc8.words(1) + gcc8.counters(*values) for values in buckets.values())))

    def file(arc: int, *summaries: bytes) -> Gcda:
        return replace(arcs_only(arc), dialect=gcc8, raw_summary=b"".join(summaries))

    trees(a=file(5, summary(11, 1, 6, 5, 5, {1: (1, 1), 5: (5, 5)})),
          b=file(2, summary(22, 4, 3, 3, 3, {3: (3, 3)}),
                 summary(11, 2, 3, 2, 2, {1: (1, 1), 2: (2, 2)})))
    arcprof("merge", "-w", "1,2", "a", "b", "-o", "o")
    assert_holds("o", file(9, summary(11, 3, 12, 5, 9, {1: (1, 3), 2: (4, 4), 5: (5, 5)}),
                           summary(22, 4, 6, 6, 6, {3: (6, 6)})))


@pytest.mark.parametrize("dialect", [
    Dialect("A95*", omits_zeros=False), Dialect("B04*", ">", omits_zeros=False),
    Dialect("B11*", omits_zeros=False, summary_last=True, end_size=8), Dialect(end_size=0)])
def test_the_inputs_layout_is_written_back(dialect: Dialect) -> None:
    file = Gcda([Function(1, {ARCS: [3, 4], INTERVAL: []}), None,
                 Function(2, {ARCS: [0, 0], INTERVAL: []})], dialect=dialect)
    trees(a=file)
    arcprof("merge", "a", "a", "-o", "o")
    assert_holds("o", merged([(1, file), (1, file)]))


def test_a_long_run_of_zeros_is_never_expanded() -> None:
    huge = arcs_only(0).encode().replace(Dialect().words(-8), Dialect().words(-2**28))
    write_tree("a", {f"{i}.gcda": huge for i in range(100)})
    arcprof("rewrite", "-s", "3", "a", "-o", "o")
    assert len(read_tree("o")["0.gcda"]) == len(huge)


def test_a_recompiled_object_merges_and_keeps_the_first_stamp() -> None:
    trees(a=EXAMPLE, b=replace(EXAMPLE, stamp=9))
    assert "separate compilations" in arcprof("merge", "a", "b", "-o", "o").stderr
    assert_holds("o", arcs_only(2, 200, runs=2, sum_max=200))


@pytest.mark.parametrize("other, cause", [
    (Gcda([Function(7, {ARCS: [1, 2]}, checksums=(3, 5))]), "function 7 has another ident or"),
    (Gcda([Function(8, {ARCS: [1, 2]})]), "function 7 has another ident or"),
    (arcs_only(1, 2, 3), "function 7 has other counters"),
    (Gcda([Function(7, {ARCS: [1, 2], INTERVAL: []})]), "function 7 has other counters"),
    (Gcda([Function(7, {})]), "fewer kinds of counters"),
    (Gcda([*EXAMPLE.functions, None]), "more functions"),
    (Gcda([]), "fewer functions"),
    (replace(EXAMPLE, dialect=Dialect("B31*")), "version B31*"),
    (replace(EXAMPLE, dialect=Dialect(order=">")), "big-endian"),
])
def test_a_mismatch_names_both_files_and_writes_nothing(other: Gcda, cause: str) -> None:
    trees(a=EXAMPLE, b=other)
    said = arcprof("merge", "a", "b", "-o", "o", status=1).stderr
    assert cause in said and "a/x.gcda" in said and "b/x.gcda" in said
    assert not Path("o").exists()


@pytest.mark.parametrize("content, cause", [
    (b"not counters", "not a .gcda file"),
    (b"adcg\0\0\0\0" + bytes(12), "no compiler's version"),
    (Gcda([Function(7, {ARCS: [1], 10: [1]})]).encode(), "unknown record 0x01b50000"),
    (Gcda([Function(7, {ARCS: [1], FIRST_CALL: [1]})], dialect=Dialect("A95*")).encode(),
     "value counters need GCC 11"),
    (Gcda([Function(7, {ARCS: [1], TOP_VALUES: [5, 2, 1, 1]})]).encode(), "does not fit"),
    (EXAMPLE.encode()[:32] + EXAMPLE.encode()[52:], "belong to no function"),
    (EXAMPLE.encode()[:76] + EXAMPLE.encode()[52:], "out of order"),
    (replace(EXAMPLE, raw_summary=Dialect().record(PROGRAM_SUMMARY, bytes(16))).encode(),
     "a summary of 16 bytes"),
], ids=range(8))
def test_a_damaged_file_is_refused(content: bytes, cause: str) -> None:
    write_tree("a", {"x.gcda": content, "good.gcda": EXAMPLE})
    said = arcprof("rewrite", "a", "-o", "o", status=1).stderr
    assert "a/x.gcda: byte " in said and cause in said
    assert not Path("o").exists()


def test_a_file_cut_anywhere_before_its_end_mark_is_refused() -> None:
    whole = EXAMPLE.encode()
    for size in range(len(whole) - 4):
        write_tree("a", {"x.gcda": whole[:size]})
        said = arcprof("rewrite", "a", "-o", "o", status=1).stderr
        assert "a/x.gcda" in said and "cut short" in said
    assert not Path("o").exists()


@pytest.mark.parametrize("arguments, status, cause", [
    ("merge -w 1,x a b", 2, "b: its weight must be a number"),
    ("merge -w -1,1 a b", 2, "a: its weight must be a number"),
    ("merge -w 1,1/0 a b", 2, "b: its weight divides by zero"),
    ("merge -w x a b", 2, "needs 2 weights"),
    ("merge -w 0,0 a b", 2, "every weight is 0"),
    ("merge -w 1e-18,1e18 a b", 2, "18 digits"),
    ("merge", 2, "name the profiles"),
    ("merge --plain a b", 2, "--plain is for profiles"),
    ("merge a missing", 1, "missing: cannot open"),
    ("merge a b/x.gcda", 1, "give inputs of one kind"),
    ("merge empty", 1, "found no .gcda files"),
    ("merge a b -o a/x.gcda", 1, "a/x.gcda: cannot make the folder"),
    ("rewrite -s -2 a", 2, "must be a number"),
    ("rewrite -n 0 a", 2, "whole number"),
    ("rewrite a b", 2, "name one"),
    ("overlap a empty", 1, "empty: holds no .gcda files"),
])
def test_bad_arguments_write_nothing(arguments: str, status: int, cause: str) -> None:
    trees(a=EXAMPLE, b=EXAMPLE)
    Path("empty").mkdir()
    before = read_tree(".")
    assert cause in arcprof(*arguments.split(), status=status).stderr
    assert read_tree(".") == before


def test_an_empty_folder_can_start_a_running_total() -> None:
    trees(a=EXAMPLE)
    Path("total").mkdir()
    for _ in range(2):
        arcprof("merge", "total", "a", "-o", "total")
    assert_holds("total", arcs_only(2, 200, runs=2, sum_max=200))


def test_inputs_come_from_a_response_file_with_any_names() -> None:
    write_tree("première course", {"sous dossier/é.gcda": EXAMPLE})
    Path("list").write_bytes('"première course"\r\n\r\n"première course/"\r\n'.encode())
    arcprof("merge", "@list", "-o", "new/à b/")
    assert read_tree("new") == {"à b/sous dossier/é.gcda": merged([(1, EXAMPLE)] * 2).encode()}


def test_links_are_followed_but_not_in_circles() -> None:
    trees(a=EXAMPLE, b=EXAMPLE)
    Path("a/loop").symlink_to(".")
    Path("a/linked").symlink_to("../b")
    Path("a/dangling").symlink_to("nowhere")
    arcprof("rewrite", "a", "-o", "o")
    assert sorted(read_tree("o")) == ["linked/x.gcda", "x.gcda"]


def test_single_files_merge_whatever_their_names() -> None:
    write_tree(".", {"one.gcda": EXAMPLE, "two.gcda": arcs_only(2, 3)})
    arcprof("merge", "one.gcda", "two.gcda", "-o", "one.gcda")
    assert Path("one.gcda").read_bytes() == arcs_only(3, 103, runs=2, sum_max=200).encode()


@pytest.mark.parametrize("dialect", [Dialect("B62*"), Dialect("B62*", ">")])
def test_a_stream_is_added_to_the_files_that_it_names(dialect: Dialect) -> None:
    run = random_run(1, random.Random(1), dialect)
    streamed = replace(run, runs=0, sum_max=0)
    write_tree("o", {"old.gcda": run})
    stream = run.streamed("o/old.gcda") * 2 + run.streamed(str(Path("o/sub/new.gcda").resolve()))
    subprocess.run([ARCPROF, "merge-stream", "--weight", "3,1/2"], input=stream, check=True)
    half = Fraction(1, 2)
    assert read_tree("o") == {
        "old.gcda": merged([(3, run), (half, streamed), (half, streamed)]).encode(),
        "sub/new.gcda": merged([(half, streamed)]).encode()}


@pytest.mark.parametrize("weights, expected", [
    ("0,1", arcs_only(5, 6, runs=0, sum_max=0)), ("2,0", arcs_only(2, 200, sum_max=200))])
def test_a_weight_of_zero_leaves_out_one_side_of_a_stream(weights: str, expected: Gcda) -> None:
    trees(o=EXAMPLE)
    Path("stream").write_bytes(arcs_only(5, 6).streamed("o/x.gcda"))
    arcprof("merge-stream", "-w", weights, "stream")
    assert_holds("o", expected)


@pytest.mark.parametrize("rest, cause", [
    (EXAMPLE.streamed("o/y.gcda")[:-4], "cut short"),
    (EXAMPLE.streamed("o/notes.txt"), "does not end in .gcda"),
    (arcs_only(1).streamed("o/x.gcda"), "other counters"),
    (b"text", "not a file name"),
], ids=range(4))
def test_a_bad_stream_changes_nothing(rest: bytes, cause: str) -> None:
    trees(o=EXAMPLE)
    Path("stream").write_bytes(EXAMPLE.streamed("o/x.gcda") + rest)
    assert cause in arcprof("merge-stream", "stream", status=1).stderr
    assert_holds("o", EXAMPLE)
