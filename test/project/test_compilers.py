"""The newest and oldest compilers build arcprof, and their programs are profiled exactly."""

from pathlib import Path

from support.commands import ARCPROF, ROOT, run
from support.compilers import CURRENT_CLANG, CURRENT_GCC, OLDEST_GCC, build, configure
from support.report_text import call_counts, call_graph, flat_rows

EXAMPLE = ROOT / "docs" / "examples" / "primes.c"


def assert_profiles(compiler: list[str], runtime: Path, analyzer: Path) -> None:
    run(*compiler, "-O2", "-g", "-pg", EXAMPLE, runtime / "libarcprof.a", "-pthread", "-ldl",
        "-o", "linked")
    run("./linked")
    assert call_counts(run(analyzer, "-b", "linked").stdout)["is_prime"] == 500500
    assert flat_rows(run(analyzer, "-b", "-l", "linked").stdout)[0].name.startswith(
        "is_prime (primes.c:")

    # Before glibc 2.34, libpthread takes some functions over from the C library.
    run(*compiler, "-O2", "-g", "-fno-inline", EXAMPLE, "-Wl,--no-as-needed", "-pthread",
        "-o", "plain")
    run(analyzer, "record", "--calls", "./plain", env={"XDG_CACHE_HOME": str(Path.cwd())})
    graph = call_graph(run(analyzer, "-b", "gmon.out").stdout)
    assert graph["is_prime"].calls == 500500
    assert graph["main"].children_seconds > 0


def assert_runtime_works(compiler: list[str]) -> None:
    configure(compiler, "-DARCPROF_ANALYZER=OFF")
    built = build()
    run("cp", ARCPROF, built)  # so that it records with the libraries beside it
    assert_profiles(compiler, built, built / "arcprof")


def test_the_current_gcc_builds_everything() -> None:
    configure(CURRENT_GCC)
    built = build()
    assert_profiles(CURRENT_GCC, built, built / "arcprof")


def test_the_current_clang_builds_the_runtime() -> None:
    """It compiles the analyzer in test_hosts.py."""
    assert_runtime_works(CURRENT_CLANG)


def test_the_oldest_gcc_and_glibc_build_the_runtime() -> None:
    assert_runtime_works(OLDEST_GCC)
