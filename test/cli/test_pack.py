"""A profile with stored names gives the same reports with no executable and no library."""

import json
import re
import shutil
from pathlib import Path
from typing import Sequence

import pytest

from support.commands import ARCHIVE, ARCPROF, CASES, Word, arcprof, build_case, run
from support.export_inputs import PIPELINE, made_up
from support.legacy import coherent_mon, lout
from support.report_text import call_counts, call_graph, flat_profile
from support.synthetic import LOCAL, Program, Symbol, tile
from support.synthetic_run import Thread, write_run

DETAILS: list[list[str]] = [[], ["-l"], ["--inlines"], ["--clones"]]
FORMATS = ["html", "json", "pprof", "callgrind", "speedscope", "folded", "dot"]
TEXT_OPTIONS = DETAILS + [["-T"], ["-C"], ["--line-times"], ["--inline-file-names", "-L"],
                          ["--no-demangle"], ["--by=module"], ["-Fmain"]]
IDLE_OPTIONS = [["-z"], ["-A"], ["-r"]]


def output(*arguments: Word) -> bytes:
    arcprof(*arguments, "-o", "output")
    content = Path("output").read_bytes()
    Path("output").unlink()
    return content


def without_disassembly(report: bytes) -> bytes:
    """A sample in code with no source, such as a PLT stub, is also listed by instruction. That
    takes the machine code, which a profile does not store."""
    return re.sub(rb"\n\*\*\* \(the same, by instruction\)\n(.+\n)+", b"", report)


def text_reports(options: Sequence[Sequence[str]], *operands: Word) -> dict[str, bytes]:
    reports = {" ".join(words): output(*words, *operands) for words in options}
    reports["--line-times"] = without_disassembly(reports["--line-times"])
    for words in (["prof"], ["prof", "-bc"]):
        reports[" ".join(words)] = arcprof(*words, *operands).stdout.encode()
    return reports


def exports(*operands: Word) -> dict[str, bytes]:
    return {f"{kind} {detail}": output(f"--format={kind}", *detail, *operands)
            for kind in FORMATS for detail in (DETAILS if kind in ("json", "pprof") else [[]])}


@pytest.mark.parametrize("runtime", [tuple(ARCHIVE), ()], ids=["arcprof", "glibc"])
@pytest.mark.parametrize("source", [PIPELINE, CASES / "clones.c", CASES / "tail_call.c",
                                    CASES / "inlined.c", CASES / "exceptions.cpp"],
                         ids=lambda source: str(source.name))
def test_every_report_is_the_same_without_the_executable(source: Path,
                                                         runtime: Sequence[str]) -> None:
    compiler = "g++" if source.suffix == ".cpp" else "gcc"
    run(build_case(source, "-pthread", compiler=compiler, runtime=runtime))
    options = TEXT_OPTIONS + IDLE_OPTIONS
    unpacked = text_reports(options, "prog", "gmon.out")
    assert arcprof("pack", "-o", "packed", "prog", "gmon.out").stdout == ""
    assert run("gprof", "-b", "prog", "packed").stdout == run("gprof", "-b", "prog").stdout
    with_binaries = exports("packed")

    Path("prog").unlink()
    assert text_reports(options, "packed") == unpacked
    assert exports("packed") == with_binaries


def test_a_recording_opens_elsewhere_after_its_binaries_are_deleted() -> None:
    Path("here").mkdir()
    Path("there").mkdir()
    build_case("shared_lib.c", "-fPIC", "-shared", output="here/libwork.so", runtime=())
    build_case("shared_main.c", "-Lhere", "-lwork", "-Wl,-rpath,$ORIGIN", output="here/host",
               runtime=())
    run("gcc", "-O2", "-g", f"-I{CASES}", CASES / "inlined.c", "-o", "here/other")
    run(ARCPROF, "record", "sh", "-c", "./host; ./other", cwd=Path("here"))
    options = TEXT_OPTIONS + [["--by=process"], ["--module=libwork"]]
    before = text_reports(options, "here/gmon.out"), exports("here/gmon.out")
    notices = arcprof("here/gmon.out").stderr

    Path("here/gmon.out").rename("there/sent.out")
    shutil.rmtree("here")
    assert (text_reports(options, "there/sent.out"), exports("there/sent.out")) == before
    report = run(ARCPROF, "-b", "sent.out", cwd=Path("there"))
    assert report.stderr == notices and "<unknown" not in flat_profile(report.stdout)
    assert "(libwork.so)" in report.stdout


def stored(profile: Word, kind: str) -> list[str]:
    return [line for line in arcprof("dump", profile).stdout.splitlines()
            if line.startswith(kind + " ")]


def test_a_recording_stores_no_lines_of_system_libraries_and_no_source() -> None:
    run("gcc", "-O2", "-g", f"-I{CASES}", CASES / "libc_time.c", "-o", "prog")
    arcprof("record", "./prog")
    libc = next(line.split()[1].removeprefix("id=") for line in stored("gmon.out", "module")
                if "libc.so" in line)
    assert any(f"module={libc} " in line for line in stored("gmon.out", "function"))
    assert {line.split()[1] for line in stored("gmon.out", "line")} == {"module=0"}
    assert b"int main" not in Path("gmon.out").read_bytes()


def test_another_executable_is_refused_and_a_rebuilt_one_is_not_used() -> None:
    run(build_case("cycle.c", runtime=()))
    expected = arcprof("prog").stdout
    arcprof("pack", "-o", "gmon.out", "prog", "gmon.out")
    build_case("cycle.c", "-O0", runtime=())
    assert "does not match prog" in arcprof("prog", "gmon.out", status=1).stderr
    assert "does not match prog" in arcprof("pack", "-o", "again", "prog", status=1).stderr
    assert arcprof("gmon.out").stdout == expected


def test_names_survive_stripping_and_packing_again() -> None:
    run(build_case("cycle.c"))
    expected = arcprof("prog").stdout
    arcprof("pack", "-o", "packed", "gmon.out")
    run("strip", "prog")
    assert arcprof("packed").stdout == arcprof("prog", "packed").stdout == expected
    Path("prog").unlink()
    arcprof("pack", "-o", "again", "packed")
    assert Path("again").read_bytes() == Path("packed").read_bytes()


def test_without_stored_names_the_recorded_path_finds_the_executable() -> None:
    run(build_case("cycle.c"))
    assert arcprof("gmon.out").stdout == arcprof("prog", "gmon.out").stdout


def test_diff_and_merge_need_no_binary() -> None:
    for stem, samples in (("old", 100), ("new", 300)):
        inputs = made_up(stem, {"work": samples, "main": 0}, [("main", "work", samples)])
        arcprof("pack", "-o", f"{stem}.packed", *inputs)
    expected = arcprof("diff", "old", "old.out", "new", "new.out").stdout
    Path("old").unlink()
    Path("new").unlink()
    assert arcprof("diff", "old.packed", "new.packed").stdout == expected
    arcprof("merge", "-o", "sum", "old.packed", "old.packed")
    assert call_counts(arcprof("sum").stdout) == {"work": 200}
    assert call_counts(arcprof("old.packed", "sum").stdout) == {"work": 300}


def write_large_run(*stacks: str) -> None:
    """The executable is too large for its idle functions to be stored."""
    symbols = tile(["main", "first", "second", "idle"], size=1 << 19)
    write_run({"a.out": symbols}, Thread({stack: 10 for stack in stacks}))


def test_a_large_executable_stores_only_what_ran_and_says_so() -> None:
    write_large_run("main first")
    arcprof("pack", "-o", "packed", "a.out", "gmon.out")
    assert len(stored("packed", "function")) == 3  # prof needs the longest name too
    assert "idle" in arcprof("-bz", "a.out", "packed").stdout
    Path("a.out").unlink()
    assert "never ran" not in arcprof("packed").stderr
    assert "never ran" in arcprof("-z", "packed").stderr
    assert "needs the executable" in arcprof("-c", "packed").stderr
    assert "matches no function that ran" in arcprof("-fidle", "packed", status=1).stderr


def test_a_sum_has_the_names_of_all_its_parts() -> None:
    for name in ("first", "second"):
        write_large_run(f"main {name}")
        arcprof("pack", "-o", name, "a.out", "gmon.out")
    Path("a.out").unlink()
    assert set(call_graph(arcprof("first", "second").stdout)) == {"main", "first", "second"}
    assert "only some of the profiles" in arcprof("first", "gmon.out").stderr


def test_bins_are_shared_out_as_with_the_executable() -> None:
    """Wide bins cover padding, unnamed code and several functions."""
    symbols = [Symbol("a", 0x10000, 10), Symbol("b", 0x10010, 7, LOCAL), Symbol("c", 0x10050, 48)]
    program = Program(symbols, bin_bytes=32, samples={0x10000: 100, 0x10020: 50, 0x10040: 70})
    program.write()
    expected = arcprof()
    assert set(flat_profile(expected.stdout)) == {"a", "b", "c", "<unknown>"}
    arcprof("pack", "-o", "packed")
    Path("a.out").unlink()
    packed = arcprof("packed")
    assert (packed.stdout, packed.stderr) == (expected.stdout, expected.stderr)


def test_a_coherent_program_keeps_profs_rules() -> None:
    symbols = tile(["main_", "local_"], size=16, start=0x100)
    symbols[1].binding = LOCAL
    Path("l.out").write_bytes(lout(symbols))
    Path("mon.out").write_bytes(coherent_mon(2, 0x100, 0x4000, [(0x104, 2)], [1, 2, 3, 4]))
    choices: list[list[str]] = [[], ["-a"]]
    expected = [arcprof("prof", *flags, "l.out", "mon.out").stdout for flags in choices]
    arcprof("pack", "-o", "packed", "l.out", "mon.out")
    Path("l.out").unlink()
    assert [arcprof("prof", *flags, "packed").stdout for flags in choices] == expected


def test_lines_and_inlined_calls_are_stored() -> None:
    run(build_case("inlined.c"))
    arcprof("pack", "-o", "packed", "prog")
    Path("prog").unlink()
    document = json.loads(output("--format=json", "--inlines", "packed"))
    inlined = [function for function in document["functions"] if function["kind"] == "inlined"]
    assert str(CASES / "inlined.c") in {document["files"][function["file"]] for function in inlined}


def test_bad_usage_writes_nothing() -> None:
    made_up("app", {"main": 1})
    program = Path("app").read_bytes()
    assert "-o FILE" in arcprof("pack", "app", "app.out", status=2).stderr
    arcprof("pack", "-o", "app", "app", "app.out", status=2)
    assert Path("app").read_bytes() == program
    Path("cut").write_bytes(Path("app.out").read_bytes()[:-3])
    arcprof("pack", "-o", "packed", "app", "cut", status=1)
    assert not Path("packed").exists()
