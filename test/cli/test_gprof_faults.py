"""Plain profiles that GNU gprof reports wrongly, each against its right result."""

import re
from pathlib import Path

import pytest

from support.commands import arcprof
from support.report_text import call_counts, call_graph, flat_profile, flat_rows
from support.synthetic import (LOCAL, NOTYPE, POWERPC, TEXT_START, X86_64, Program, Symbol, Target,
                               arc_records, histogram_record, random_program, tile,
                               write_executable, write_profile)


def report(*options: str) -> str:
    return arcprof("-b", *options).stdout


def self_seconds(*options: str) -> dict[str, float]:
    return {row.name: row.seconds for row in flat_rows(report(*options)) if row.seconds}


def with_local_clones(*names: str) -> Program:
    symbols = tile(names)
    for symbol in symbols:
        if "." in symbol.name:
            symbol.binding = LOCAL
    return Program(symbols)


@pytest.mark.parametrize("suffix", ["isra.0", "part.0", "constprop.1.isra.0", "lto_priv.0"])
def test_a_clone_is_its_function_and_not_its_neighbour(suffix: str) -> None:
    program = with_local_clones("main", "g", f"f.{suffix}")
    program.sample(f"f.{suffix}", 100)
    program.call("main", f"f.{suffix}", 3)
    program.write()
    assert (self_seconds(), call_counts(report())) == ({"f": 1}, {"f": 3})
    assert call_counts(report("--clones")) == {f"f.{suffix}": 3}


def test_the_pieces_of_a_split_function_are_not_calls() -> None:
    program = with_local_clones("main", "other", "third", "f", "g", "f.cold", "f.part.0")
    for piece in ("f", "f.cold", "f.part.0"):
        program.sample(piece, 100)
    program.call("main", "f", 10)
    program.call("f", "f.part.0", 4)  # f calls its second half
    program.call("other", "f", 5)
    program.call("other", "f.part.0", 2)  # f jumps to it
    program.call("third", "f.part.0", 1)  # the first half is inlined
    program.call("f.part.0", "f", 6)  # true recursion
    program.call("f.cold", "g", 7)
    program.write()
    entry = call_graph(report())["f"]
    assert (entry.self_seconds, entry.calls, entry.recursive_calls) == (3, 16, 6)
    assert entry.callees["g"].calls == 7


def test_the_last_function_is_credited_and_the_rest_is_shown() -> None:
    write_executable("a.out", tile(["main", "last"]), code=bytes(192))
    write_profile("gmon.out", histogram_record(TEXT_START, TEXT_START + 192, [100, 200, 100]),
                  arc_records([(TEXT_START + 8, TEXT_START + 68, 2)]))
    assert self_seconds() == {"main": 1, "last": 2, "<unknown>": 1}
    assert call_counts(report()) == {"last": 2}


def test_code_without_a_symbol_is_unknown_but_padding_gets_no_share() -> None:
    symbols = [Symbol("main", TEXT_START, 57), Symbol("f", TEXT_START + 64, 16),
               Symbol("g", TEXT_START + 96, 32)]
    write_executable("a.out", symbols)
    write_profile("gmon.out", histogram_record(TEXT_START, TEXT_START + 128, [0, 100, 200, 0]),
                  arc_records([(TEXT_START + 57, TEXT_START + 68, 1),
                               (TEXT_START + 92, TEXT_START + 68, 2)]))
    assert self_seconds() == {"main": 1, "f": 1, "<unknown>": 1}
    assert list(call_graph(report())["f"].callers) == ["main", "<unknown>"]


@pytest.mark.parametrize("size, bins", [(4000, 1003), (4000, 1501), (4004, 1004), (4000, 4000)])
def test_shares_add_up_whatever_the_width_of_a_bin(size: int, bins: int) -> None:
    write_executable("a.out", tile([f"f{i}" for i in range(5)], size=810))
    write_profile("gmon.out", histogram_record(TEXT_START, TEXT_START + size, [100] * bins))
    rows = flat_rows(report())
    assert sum(row.seconds for row in rows) == pytest.approx(bins, abs=0.03)
    assert sum(row.percent for row in rows) == pytest.approx(100, abs=0.03)


@pytest.mark.parametrize("target, start", [(X86_64, 400), (POWERPC, 2000)])
def test_a_bin_of_glibc_goes_to_the_code_that_profil_put_in_it(target: Target, start: int) -> None:
    symbols = [Symbol("before", TEXT_START, start), Symbol("f", TEXT_START + start, 4004 - start)]
    write_executable("a.out", symbols, target)
    bins = [0] * 1004
    scale = 2 * len(bins) * 65536 // 4004
    bins[start // 2 * scale // 65536] = 100
    write_profile("gmon.out", histogram_record(TEXT_START, TEXT_START + 4004, bins, target),
                  arc_records([(TEXT_START + 16, TEXT_START + start, 1)], target), target=target)
    assert self_seconds() == {"f": 1}
    assert "covers 4 byte(s)" in report()


def test_bins_of_one_byte() -> None:
    write_executable("a.out", tile(["even", "odd"], size=1))
    write_profile("gmon.out", histogram_record(TEXT_START, TEXT_START + 2, [100, 300]))
    assert self_seconds() == {"even": 1, "odd": 3}


def test_each_histogram_has_its_own_rate_and_width() -> None:
    write_executable("a.out", tile(["slow", "fast"]))
    write_profile("gmon.out", histogram_record(TEXT_START, TEXT_START + 64, [50] * 2),
                  histogram_record(TEXT_START + 64, TEXT_START + 128, [100] * 5, rate=1000))
    assert self_seconds() == {"slow": 1, "fast": 0.5}


def test_a_bin_is_summed_past_32_bits() -> None:
    write_executable("a.out", tile(["main"]))
    write_profile("gmon.out", histogram_record(TEXT_START, TEXT_START + 64, [65535]) * 70000)
    assert self_seconds() == {"main": 45874500}


def test_a_deep_chain_and_a_wide_fan() -> None:
    program = Program(tile([f"f{i}" for i in range(100_000)], size=16))
    starts = [symbol.address for symbol in program.symbols]
    program.arcs = [(a + 8, b + 4, 1) for a, b in zip(starts, starts[1:])]
    program.arcs += [(a + 8, starts[-1] + 4, 1) for a in starts[:-2]]
    program.sample("f99999", 100)
    program.write()
    text = report("-q")
    assert re.search(r"^\[\d\] +100.0 +0.00 +1.00 +f0 ", text, re.M)
    assert re.search(r"^\[\d\] +100.0 +1.00 +0.00 +99999 +f99999 ", text, re.M)


def write_five_callees() -> None:
    program = Program(tile(["a", "b", "c", "d", "_ZN2ns3fooEi", "_ZN2ns3fooEd"]))
    for callee in program.symbols[1:]:
        program.call("a", callee.name, 1)
    program.write()


@pytest.mark.parametrize("options, expected", [
    (["-ka/b", "-ka/c"], "d ns::foo(int) ns::foo(double)"),
    (["-ka/b", "-k/c"], "d ns::foo(int) ns::foo(double)"),
    (["-pb", "-p:"], "b c d ns::foo(int) ns::foo(double)"),
    (["-pns::foo(int)"], "ns::foo(int)"),
    (["-pns::foo"], "ns::foo(int) ns::foo(double)"),
    (["-p_ZN2ns3fooEd", "-pb"], "b ns::foo(double)"),
])
def test_symspecs_unite_and_may_be_readable_names(options: list[str], expected: str) -> None:
    write_five_callees()
    assert set(call_counts(report(*options))) == set(expected.split())


def test_a_symspec_that_matches_nothing_is_reported() -> None:
    write_five_callees()
    assert "'nosuch' matches no function" in arcprof("-pnosuch", status=1).stderr


def test_a_cycle_that_nothing_calls_has_an_entry() -> None:
    program = Program(tile(["a", "b"]))
    program.sample("a", 100)
    program.call("a", "b", 2)
    program.call("b", "a", 1)
    program.write()
    entry = call_graph(report())["<cycle 1 as a whole>"]
    assert (entry.percent, entry.self_seconds, entry.recursive_calls) == (100, 1, 3)
    assert "[1] <cycle 1>" in report()


def test_arcs_without_a_histogram_give_zeros() -> None:
    write_executable("a.out", tile(["main", "f"]))
    write_profile("gmon.out", arc_records([(TEXT_START + 8, TEXT_START + 68, 2)]))
    entry = call_graph(report())["f"]
    assert (entry.percent, entry.self_seconds, entry.calls) == (0, 0, 2)


@pytest.mark.parametrize("option", ["-b", "-l", "-T", "--inlines", "--by=module"])
def test_a_profile_that_touches_no_function(option: str) -> None:
    Program(tile(["main"])).write()
    assert flat_rows(report(option)) == []


def test_a_rate_of_zero_is_refused() -> None:
    write_executable("a.out", tile(["main"]))
    write_profile("gmon.out", histogram_record(TEXT_START, TEXT_START + 64, [1], rate=0))
    assert "rate" in arcprof(status=1).stderr


def test_a_long_index_number_keeps_its_bracket() -> None:
    random_program(11_000, 44_000).write()
    assert re.search(r"^\[10001\] +0\.0 ", report("-q"), re.M)
    assert "[10001] " in report("-q", "-T").split("Index")[1]


def test_the_order_of_records_does_not_matter() -> None:
    write_executable("a.out", tile(["main", "f"]))
    first, second = (histogram_record(low, low + 64, [7, 9])
                     for low in (TEXT_START, TEXT_START + 64))
    arcs = arc_records([(TEXT_START + 8, TEXT_START + 68, 2)])
    write_profile("early", first, second, arcs)
    write_profile("late", first, arcs, second)
    assert report("-l", "a.out", "early") == report("-l", "a.out", "late")


def test_calls_from_unknown_code_are_counted() -> None:
    program = Program(tile(["main", "f", "callback"]))
    program.sample("callback", 100)
    program.call("main", "f", 1)
    program.call("main", "callback", 1)
    program.arcs.append((0x7f0000001000, program.address("callback") + 4, 3))
    program.write()
    with Path("gmon.out").open("ab") as profile:
        profile.write(X86_64.pack("BQQI", 1, 2**64 - 1, program.address("f"), 99))
    graph = call_graph(report())
    assert (graph["f"].calls, graph["callback"].calls) == (1, 4)
    assert graph["callback"].callers["<unknown>"].seconds == 0.75


def test_a_label_inside_a_function_takes_nothing_from_it() -> None:
    program = Program(tile(["main", "f"]))
    program.symbols.insert(1, Symbol("label", TEXT_START + 16, 0, kind=NOTYPE))
    program.sample("label", 100)
    program.call("label", "f", 2)
    program.write()
    assert "label" not in report()
    assert flat_profile(report())["main"].seconds == 1
    assert list(call_graph(report())["f"].callers) == ["main"]
