"""What a report says of its own reliability, of threads, and of filters that match nothing."""

import json
import os
import re
from pathlib import Path

import pytest

from support.commands import ARCPROF, CASES, arcprof, build_case, run
from support.export_inputs import export, made_up
from support.export_readers import READERS
from support.report_text import call_graph, flat_profile, flat_rows
from support.synthetic_run import Thread, write_run

MODULES = {"a.out": ["main", "parse_line", "parse_file", "worker", "_ZN5lexer4scanEPKc"],
           "libx.so": ["sort"]}


def summary(*options: str) -> str:
    return arcprof("-b", *options).stderr


def seconds(*options: str) -> dict[str, float]:
    return {row.name: row.seconds for row in flat_rows(arcprof("-b", *options).stdout)}


def test_shares_are_of_the_programs_own_time() -> None:
    write_run(MODULES, Thread({"main worker": 62, "<profiler>": 38}))
    report = arcprof("-b")
    assert call_graph(report.stdout)["main"].percent == 100
    assert "<profiler>" not in report.stdout and "the profiler's share is 38.0%" in report.stderr
    assert "62 samples" in report.stderr
    assert flat_profile(arcprof("-bz").stdout)["<profiler>"].percent == 38
    assert seconds("--by=thread") == {"thread 1: main": 0.62}
    assert arcprof("prof").stdout.split() == ["worker", "100.00%"]
    assert "<profiler>" not in arcprof("diff", "a.out", "gmon.out", "a.out", "gmon.out",
                                       "--format=json").stdout


@pytest.mark.parametrize("kind", READERS)
def test_no_export_has_the_profiler_unless_asked(kind: str) -> None:
    write_run(MODULES, Thread({"main worker": 62, "<profiler>": 38}))
    assert sum(READERS[kind](export(kind)).own.values()) == pytest.approx(0.62)
    assert READERS[kind](export(kind, "-z")).own["<profiler>"] == pytest.approx(0.38)


@pytest.mark.parametrize("option, samples, points", [
    ("-b", 267, 6.0), ("--thread=worker", 7, 37.0), ("--module=libx", 16, 24.5),
    ("-nparse_line", 100, 9.8), ("-pparse_line", 100, 9.8)])
def test_the_stated_error_is_that_of_what_is_shown(option: str, samples: int,
                                                   points: float) -> None:
    write_run(MODULES, Thread({"main": 144, "main parse_line": 100, "main sort": 16}),
              Thread({"worker": 7}, start="worker"))
    assert f"{samples} samples, so shares are within {points} points" in summary(option)


def test_the_times_of_the_summary_are_those_of_the_selected_threads() -> None:
    write_run(MODULES, Thread({"main": 100, "<unsampled>": 100}),
              Thread({"worker": 30, "<profiler>": 10}, start="worker"))
    assert summary("--thread=worker").split("\n")[1:-2] == [
        "arcprof: 0.40 s of CPU in 1 thread; the profiler's share is 25.0%"]


def test_a_thread_in_step_with_the_tick_gets_no_precision() -> None:
    write_run(MODULES, Thread({"main": 10000}),
              Thread({"worker": 200}, start="worker", in_step_samples=200))
    for option in ("-p", "--thread=worker"):
        assert re.search(r"thread 2 \(worker\) may be far off: .* in step with the kernel's tick.*"
                         r"kernel\.perf_event_paranoid", summary(option))
    assert "no precision" in summary("--thread=worker")
    assert "within" not in summary("--thread=worker")
    assert "within 2.9 points" in summary()  # 1.0 by chance, and 2.0 that the thread may be off
    assert "tick" not in summary("--thread=main")


def test_a_short_run_on_a_busy_machine_gets_no_precision() -> None:
    write_run(MODULES, Thread({"main": 20}, busy_start_samples=10))
    assert "20 samples, of which 10 may be biased" in summary() and "within" not in summary()
    assert "use a longer run or an idle machine" in summary()
    write_run(MODULES, Thread({"main": 2000}, busy_start_samples=10))
    assert "busy" not in summary() and "within 2.7 points" in summary()


def test_unsampled_time_is_told_by_program_and_cause() -> None:
    write_run(MODULES, Thread({"main": 60, "<sandboxed>": 30}), Thread({"<static>": 10}, process=1))
    text = summary()
    assert "40.0% of the CPU time was not sampled\n" in text
    assert re.search(r"30.0% of the CPU time was not sampled in a.out: .*seccomp filter", text)
    assert re.search(r"10.0% of the CPU time was not sampled in a.out: .*statically linked", text)
    assert "a.out entered a sandbox" in text and "sandbox" not in summary("--process=2")
    assert seconds()["<unsampled>"] == 0.4


def test_every_thread_has_its_own_row_and_name() -> None:
    modules = {"worker_pool": ["main", "run"]}
    write_run(modules, Thread({"main": 60}, name="worker_pool", number=1),
              Thread({"run": 50}, start="run", name="worker", number=2),
              Thread({"run": 40}, start="run", name="worker_pool", number=3),
              Thread({"run": 30}, start="run", name="worker_pool", number=4),
              Thread({"run": 20}, start="run", name="worker_pool", count=500))
    assert list(seconds("--by=thread", "worker_pool")) == [
        "thread 1: main", 'thread 2: run "worker"', "thread 3: run", "thread 4: run",
        "thread 5: run (500 threads)"]
    threads = json.loads(export("json", "worker_pool").read_text())["threads"]
    assert [thread["name"] for thread in threads[2:4]] == ["run #3", "run #4"]


def test_mpi_ranks_are_shown_and_can_be_chosen() -> None:
    for rank in range(2):
        write_run(MODULES, Thread({"main": 10 + rank}, rank=rank), profile=f"rank{rank}")
    files = ["a.out", "rank1", "rank0"]
    assert seconds("--by=process", *files) == {"process 1: a.out (rank 1, pid 5000)": 0.11,
                                               "process 2: a.out (rank 0, pid 5000)": 0.1}
    assert seconds("--by=thread", "--process=rank0", *files) == {"thread 2: main in rank 0": 0.1}


def write_two_processes() -> None:
    write_run(MODULES, Thread({"main parse_file parse_line": 30, "main": 5}),
              Thread({"main parse_file": 10, "main sort": 40}, process=1))


@pytest.mark.parametrize("option, first, second", [
    ("-nparse_file", 0.3, 0.1), ("-Fparse_file", 0.3, 0.1), ("-Nparse_file", 0.05, 0.4),
    ("-pmain", 0.05, None), ("-Psort", 0.35, 0.1)])
def test_a_function_filter_applies_before_grouping(option: str, first: float,
                                                   second: float) -> None:
    write_two_processes()
    assert "matches" not in summary("--by=process", "-p", option)
    rows = seconds("--by=process", *(["-p"] if option[1] != "p" else []), option)
    assert (rows["process 1: a.out (pid 5000)"], rows.get("process 2: a.out (pid 5001)")) == (
        first, second)


def test_a_filter_may_name_a_group() -> None:
    write_two_processes()
    assert seconds("--by=module", "-plibx.so") == {"libx.so": 0.4}


@pytest.mark.parametrize("option, advice", [
    ("-pparse_lien", "did you mean 'parse_line' or 'parse_file'?"),
    ("-qWorker", "did you mean 'worker'?"), ("-fparse", "did you mean 'parse_"),
    ("-nscam", "did you mean 'lexer::scan'?"), ("-Fzzz", "'arcprof -p -z' lists the functions"),
    ("-pz", "if you meant the option -z"),
    ("-qmain/wroker", "did you mean 'worker'?"), ("-Cmian", "did you mean 'main'?")])
def test_an_including_filter_that_matches_nothing_is_an_error(option: str, advice: str) -> None:
    write_two_processes()
    for grouping in ("-b", "--by=process"):
        result = arcprof(option, grouping, status=1)
        assert result.stdout == "" and "matches no function" in result.stderr
        assert advice in result.stderr


def test_a_misspelled_file_gets_a_suggestion() -> None:
    run(build_case("cycle.c"))
    assert "did you mean 'cycle.c'" in arcprof("-pcylce.c", "prog", status=1).stderr


def test_gprofs_link_and_excluding_filters_only_warn() -> None:
    write_two_processes()
    Path("gprof").symlink_to(ARCPROF)
    whole = arcprof("-bp").stdout
    for result in (run("./gprof", "-b", "-pnosuch"), arcprof("-bp", "-Nnosuch")):
        assert result.stdout == whole and "'nosuch' matches no function, so it is" in result.stderr


def test_diff_takes_a_function_that_only_one_build_has() -> None:
    sides = [*made_up("old", {"main": 100}), *made_up("new", {"main": 100, "added": 50})]
    document = json.loads(arcprof("diff", "--format=json", "-Fadded", *sides).stdout)
    assert (document["old"]["total"], document["new"]["total"]) == (0, 0.5)
    assert "did you mean 'added'?" in arcprof("diff", "-Fadedd", *sides, status=1).stderr


def test_the_page_tells_of_edited_source() -> None:
    source = Path("edited.c").resolve()
    source.write_text((CASES / "inlined.c").read_text())
    run(build_case(source))
    assert "been edited" not in summary("--format=html", "prog")
    os.utime(source, (2**32, 2**32))
    assert "been edited" in summary("--format=html", "prog")


def test_folded_twins_and_edited_source_get_notices_without_the_binary_too() -> None:
    source = Path("twins.c").resolve()
    source.write_text((CASES / "folded_twins.c").read_text())
    run(build_case(source, f"-I{CASES}"))
    arcprof("pack", "-o", "packed", "prog")
    for operand in ("prog", "packed"):
        os.utime(source, (0, 0))
        assert "been edited" not in summary("-A", operand)
        assert re.search(r"parse_\w+ also stands for parse_\w+,", summary(operand))
        os.utime(source, (2**32, 2**32))
        for options in (["-A"], ["--line-times"]):
            assert "been edited" in summary(*options, operand)
        Path("prog").unlink(missing_ok=True)
