"""Every way of putting the runtime into a program."""

from pathlib import Path

import pytest

from support.commands import ARCHIVE, BUILD, CASES, SHARED, arcprof, build_case, run
from support.report_text import call_counts, call_graph
from support.scenarios import PROGRAMS, counts, files, records

PRELOAD = {"LD_PRELOAD": str(BUILD / "libarcprof.so")}
WAYS = {
    "archive": ["SOURCE", *ARCHIVE],
    "shared": ["SOURCE", *SHARED],
    "archive_first": [*ARCHIVE, "SOURCE"],
    "shared_first": ["-Wl,--as-needed", *SHARED, "SOURCE"],
    "no_pie": ["-no-pie", "SOURCE", *SHARED],
    "static": ["-static", "SOURCE", *ARCHIVE],
    "static_first": ["-static", "-mfentry", *ARCHIVE, "SOURCE"],
    "static_pie": ["-static-pie", "SOURCE", *ARCHIVE],
    "lto": ["-flto", "SOURCE", *ARCHIVE],
    "fentry": ["-mfentry", "SOURCE", *SHARED],
    "gc_sections": ["-Wl,--gc-sections", "-ffunction-sections", "SOURCE", *ARCHIVE],
}


def build(compiler: str, words: list[str]) -> None:
    source = str(PROGRAMS / "takeover.c")
    run(compiler, "-O2", "-pg", f"-I{CASES}", "-fno-builtin",
        *(source if word == "SOURCE" else word for word in words), "-o", "prog")


def check_profile() -> None:
    assert files() == ["gmon.out", "prog"]
    found = counts("prog")
    assert [found.get(name) for name in ("first", "main", "chosen", "last")] == [1, 1, 1000, 1]
    assert call_counts(run("gprof", "-bp", "prog").stdout)["chosen"] == 1000
    assert records("module")[0]["build_id"] in run("readelf", "-n", "prog").stdout


@pytest.mark.parametrize("compiler, way", [("gcc", way) for way in WAYS] + [
    ("clang", way) for way in ("archive", "shared", "static", "fentry")])
def test_linked(compiler: str, way: str) -> None:
    build(compiler, WAYS[way])
    assert run("./prog", status=3).stderr == ""
    check_profile()


@pytest.mark.parametrize("words", [["SOURCE"], ["-no-pie", "SOURCE"], WAYS["archive"]],
                         ids=["glibc", "glibc_no_pie", "archive"])
def test_preloaded(words: list[str]) -> None:
    build("gcc", words)
    assert run("./prog", status=3, env=PRELOAD).stderr == ""
    check_profile()
    assert "strlen" not in counts("prog"), "the runtime's own calls were counted"


def test_a_program_without_pg_leaves_nothing() -> None:
    run("true", env=PRELOAD)
    assert files() == []


@pytest.mark.parametrize("runtime", [ARCHIVE, SHARED], ids=["archive", "shared"])
def test_constructors_and_destructors_of_libraries(runtime: list[str]) -> None:
    build_case(PROGRAMS / "plugin.c", "-fPIC", "-shared", output="libwork.so", runtime=())
    run(build_case("short_run.c", "-Wl,--no-as-needed", "./libwork.so", runtime=runtime))
    assert (counts("prog")["lib_load"], counts("prog")["lib_unload"]) == (1, 1)


def test_instrumented_plugins_in_a_plain_host() -> None:
    for name in ("alpha", "beta"):
        build_case(PROGRAMS / "plugin.c", "-fPIC", "-shared", f"-DWORKER={name}_worker",
                   output=f"{name}.so", runtime=())
    run("gcc", "-O2", CASES / "plugin_host.c", "-o", "prog")
    run("./prog", env=PRELOAD)
    assert (counts("prog")["alpha_worker"], counts("prog")["beta_worker"]) == (7, 3)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("flags", ["-O0", "-O3", "-O0 -pg", "-O3 -pg", "-O2 -pg -mfentry"])
def test_instrument_functions(compiler: str, flags: str) -> None:
    run(compiler, *flags.split(), "-finstrument-functions", f"-I{CASES}", PROGRAMS / "inlining.c",
        *ARCHIVE, "-o", "prog")
    run("./prog")
    graph = call_graph(arcprof("-b", "prog").stdout)
    assert {name: arc.calls for name, arc in graph["inner"].callers.items()} == {"outer": 30}
    assert {name: arc.calls for name, arc in graph["outer"].callers.items()} == {"main": 3}


@pytest.mark.parametrize("flag", ["-mfentry", "-mno-fentry"])
def test_nested_functions(flag: str) -> None:
    # Only GCC has them, so the source cannot stand with those that the linter reads.
    Path("nested.c").write_text("""
        int main(int argc, char **argv) {
            __attribute__((noipa)) int nested(void) { return argc; }
            return nested() + nested();
        }""", "ascii")
    run(build_case(Path("nested.c").resolve(), flag), status=2)
    graph = call_graph(arcprof("-b", "prog").stdout)
    assert [arc.calls for name, arc in graph["main"].callees.items() if "nested" in name] == [2]


def test_a_program_run_through_the_loader() -> None:
    run("/lib64/ld-linux-x86-64.so.2", build_case("short_run.c"))
    assert Path(records("module")[0]["path"]).name == "prog"


@pytest.mark.parametrize("library, option", [("libarcprof.a", "-g"), ("libarcprof.so", "-D")])
def test_only_public_names_are_exported(library: str, option: str) -> None:
    listing = run("nm", option, "--defined-only", "--format=just-symbols", BUILD / library).stdout
    waits = """read poll ppoll select pselect epoll_wait epoll_pwait pause sigsuspend sigwait
        sigwaitinfo sem_wait sem_timedwait pthread_cond_wait pthread_cond_timedwait
        pthread_cond_clockwait""".split() if library.endswith(".so") else []
    assert set(listing.split()) == set(waits + """
        arcprof_start arcprof_stop arcprof_reset arcprof_dump
        mcount _mcount __fentry__ mcount_internal __mcount_internal
        __cyg_profile_func_enter __cyg_profile_func_exit
        monstartup __monstartup moncontrol __moncontrol _mcleanup profil sprofil monitor
        pthread_create dlclose dlmopen dlopen sigaction signal __sysv_signal sigaltstack
        sigprocmask pthread_sigmask thrd_create syscall prctl clock_nanosleep nanosleep usleep
        """.split())


def test_the_shared_library_needs_only_libc_and_stays_loaded() -> None:
    dynamic = run("readelf", "-d", BUILD / "libarcprof.so").stdout
    assert "[libarcprof.so.0]" in dynamic and "NODELETE" in dynamic
    assert [line.split()[-1] for line in dynamic.splitlines() if "NEEDED" in line] == [
        "[libc.so.6]"]
