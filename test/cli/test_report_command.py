"""The command line of a report, and what it says when something is wrong."""

import os
import pty
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.commands import ARCHIVE, ARCPROF, CASES, ROOT, arcprof, build_case, run
from support.executables import COUNTED_CALLS, PROGRAMS, append_to_profile, build_counted
from support.report_text import call_counts, flat_profile
from support.synthetic import (I386, X86_64, Program, arc_records, histogram_record, tile,
                               write_executable, write_profile)
from support.synthetic_run import Thread, write_run

COUNTED = [PROGRAMS / "counted.c", PROGRAMS / "counted_main.c"]


def small_program() -> Program:
    program = Program(tile(["main", "f", "g", "spare"]))
    program.sample("f", 100)
    program.call("main", "f", 3)
    program.call("f", "g", 5)
    program.write()
    return program


def has_counted_calls(*arguments: str) -> bool:
    return COUNTED_CALLS.items() <= call_counts(arcprof("-b", *arguments).stdout).items()


@pytest.mark.parametrize("options", [
    "-P", "-Q", "-P -Q", "-Pf", "-Qf", "-B", "-p -P", "-P -p", "-Z", "-J", "-Zf", "-i", "-i -P",
    "-s", "-s -p", "-q -C", "-qmain/f", "-w 1", "-O auto", "-O magic", "-D",
    "--flat-profile=f", "--no-flat --graph=f", "--exec-counts --no-exec-counts=f", "--file-info",
    "--b --li --inline --m=2 --pr", "--traditional --display-unused --width=40",
    "--no-static --static-call-graph --ignore-non-functions --time=f --no-time g",
    "a.out gmon.out gmon.out -p"])
def test_options_choose_the_reports_as_in_gprof(options: str) -> None:
    small_program()
    assert arcprof("-b", *options.split()).stdout == run("gprof", "-b", *options.split()).stdout


def test_debug_tracing_is_accepted_and_ignored() -> None:
    small_program()
    assert arcprof("-d", "-d3", "--debug=1", "--deb").stdout == arcprof().stdout


def test_the_default_reports_follow_the_data() -> None:
    program = small_program()
    write_profile("gmon.out", program.histogram())
    assert arcprof("-b").stdout == run("gprof", "-b").stdout
    assert "missing call-graph data" in arcprof("-q", status=1).stderr
    write_profile("gmon.out", arc_records(program.arcs))
    assert arcprof("-b").stdout.startswith("\t\t\tCall graph")
    assert "missing histogram" in arcprof("-p", status=1).stderr


def test_arguments_come_from_a_file_and_a_profile_from_a_pipe() -> None:
    small_program()
    expected = arcprof("-b", "-pf").stdout
    os.rename("a.out", "my prög")
    Path("arguments").write_text('-b\r\n-pf\r\n"my prög"\r\n', encoding="utf-8")
    assert arcprof("report", "@arguments").stdout == expected
    assert run("sh", "-c", f'cat gmon.out | "{ARCPROF}" @arguments -').stdout == expected


def test_a_link_named_gprof_has_no_subcommands() -> None:
    small_program()
    expected = arcprof("-b").stdout
    os.rename("a.out", "diff")
    os.symlink(ARCPROF, "arm-none-eabi-gprof")
    assert run("./arm-none-eabi-gprof", "diff", "-b").stdout == expected


@pytest.mark.parametrize("options, message", [
    ("--nonsense", "unrecognized"), ("-w", "requires an argument"), ("-m x", "whole number"),
    ("-r -R map", "not both"), ("--format=pdf", "use text, "), ("--by=colour", "thread, process"),
    ("--demangle=cobol", "style"), ("-O xml", "file format"), ("--sysroot=none", "no such"),
    ("-o gmon.out", "one of the inputs"), ("-o a.out", "one of the inputs"),
    ("-i --format=json", "-i prints text"),
    ("-o graph.svg", "no svg format"), ("-o Table.CSV", "no csv format")])
def test_bad_usage(options: str, message: str) -> None:
    small_program()
    result = arcprof(*options.split(), status=2)
    assert message in result.stderr and result.stdout == ""
    arcprof()


def test_help_is_short_and_version_has_a_number() -> None:
    lines = arcprof("report", "--help").stdout.splitlines()
    assert len(lines) < 75 and max(map(len, lines)) <= 100 and "Examples:" in lines
    assert re.fullmatch(r"arcprof \d+\.\d+.*\n", arcprof("-v").stdout)


def test_every_long_option_of_gprof_is_listed_and_documented() -> None:
    ours = set(re.findall(r"--[a-z-]+", arcprof("--help=options").stdout))
    assert set(re.findall(r"--[a-z-]+", run("gprof", "--help").stdout)) <= ours
    page = (ROOT / "docs" / "options.md").read_text(encoding="utf-8")
    assert ours <= set(re.findall(r"--[a-z-]+", page))


def test_output_goes_to_a_file_and_a_failed_write_is_an_error() -> None:
    small_program()
    assert arcprof("-o", "report.txt").stdout == ""
    assert Path("report.txt").read_text(encoding="ascii") == arcprof().stdout
    full = run("sh", "-c", f'"{ARCPROF}" > /dev/full', status=1)
    assert "No space left" in full.stderr


def test_output_replaces_no_executable_and_may_have_any_name_under_format() -> None:
    small_program().write("app")
    before = Path("app").read_bytes()
    assert "app: is an executable" in arcprof("-o", "app", status=2).stderr
    assert Path("app").read_bytes() == before
    arcprof("--format=TEXT", "-o", "report.csv")
    assert Path("report.csv").read_text(encoding="ascii") == arcprof().stdout


def test_binary_output_never_goes_to_a_terminal() -> None:
    small_program()
    main_side, terminal = pty.openpty()
    result = subprocess.run([ARCPROF, "--format=pprof"], stdout=terminal, stderr=subprocess.PIPE,
                            check=False)
    os.close(terminal)
    os.close(main_side)
    assert result.returncode == 2 and b"not for a terminal" in result.stderr


def test_misplaced_arguments_are_explained() -> None:
    run("gcc", "-pg", *COUNTED, *ARCHIVE, "-o", "prog")
    run("./prog")
    assert "arguments are swapped" in arcprof("gmon.out", "prog", status=1).stderr
    assert f"written by {Path.cwd()}/prog" in arcprof("other", status=1).stderr
    assert "as in -pmain" in arcprof("-p", "main", "prog", status=1).stderr
    assert "arcprof --help" in arcprof("absent", "/dev/null", status=1).stderr
    run("gzip", "-k", "gmon.out")
    assert "compressed" in arcprof("prog", "gmon.out.gz", status=1).stderr
    assert "compressed" in arcprof("gmon.out.gz", status=1).stderr
    Path("gmon.out").rename("mon.out")
    assert "try 'arcprof prog mon.out'" in arcprof("prog", status=1).stderr
    assert "not an executable" in arcprof(COUNTED[0], status=1).stderr
    Path("cut").write_bytes(Path("prog").read_bytes()[:5000])
    assert "cut: byte 5000: the executable is cut short" in arcprof("cut", status=1).stderr


@pytest.mark.parametrize("compiling, linking, message", [
    ([], [], "built without -pg"), (["-pg"], [], "linked without it"),
    ([], ["-pg"], "use -pg when compiling")])
def test_a_missing_flag_is_named(compiling: list[str], linking: list[str], message: str) -> None:
    run("gcc", "-c", *compiling, *COUNTED)
    run("gcc", *linking, "counted.o", "counted_main.o")
    run("./a.out")
    assert message in arcprof(status=0 if linking else 1).stderr


def test_a_run_that_is_missing_or_too_short_is_explained() -> None:
    run("gcc", "-pg", *COUNTED)
    assert "run the program first" in arcprof(status=1).stderr
    Program(tile(["f"])).write()
    assert "too short" in arcprof().stderr


@pytest.mark.parametrize("runtime", [[], ARCHIVE])
@pytest.mark.parametrize("link", ["--build-id", "--build-id=none"])
def test_a_rebuilt_or_unrelated_executable_is_refused(runtime: list[str], link: str) -> None:
    run("gcc", "-pg", f"-Wl,{link}", *COUNTED, *runtime)
    run("./a.out")
    assert has_counted_calls()
    for flags, sources in [("-pg", COUNTED[::-1]), ("-pg -O2", COUNTED), ("", COUNTED),
                           ("-pg", [CASES / "control.c"])]:
        run("gcc", f"-Wl,{link}", *flags.split(), *sources, *runtime)
        result = arcprof(status=1)
        assert "gmon.out does not match a.out" in result.stderr and result.stdout == ""


@pytest.mark.parametrize("runtime, status, message", [(ARCHIVE, 1, "with build id"),
                                                      ([], 0, "newer than the profile")])
def test_two_functions_that_changed_places_are_noticed(runtime: list[str], status: int,
                                                       message: str) -> None:
    build_case("rebuilt.c", runtime=runtime)
    run("./prog")
    assert message not in arcprof("prog").stderr
    time.sleep(0.05)
    build_case("rebuilt.c", "-DEDITED", runtime=runtime)
    assert message in arcprof("prog", status=status).stderr


@pytest.mark.parametrize("flags", [
    "gcc -static", "gcc -no-pie -Os -mfentry", "gcc -no-pie -mcmodel=large", "gcc -fno-plt",
    "gcc -rdynamic -Wl,-z,noseparate-code", "gcc -fuse-ld=gold", "clang"])
def test_a_true_pair_is_never_refused(flags: str) -> None:
    run(*flags.split(), "-pg", "-fno-inline", *COUNTED)
    run("./a.out")
    result = arcprof("-b")
    assert call_counts(result.stdout)["twice"] == 12 and "rebuilt" not in result.stderr
    run("gprof", "-s")
    assert call_counts(arcprof("-b", "a.out", "gmon.sum").stdout)["twice"] == 12
    assert "rebuilt" not in arcprof("-a", "a.out", "gmon.sum").stderr
    run("strip", "-p", "-x", "a.out")
    assert "not match" not in arcprof("a.out", "gmon.sum").stderr


def test_a_profile_at_other_addresses_is_refused() -> None:
    small_program()
    write_executable("a.out", tile(["f", "g"], start=0x900000))
    assert "no code at the profiled addresses" in arcprof(status=1).stderr


def test_run_time_addresses_of_an_old_c_library_are_moved_back() -> None:
    build_counted("-pie")
    expected, whole, slide = arcprof("-b").stdout, Path("gmon.out").read_bytes(), 0x55b6c3a41000
    low, high, bins = X86_64.layout("QQI").unpack_from(whole, 21)
    arcs = X86_64.layout("xQQI").iter_unpack(whole[61 + 2 * bins:])
    Path("gmon.out").write_bytes(
        whole[:21] + X86_64.pack("QQ", low + slide, high + slide) + whole[37:61 + 2 * bins] +
        arc_records([(caller + slide, callee + slide, count) for caller, callee, count in arcs]))
    assert arcprof("-b").stdout == expected


def test_addresses_counted_from_the_start_of_the_text_are_moved_there() -> None:
    write_executable("a.out", tile(["main", "f"], start=0x8804000), I386)
    bins = [0] * 32
    bins[20] = 2000
    Path("gmon.out").write_bytes(I386.pack("5I12x32I3I", 0, 128, 32 + 128, 0x51879, 1000, *bins,
                                           8, 68, 7))
    row = flat_profile(arcprof("-b").stdout)["f"]
    assert (row.seconds, row.calls) == (2, 7)


def test_bins_that_span_functions_get_a_notice() -> None:
    program = small_program()
    assert arcprof().stderr == ""
    start = program.address("main")
    write_profile("gmon.out", histogram_record(start, start + 256, [9, 1]))
    assert "bins of 128 bytes are too wide" in arcprof().stderr


@pytest.mark.parametrize("padding", [b"\0" * 50, b"\xff" * 50])
def test_trailing_padding_is_fine(padding: bytes) -> None:
    small_program()
    expected = arcprof().stdout
    append_to_profile(padding)
    assert arcprof().stdout == expected


@pytest.mark.parametrize("tail", [b"\1\x10\x20", b"\x09unknown record"])
def test_a_damaged_end_gives_a_partial_report_and_status_1(tail: bytes) -> None:
    small_program()
    expected, size = arcprof().stdout, Path("gmon.out").stat().st_size
    append_to_profile(tail)
    result = arcprof(status=1)
    assert result.stdout == expected
    assert re.search(rf"gmon.out: byte ({size}|{size + 1}): .*partial", result.stderr)
    arcprof("-s", status=1)
    assert not Path("gmon.sum").exists()


def test_the_latest_run_is_read_even_if_it_was_killed() -> None:
    build_case("sudden_end.c")
    run("gcc", "-pg", *COUNTED, *ARCHIVE)
    run("./prog", "kill", status=-signal.SIGKILL)
    run("./a.out")
    killed = arcprof("-b", "prog")
    assert call_counts(killed.stdout)["serve"] == 5
    assert re.search(r"reading the live file gmon\.out\.\d+\.live", killed.stderr)
    assert "the profile is live" in killed.stderr
    assert has_counted_calls() and "live" not in arcprof().stderr


def test_any_program_of_a_recorded_pipeline_or_its_script_may_be_named() -> None:
    run("gcc", "-pg", *COUNTED)
    run("gcc", "-pg", PROGRAMS / "jumps.c", "-o", "jumps")
    Path("script").write_text("#!/bin/sh\n./a.out | ./jumps\n", encoding="ascii")
    os.chmod("script", 0o755)
    arcprof("record", "--", "./script")
    for named in ("a.out", "jumps", "script"):
        calls = call_counts(arcprof("-b", named).stdout)
        assert (calls["twice"], calls["joined"]) == (12, 7)
    assert "does not match" in arcprof(ARCPROF, status=1).stderr


def test_the_summary_gives_the_samples_their_error_and_the_losses() -> None:
    write_run({"a.out": ["main", "worker"]},
              Thread({"main": 200, "<profiler>": 40, "<unsampled>": 100}, {"main main": 1}),
              Thread({"<cut> worker": 60}, start="worker"))
    assert arcprof().stderr == (
        "arcprof: 4.00 s of CPU in 2 threads; the profiler's share is 10.0%\n"
        "arcprof: 260 samples, so shares are within 6.1 points (95% confidence)\n"
        "arcprof: 25.0% of the CPU time was not sampled\n"
        "arcprof: 15.0% of the time has stacks that were cut short\n")


def test_the_summary_tells_of_even_one_cut_stack() -> None:
    write_run({"a.out": ["main"]}, Thread({"main": 9999, "<cut> main": 1}))
    assert "under 0.1% of the time has stacks that were cut short" in arcprof("-bp").stderr


def test_the_small_shortfalls_of_many_short_runs_add_up() -> None:
    write_run({"a.out": ["main"]}, Thread({"main": 1}, missed_samples=1))
    assert "not sampled" not in arcprof("-bp").stderr
    assert "50.0% of the CPU time was not" in arcprof("-bp", "a.out", *["gmon.out"] * 100).stderr


def set_run_facts(flags: int, lost_calls: int = 0, lost_samples: int = 0,
                  bin_variance: int = 0) -> None:
    """Fills in the first block of what write_run() wrote."""
    whole = Path("gmon.out").read_bytes()
    facts = X86_64.pack("HQIIQ", flags, lost_calls, lost_samples, 0, bin_variance)
    Path("gmon.out").write_bytes(whole[:22] + facts + whole[22 + len(facts):])


def test_the_summary_tells_of_each_kind_of_loss() -> None:
    write_run({"a.out": ["main"]}, Thread({"main": 400}, {"main main": 1}))
    set_run_facts(0, lost_calls=7, lost_samples=1, bin_variance=1200)
    assert arcprof().stderr.splitlines()[1:] == [
        "arcprof: 400 samples, so shares are within 9.8 points (95% confidence)",
        "arcprof: 7 calls lost for lack of memory, so some counts are too low",
        "arcprof: 1 sample lost"]
    for flag, words in [(2, "is live"), (4, "perf events were refused"),
                        (8, "sent to the transport"), (32, "could not grow")]:
        set_run_facts(flag)
        (line,) = arcprof().stderr.splitlines()[2:]
        assert words in line


def test_scaling_a_profile_makes_its_bins_no_more_doubtful() -> None:
    write_run({"a.out": ["main"]}, Thread({"main": 400}, {"main main": 100}))
    set_run_facts(0, bin_variance=1200)
    arcprof("rewrite", "-s", "1/100", "-o", "small", "gmon.out")
    assert " bin_variance=12\n" in arcprof("dump", "small").stdout
    assert "too small" not in arcprof("a.out", "small").stderr
    set_run_facts(0, bin_variance=4000)
    assert "too small" in arcprof().stderr
