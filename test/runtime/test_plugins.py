"""A -pg plugin keeps its counts and its names, however it is loaded and whatever loads it."""

import shutil
from pathlib import Path
from typing import Sequence

import pytest

from support.commands import ARCHIVE, ARCPROF, CASES, SHARED, arcprof, build_case, run
from support.report_text import call_graph, callers
from support.scenarios import PROGRAMS, counts

HOST = PROGRAMS / "plugin_hosts.c"
RUNTIMES: dict[str, Sequence[str]] = {"archive": ARCHIVE, "shared": SHARED, "none": []}
WAYS = ["plainly", "lazily", "deep_binding", "deep_lazy_binding", "namespaces"]


def build_plugins(runtime: Sequence[str] = (), compiler: str = "gcc", folder: str = ".") -> None:
    Path(folder).mkdir(exist_ok=True)
    for name in ("alpha", "beta"):
        build_case(PROGRAMS / "plugin.c", "-fPIC", "-shared", f"-DWORKER={name}_worker",
                   output=f"{folder}/{name}.so", runtime=runtime, compiler=compiler)


def build_host(runtime: Sequence[str], *flags: str) -> None:
    build_case(HOST, "-D_GNU_SOURCE", *flags, runtime=runtime, output="host")


def build_plain_host() -> None:
    run("gcc", "-O2", "-D_GNU_SOURCE", f"-I{CASES}", HOST, "-o", "host")


def check(*command: str | Path) -> dict[str, int]:
    """Both workers have all of their calls, in the one profile that the run leaves."""
    assert not run(*command).stderr or ARCPROF in command
    assert [path.name for path in Path().glob("gmon.out*")] == ["gmon.out"]
    graph = call_graph(arcprof("-b", "host").stdout)
    for name in ("alpha_worker", "beta_worker"):
        assert list(callers(graph[name]).values()) == [100], command
    return counts("host")


@pytest.mark.parametrize("compiler, in_host, in_plugins", [
    ("gcc", "archive", "none"), ("clang", "shared", "none"), ("gcc", "shared", "shared"),
    ("clang", "archive", "shared"), ("gcc", "archive", "archive")])
def test_a_profiled_host(compiler: str, in_host: str, in_plugins: str) -> None:
    build_plugins(RUNTIMES[in_plugins], compiler)
    build_host(RUNTIMES[in_host])
    for way in WAYS:
        assert check("./host", way)["main"] == 1


@pytest.mark.parametrize("compiler, in_plugins", [("gcc", "shared"), ("clang", "shared"),
                                                  ("gcc", "archive")])
def test_a_host_without_pg(compiler: str, in_plugins: str) -> None:
    build_plugins(RUNTIMES[in_plugins], compiler)
    build_plain_host()
    for way in WAYS:
        check("./host", way)


def test_a_recorded_host_without_pg() -> None:
    build_plugins()
    build_plain_host()
    for way in WAYS:
        check(ARCPROF, "record", "./host", way)


@pytest.mark.parametrize("way, in_plugins", [("deep_binding", "none"), ("namespaces", "shared")])
def test_constructors_are_counted(way: str, in_plugins: str) -> None:
    build_plugins(RUNTIMES[in_plugins])
    build_host(ARCHIVE)
    run("./host", way)
    rows = [line.split() for line in arcprof("-bp", "host").stdout.splitlines()]
    assert [row[3] for row in rows if "lib_load" in row] == ["1", "1"]


def test_a_host_with_the_profiler_of_glibc_keeps_it() -> None:
    build_plugins(SHARED)
    build_host([])
    assert "link the program with -larcprof" in run("./host", "plainly").stderr
    assert [path.name for path in Path().glob("gmon.out*")] == ["gmon.out"]
    assert counts("host")["use"] == 2


def test_relative_paths_and_descriptors() -> None:
    build_plugins(folder="elsewhere")
    shutil.copy("elsewhere/alpha.so", "beta.so")
    # Its constructor would show the runtime the plugin before the directory changes.
    run("gcc", "-g", "-pg", "-fPIC", "-shared", f"-I{CASES}", "-DWORKER=beta_worker",
        "-Dconstructor=unused", PROGRAMS / "plugin.c", "-o", "elsewhere/beta.so")
    build_host(ARCHIVE)
    check("./host", "from_another_directory")
    build_plugins()
    check("./host", "through_descriptors")


@pytest.mark.parametrize("in_host, in_plugins", [("archive", "none"), ("shared", "shared")])
def test_the_hosts_runpath_is_searched(in_host: str, in_plugins: str) -> None:
    build_plugins(RUNTIMES[in_plugins], folder="elsewhere")
    build_host(RUNTIMES[in_host], "-Wl,-rpath,$ORIGIN/elsewhere")
    check("./host", "through_runpath")


def test_a_librarys_own_search_path_is_used() -> None:
    build_plugins(folder="elsewhere")
    for tags in ("--enable-new-dtags", "--disable-new-dtags"):
        run("gcc", "-D_GNU_SOURCE", f"-I{CASES}", "-fPIC", "-shared", HOST,
            f"-Wl,-rpath,$ORIGIN/elsewhere,{tags}", "-o", "libhost.so")
        run("gcc", "-pg", "./libhost.so", "-Wl,--no-as-needed", *SHARED, "-o", "host")
        run("./host", "through_runpath")


def test_a_static_program_still_loads_libraries() -> None:
    for name in ("alpha", "beta"):
        run("gcc", "-shared", "-xc", "/dev/null", "-o", f"{name}.so")
    build_host(ARCHIVE, "-static")
    run("./host", "only_loads", env={"LD_LIBRARY_PATH": "."})
