"""--time=cpu|wall|wait, on made-up profiles whose every figure is known."""

import json
from pathlib import Path

import pytest

from support.commands import ROOT, arcprof, run
from support.report_text import call_graph, flat_profile
from support.synthetic import I386, tile, write_executable
from support.synthetic_run import Thread, write_run

MODULES = {"prog": ["main", "parse", "lookup", "worker", "wait"], "libc.so.6": ["lock", "epoll"]}
POOL = [Thread({"worker epoll <poll>": 200}, start="worker", name=f"pool-{i}", number=2 + i)
        for i in range(20)]


def write_request(*others: Thread, lock: int = 150, profile: str = "gmon.out") -> None:
    main = Thread({"main parse": 40, "main lookup lock <lock>": lock, "<ready>": 10},
                  {"main lookup": 10, "main parse": 10}, number=1)
    write_run(MODULES, main, *others, profile=profile, elapsed=2, watched=True)


def seconds(*arguments: str) -> dict[str, float]:
    rows = flat_profile(arcprof("-bp", *arguments).stdout)
    return {name: row.seconds for name, row in rows.items() if row.seconds}


def test_each_kind_of_time_has_its_rows() -> None:
    write_request()
    assert seconds("gmon.out") == seconds("--time=cpu", "gmon.out") == {"parse": 0.4}
    assert seconds("--time=wait", "gmon.out") == {"<lock wait>": 1.5, "<CPU wait>": 0.1}
    assert seconds("--time=wall", "gmon.out") == {"parse": 0.4, "<lock wait>": 1.5,
                                                  "<CPU wait>": 0.1}


def test_callers_are_charged_for_waits_and_have_wall_time_for_each_call() -> None:
    write_request()
    report = arcprof("-b", "--time=wall", "gmon.out").stdout
    graph = call_graph(report)
    assert (graph["lookup"].percent, graph["parse"].percent) == (75, 20)
    assert "ms/call" in report and "10     0.00   150.00  lookup\n" in report


def test_any_other_word_is_a_function_as_in_gprof() -> None:
    write_run(MODULES, Thread({"main parse": 40, "main wait": 10}))
    assert call_graph(arcprof("-b", "--time=parse", "gmon.out").stdout)["parse"].percent == 100
    assert call_graph(arcprof("-b", "--time=:wait", "gmon.out").stdout)["wait"].percent == 100


@pytest.mark.parametrize("kind", ["wall", "wait"])
def test_a_profile_without_waits_says_how_to_get_them(kind: str) -> None:
    write_run(MODULES, Thread({"main parse": 40}))
    assert "'arcprof record'" in arcprof(f"--time={kind}", "gmon.out", status=1).stderr


@pytest.mark.parametrize("arguments, advice", [
    (["--time=wall"], "firmware does not measure waiting"), (["--thread=1"], "STACKS"),
    (["top", "--by=thread"], "STACKS")])
def test_firmware_is_not_told_to_use_record(arguments: list[str], advice: str) -> None:
    write_executable("firmware", tile(["main"], size=0x1000, start=0x1000), I386)
    Path("listing").write_text("1000 T main\n", encoding="ascii")
    profile = ROOT / "test" / "samples" / "v2-firmware.out"
    arcprof("pack", "-Slisting", "-o", "packed", "firmware", profile)
    message = arcprof(*arguments, "packed", status=1).stderr
    assert advice in message and "arcprof record" not in message


@pytest.mark.parametrize("form", ["json", "html", "callgrind", "speedscope", "folded", "dot"])
def test_exports_have_waits_only_when_asked(form: str) -> None:
    write_request()
    assert "lock wait" in arcprof(f"--format={form}", "--time=wall", "gmon.out").stdout
    assert form == "html" or "lock wait" not in arcprof(f"--format={form}", "gmon.out").stdout


def test_exports_name_their_metric_and_keep_the_stack() -> None:
    write_request()
    document = json.loads(arcprof("--format=json", "--time=wait", "gmon.out").stdout)
    assert (document["metric"], document["total"]) == ("wait", 1.6)
    assert "main;lookup;lock;<lock wait> 1500000\n" in arcprof(
        "--format=folded", "--time=wall", "gmon.out").stdout
    arcprof("--format=pprof", "--time=wall", "-o", "out.pb.gz", "gmon.out")
    unpacked = run("zcat", "out.pb.gz").stdout
    assert "wall" in unpacked and "<lock wait>" in unpacked


def test_diff_finds_a_longer_wait_only_in_wall_time() -> None:
    write_request(profile="old")
    write_request(profile="new", lock=600)
    gate = ["diff", "--fail-above=10", "--fail-on=time"]
    arcprof(*gate, "old", "new")
    assert "<lock wait>" in arcprof(*gate, "--time=wall", "old", "new", status=3).stderr


def test_waits_survive_merging_scaling_and_packing() -> None:
    write_request()
    arcprof("merge", "-o", "sum", "gmon.out", "gmon.out", "gmon.out")
    arcprof("rewrite", "-s", "1/2", "-o", "half", "sum")
    arcprof("pack", "-o", "packed", "prog", "half")
    Path("prog").unlink()
    Path("libc.so.6").unlink()
    graph = call_graph(arcprof("-b", "--time=wall", "packed").stdout)
    assert graph["lookup"].children_seconds == graph["lock"].children_seconds == 2.25


def test_a_sum_says_that_a_run_was_not_watched() -> None:
    write_request()
    write_run(MODULES, Thread({"main parse": 40}), profile="linked", elapsed=1)
    assert "only 2.00 s of the elapsed" in arcprof("--time=wall", "gmon.out", "linked").stderr


def test_the_default_report_gives_the_command_if_the_main_thread_mostly_waited() -> None:
    write_request(*POOL, profile="my run")
    assert ("the main thread waited for 1.50 s, 75% of its time; to see where: "
            "arcprof --time=wall --thread=main 'my run'\n") in arcprof("my run").stderr
    write_request(*POOL, lock=30)
    assert "waited" not in arcprof("gmon.out").stderr


def test_idle_workers_do_not_bury_the_main_thread() -> None:
    write_request(*POOL)
    lines = [line for line in arcprof("--time=wall", "gmon.out").stderr.splitlines()
             if "waited" in line]
    assert lines == [
        "arcprof: thread main waited for 1.50 s, 75% of the time; "
        "the most is 1.50 s of <lock wait> in lookup",
        "arcprof: threads worker (20) waited for 40.00 s, 100% of the time; "
        "the most is 40.00 s of <poll wait> in worker"]


@pytest.mark.parametrize("mark, cause", [("<hidden>", "not dumpable"),
                                         ("<untraced>", "sysctl kernel.yama.ptrace_scope=0")])
def test_waits_without_stacks_have_their_cause(mark: str, cause: str) -> None:
    write_run(MODULES, Thread({mark: 100}), elapsed=1, watched=True)
    assert seconds("--time=wait", "gmon.out") == {"<hidden wait>": 1}
    assert cause in arcprof("--time=wait", "gmon.out").stderr


def test_a_linked_run_says_how_long_it_waited() -> None:
    write_run(MODULES, Thread({"main parse": 20}), elapsed=1)
    assert ("waited for 0.80 s, 80% of the run; to see where, run the program under "
            "'arcprof record'") in arcprof("gmon.out").stderr
