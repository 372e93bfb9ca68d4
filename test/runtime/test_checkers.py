"""A profiled program runs as before under valgrind, the sanitizers and other wrappers."""

import pytest

from support.commands import CASES, arcprof, build_case, run
from support.counted_calls import read_calls, record
from support.report_text import call_graph, flat_profile
from support.scenarios import LINKS, PROGRAMS


@pytest.mark.parametrize("link", ["archive", "shared"])
@pytest.mark.parametrize("flags, prefix", [
    ([], ["valgrind", "-q"]), (["-fsanitize=thread"], ["setarch", "-R"])], ids=["valgrind", "tsan"])
def test_no_false_report(flags: list[str], prefix: list[str], link: str) -> None:
    for number in range(4):
        # With no constructor, the runtime first meets each plugin in a thread of its own.
        run("gcc", "-g", "-pg", "-fPIC", "-shared", f"-I{CASES}", f"-DWORKER=worker{number}",
            "-Dconstructor=unused", PROGRAMS / "plugin.c", "-o", f"plugin{number}.so")
    program = build_case(PROGRAMS / "checked.c", "-D_GNU_SOURCE", *flags, runtime=LINKS[link])
    assert not run(*prefix, program, "threads_and_plugins", env={"ARCPROF_OUT": "out"}).stderr
    graph = call_graph(arcprof("-b", program, "out").stdout)
    assert [graph[f"worker{number}"].calls for number in range(4)] == [100] * 4
    assert graph["use_plugin"].children_seconds > 0


@pytest.mark.parametrize("compiler, sanitizer", [("gcc", "thread"), ("clang", "thread"),
                                                 ("clang", "address"), ("clang", "memory")])
def test_calls_are_counted_beside_a_sanitizer(compiler: str, sanitizer: str) -> None:
    """Clang puts the sanitizer into the executable, which starts after the runtime."""
    run(compiler, "-O1", f"-fsanitize={sanitizer}", CASES / "short_run.c", "-o", "prog")
    record("./prog", before=["setarch", "-R"])
    read_calls().assert_exact({"parse": {"main": 1}, "print": {"main": 1}})


def test_a_faked_clock_changes_no_time() -> None:
    """The program spins for one second of the faked clock."""
    run("gcc", "-shared", "-fPIC", PROGRAMS / "fast_clock.c", "-o", "fast.so")
    program = build_case("libc_time.c", runtime=LINKS["shared"])
    run(program, env={"LD_PRELOAD": "./fast.so"})
    rows = flat_profile(arcprof("-b", program).stdout)
    assert sum(row.seconds for row in rows.values()) == pytest.approx(0.1, abs=0.05)
