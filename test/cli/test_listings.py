"""The reports besides the two tables: -C, -A, --line-times, -i, -s, -r and -R."""

import re
import shutil
from pathlib import Path

import pytest

from support.commands import ARCPROF, CASES, arcprof, build_case, run
from support.executables import PROGRAMS, append_to_profile, build_counted, functions_of
from support.report_text import call_counts, call_graph, flat_profile
from support.synthetic import (POWERPC, S390X, X86_64, Program, Target, arc_records,
                               basic_block_record, histogram_record, random_program, tile,
                               write_profile)
from support.synthetic_run import Thread, write_run


def assert_like_gprof(*arguments: str) -> str:
    """But for the lines that count as executed, which for gprof include those that were not."""
    ours, theirs = arcprof(*arguments).stdout, run("gprof", *arguments).stdout
    executed = re.compile(r".*(Lines executed|Percent of the file executed)\n")
    assert executed.sub("", ours) == executed.sub("", theirs), arguments
    return ours


def line_starts(line: int) -> list[int]:
    table = run("readelf", "-W", "--debug-dump=decodedline", "a.out").stdout
    return [int(address, 16) for address in re.findall(rf"counted\.c +{line} +(0x\w+)", table)]


def test_counts_and_annotated_source_are_gprofs() -> None:
    build_counted()
    assert "          12 -> {\n" in assert_like_gprof("-A")
    for options in ["-C", "-C -z", "-C -l", "-Ctwice", "-Zcounted.c", "-C -a", "-A -z", "-A -l",
                    "-A -l -x", "-A -m 7", "-A -t 1", "-A -t 0", "-Athrice", "-Jthrice", "-i -C -A",
                    "-Acounted.c -Ccounted_main.c", "-C -k other/thrice",
                    "-i a.out gmon.out gmon.out"]:
        assert assert_like_gprof(*options.split())


def test_the_tables_of_a_compiled_program_are_gprofs() -> None:
    """With made-up samples, in bins that both programs share out alike."""
    build_counted()
    whole = Path("gmon.out").read_bytes()
    _, high, bins = X86_64.layout("QQI").unpack_from(whole, 21)
    samples = [0] * (high // 2)
    for number, place in enumerate(functions_of("a.out").values()):
        samples[place.start // 2 + 1] = 2**number if len(place) > 4 else 0
    samples[line_starts(18)[0] // 2 + 1] = 77
    write_profile("gmon.out", histogram_record(0, high, samples), whole[61 + 2 * bins:])
    for options in ["-b", "-b -z", "-b -l", "-b -l -L", "-b -l -z -p", "-b --inline-file-names"]:
        assert "thrice" in assert_like_gprof(*options.split())


def test_basic_blocks_are_gprofs() -> None:
    build_counted()
    blocks = [(functions_of("a.out")["other"].start, 2), (line_starts(18)[0], 12),
              (line_starts(18)[0] + 3, 12), (line_starts(20)[0], 6), (line_starts(22)[0] + 1, 0)]
    append_to_profile(basic_block_record(blocks) + basic_block_record(blocks[1:2]))
    assert "       24,12 -> " in assert_like_gprof("-A", "-l")
    for options in ["-C -l", "-A -l -x", "-A -l -m 10", "-A", "-i"]:
        assert_like_gprof(*options.split())
    assert "only under -l" in arcprof("-C").stderr


@pytest.mark.parametrize("target", [X86_64, POWERPC, S390X])
def test_basic_blocks_of_any_byte_order_and_number_are_read(target: Target) -> None:
    program = Program(tile(["f"]), target)
    program.write()
    append_to_profile(basic_block_record([(program.address("f") + i, i + 1) for i in range(30)],
                                         target))
    assert re.findall(r"(\d+) executions", arcprof("-C", "-l").stdout) == [
        str(i + 1) for i in range(30)]


def test_a_function_that_never_ran_is_not_counted_as_executed() -> None:
    build_counted()
    assert arcprof("-A").stdout == run("gprof", "-A").stdout, "main has no count, but it ran"
    whole = Path("gmon.out").read_bytes()
    _, high, _ = X86_64.layout("QQI").unpack_from(whole, 21)
    start = functions_of("a.out")
    write_profile("gmon.out", histogram_record(0, high, [0] * (high // 2)),
                  arc_records([(start["other"][9], start["thrice"][9], 4)]))
    summary = arcprof("-Acounted.c").stdout
    assert "  3   Executable lines" in summary and "  2   Lines executed" in summary
    assert "  66.67   Percent" in summary


def test_files_are_listed_in_gprofs_order_whatever_their_addresses() -> None:
    """The symbol table has static functions first, so it meets the second file first."""
    Path("first.c").write_text("int other(int);\nint one(void) { return other(2) < 0; }\n"
                               "int main(void) { return one(); }\n", encoding="ascii")
    run("gcc", "-gdwarf-4", "-pg", "first.c", PROGRAMS / "counted.c")
    run("./a.out")
    for options in ["-A", "-A -l"]:
        assert_like_gprof(*options.split())


@pytest.mark.parametrize("options", ["-l -z", "-l -a", "-l -a -z -p", "-l -z -pcounted.c:15",
                                     "-l -z -pcounted.c:18", "-l -qcounted.c:15", "-k other",
                                     "-l -z -pother -S listing", "-l -z -S listing"])
def test_lines_are_selected_as_in_gprof(options: str) -> None:
    build_counted()
    whole = Path("gmon.out").read_bytes()
    _, high, bins = X86_64.layout("QQI").unpack_from(whole, 21)
    write_profile("gmon.out", histogram_record(0, high, [0] * (high // 2)), whole[61 + 2 * bins:])
    Path("listing").write_text(run("nm", "a.out").stdout, encoding="ascii")
    assert "other" in assert_like_gprof("-b", *options.split())


def test_separate_files_are_gprofs() -> None:
    build_counted()
    run("gprof", "-A", "-y")
    theirs = {name: Path(name).read_bytes() for name in ("counted.c-ann", "counted.h-ann")}
    for name in theirs:
        Path(name).unlink()
    assert arcprof("-A", "-y").stdout == ""
    assert {name: Path(name).read_bytes() for name in theirs} == theirs


def test_sources_that_moved_are_found_by_option_and_environment() -> None:
    build_counted(f"-fdebug-prefix-map={PROGRAMS}=/gone")
    missing = arcprof("-A")
    assert missing.stdout == "" and "not find the source file /gone/counted.c" in missing.stderr
    shutil.copytree(PROGRAMS, "new home")
    source = Path("new home/counted.c")
    source.write_bytes(source.read_bytes().replace(b"\n", b"\r\n"))
    listing = assert_like_gprof("-A", "-I", "nowhere:new home")
    assert "static int twice" in listing
    assert run(ARCPROF, "-A", env={"GPROF_PATH": "new home"}).stdout == listing


def test_source_without_debug_information_is_explained() -> None:
    build_counted("-g0")
    assert "-g" in arcprof("-A").stderr and "from -g" in arcprof("--line-times").stderr


def test_line_times_put_the_time_on_the_lines_that_spent_it() -> None:
    build_case("control.c", output="a.out")
    run("./a.out")
    report = arcprof("-A", "--line-times").stdout
    titles = re.compile(r"^\*\*\* (\w+):", re.M)
    assert titles.findall(report)[:2] == ["major", "minor"]
    share = {text: float(percent) for percent, text in re.findall(
        r"^ +([\d.]+) +[\d.]+ .* (SPIN_MS\(\d+\));", report, re.M)}
    assert abs(share["SPIN_MS(250)"] - 75) < 6 and abs(share["SPIN_MS(125)"] - 25) < 6
    source = (CASES / "control.c").read_text(encoding="ascii").split("\n")
    line = source.index("        tick();") + 1
    assert re.search(rf" 100000 +{line} +tick\(\);", report)
    assert arcprof("--line-times", "-l").stdout == report
    assert titles.findall(arcprof("--line-times", "-Aminor").stdout) == ["minor"]


def test_a_sum_reads_like_its_parts_in_gprof() -> None:
    for seed in (1, 2):
        random_program(40, 100, seed).write(profile=f"run.{seed}")
    assert arcprof("-s", "a.out", "run.1", "run.2").stdout == ""
    arcprof("-s", "a.out", "gmon.sum", "run.1")
    parts = run("gprof", "-b", "a.out", "run.1", "run.2", "run.1").stdout
    assert run("gprof", "-b", "a.out", "gmon.sum").stdout == parts


@pytest.mark.parametrize("option", ["-kmain/a", "-k/b", "-qa/d", "-Qa/"])
def test_a_sum_lacks_the_calls_that_were_dropped(option: str) -> None:
    ordered_program()
    run("gprof", "-s", option)
    theirs = run("gprof", "-b", "a.out", "gmon.sum").stdout
    arcprof("-s", option)
    ours = run("gprof", "-b", "a.out", "gmon.sum").stdout
    assert call_counts(ours) == call_counts(theirs) != call_counts(arcprof("-b").stdout)


@pytest.mark.parametrize("reader", ["gprof", ARCPROF])
def test_a_sum_loses_nothing_to_narrow_fields(reader: str) -> None:
    program = Program(tile(["main", "f", "spare"]))
    program.sample("f", 40000)
    program.call("main", "f", 3 * 10**9)
    program.write()
    arcprof("-s", "a.out", "gmon.out", "gmon.out")
    row = flat_profile(run(reader, "-b", "a.out", "gmon.sum").stdout)["f"]
    assert (row.seconds, row.calls) == (800, 6 * 10**9)


def test_a_sum_keeps_stacks_threads_and_libraries() -> None:
    write_run({"a.out": ["main", "cheap", "costly"], "libwork.so": ["work"]},
              Thread({"main costly work": 90}, {"cheap work": 9, "costly work": 1}),
              Thread({"cheap": 10}, start="cheap"))
    arcprof("-s", "a.out", "gmon.out", "gmon.out")
    assert call_graph(arcprof("-b", "a.out", "gmon.sum").stdout)["costly"].children_seconds == 1.8
    assert len(flat_profile(arcprof("-b", "--by=thread", "a.out", "gmon.sum").stdout)) == 2


def test_a_sum_keeps_the_layout_that_was_asked_for() -> None:
    build_counted()
    before = call_counts(arcprof("-b").stdout)
    whole = Path("gmon.out").read_bytes()
    low, high, bins = X86_64.layout("QQI").unpack_from(whole, 21)
    arcs = X86_64.layout("xQQI").iter_unpack(whole[61 + 2 * bins:])
    Path("bsd").write_bytes(X86_64.pack("QQI", low, high, 20 + 2 * bins) + bytes(2 * bins) +
                            b"".join(X86_64.pack("QQQ", *arc) for arc in arcs))
    arcprof("-s", "-O", "bsd", "a.out", "bsd")
    assert call_counts(run("gprof", "-b", "-O", "bsd", "a.out", "gmon.sum").stdout) == before


@pytest.mark.parametrize("seed", range(4))
def test_the_function_order_has_each_function_once(seed: int) -> None:
    program = random_program(150, 100 * (seed + 1), seed)
    program.write()
    order = arcprof("-r").stdout.split()
    called = {symbol.name for symbol in program.symbols
              if any(callee - 4 == symbol.address for _, callee, _ in program.arcs)}
    assert sorted(order[:len(called)]) == sorted(called)
    assert order[len(called):] == [s.name for s in program.symbols if s.name not in called]


def ordered_program() -> None:
    program = Program(tile(["main", "a", "idle", "b", "c", "d"]))
    for caller, callee, count in [("main", "a", 1), ("main", "b", 1), ("a", "d", 1000),
                                  ("d", "b", 500), ("b", "a", 100), ("a", "c", 2)]:
        program.call(caller, callee, count)
    program.write()


def test_functions_joined_by_the_busiest_arcs_are_neighbours() -> None:
    ordered_program()
    assert " ".join(arcprof("-r").stdout.split()) in ("c a d b main idle", "b d a c main idle")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_file_order_follows_the_functions(newline: str) -> None:
    ordered_program()
    lines = ["data.o:00000000 D table", "idle.o:00000000 T idle", "", "lib x.a:hot.o:00000010 T a",
             *(f"lib x.a:hot.o:00000020 t {name}" for name in "bcd"), "main.o:         U a",
             "main.o:00000000 T main"]
    Path("map").write_bytes(newline.join(lines).encode())
    assert arcprof("-R", "map").stdout == "lib x.a:hot.o\nmain.o\nidle.o\ndata.o\n"
    assert "nm -A" in arcprof("-R", "gmon.out", status=1).stderr
