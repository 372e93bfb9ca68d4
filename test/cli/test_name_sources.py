"""Names for code that has no symbols: from the unwind table, from debuginfod and from JIT maps."""

import os
import re
import shutil
import socket
import subprocess
import time
import urllib.request
from pathlib import Path
from typing import Iterator

import pytest

from support.commands import ARCPROF, arcprof, build_case, run
from support.executables import (COUNTED_CALLS, PROGRAMS, build_counted, functions_of,
                                 write_samples)
from support.report_text import call_counts, call_graph, flat_profile, flat_rows
from support.synthetic import I386, POWERPC, X86_64, Target


@pytest.mark.parametrize("compiler, target", [
    ("gcc", X86_64), ("gcc -no-pie", X86_64), ("clang -fuse-ld=lld", X86_64),
    ("gcc -mcmodel=large -fno-dwarf2-cfi-asm", X86_64), ("i686-linux-gnu-gcc", I386),
    ("aarch64-linux-gnu-gcc", Target(8, "<", 183)), ("powerpc-linux-gnu-gcc", POWERPC),
    ("riscv64-linux-gnu-gcc -funwind-tables", Target(8, "<", 243))], ids=str)
def test_stripped_functions_are_where_nm_saw_them(compiler: str, target: Target) -> None:
    run(*compiler.split(), "-fexceptions", PROGRAMS / "counted.c", PROGRAMS / "counted_main.c")
    functions = [place for name, place in functions_of("a.out").items() if name in COUNTED_CALLS]
    write_samples({at: 100 * (i + 1) for i, place in enumerate(functions)
                   for at in (place[0], place[-1])}, target=target)
    run("strip", "a.out", "-o", "app")
    assert len(functions) == 4
    assert {row.name: row.seconds for row in flat_rows(arcprof("-bp", "app").stdout)} == {
        f"app+{place.start:#x}": 2 * (i + 1) for i, place in enumerate(functions)}


def test_every_function_of_a_stripped_system_program_is_one_that_readelf_lists() -> None:
    shutil.copy("/usr/bin/gzip", "gzip")
    frames = run("readelf", "--debug-dump=frames,no-follow-links", "gzip").stdout
    start, size = (int(word, 16) for word in re.findall(
        r"\.text +\w+ +(\w+) \w+ (\w+)", run("readelf", "-SW", "gzip").stdout)[0])
    starts = [int(word, 16) for word in re.findall(r"FDE cie=\w+ pc=(\w+)\.\.", frames)]
    starts = [address for address in starts if start <= address < start + size]
    write_samples(dict.fromkeys(starts, 1))
    assert len(starts) > 50
    assert set(flat_profile(arcprof("-bp", "--sysroot=.", "gzip").stdout)) == {
        f"gzip+{address:#x}" for address in starts}


def test_a_stripped_program_has_a_call_graph() -> None:
    places = functions_of(build_case("wrong_executable.c"))
    name = {function: f"prog+{place.start:#x}" for function, place in places.items()}
    run("strip", "prog")
    run("./prog")
    graph = call_graph(arcprof("-b", "prog").stdout)
    assert {caller: arc.calls for caller, arc in graph[name["heavy"]].callers.items()} == {
        name["main"]: 10}


class Server:
    """Debian's debuginfod, which serves the folder `served` on a free port of the loopback."""

    def __init__(self) -> None:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        self.env = {"DEBUGINFOD_URLS": self.url, "no_proxy": "*",
                    "DEBUGINFOD_CACHE_PATH": str(Path("cache").resolve())}
        run("gcc", "-shared", "-fPIC", PROGRAMS / "loopback.c", "-o", "loopback.so")
        self.process = subprocess.Popen(
            ["debuginfod", "-F", "-p", str(port), "-d", "index", "-t0", "-g0", "served"],
            env={**os.environ, "LD_PRELOAD": "./loopback.so"},
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def metric(self, pattern: str) -> int:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"{self.url}/metrics") as page:
            return sum(map(int, re.findall(rf"^{pattern}\S* (\d+)", page.read().decode(), re.M)))

    def wait_for(self, debug_files: int) -> None:
        for _ in range(600):
            try:
                if self.metric("found_debuginfo_total") >= debug_files:
                    return
            except OSError:
                pass
            time.sleep(0.1)
        raise TimeoutError("debuginfod did not index its files")

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()


@pytest.fixture(name="servers")
def stop_servers() -> Iterator[list[Server]]:
    os.mkdir("served")
    servers: list[Server] = []
    yield servers
    for server in servers:
        server.stop()


def serve(servers: list[Server]) -> Server:
    servers.append(Server())
    servers[-1].wait_for(len(os.listdir("served")))
    sockets = "".join(path.read_text("ascii") for path in Path("/proc/net").glob("tcp*"))
    listening = re.findall(rf"(\w{{8}}):{servers[-1].port:04X} \S+ 0A ", sockets)
    assert set(listening) == {"0100007F"}
    return servers[-1]


def test_names_and_lines_come_from_debuginfod(servers: list[Server]) -> None:
    """dwz moves what two programs share into a third file, as distributions do."""
    build_counted("-O2")
    expected = arcprof("-b", "-l").stdout
    for name in ("one", "two"):
        run("objcopy", "--only-keep-debug", "a.out", f"served/{name}")
    run("dwz", "-m", "served/shared", "-M", "/nowhere/shared", "served/one", "served/two")
    os.remove("served/two")
    run("strip", "a.out")
    server = serve(servers)
    assert "counted.c:" in expected and "counted.c:" not in arcprof("-b", "-l").stdout
    assert run(ARCPROF, "-b", "-l", env=server.env).stdout == expected
    server.stop()
    assert run(ARCPROF, "-b", "-l", env=server.env).stdout == expected
    shutil.rmtree("cache")
    assert "check DEBUGINFOD_URLS" in run(ARCPROF, "-b", env=server.env).stderr


def test_a_deleted_library_comes_from_debuginfod(servers: list[Server]) -> None:
    build_case("shared_lib.c", "-fPIC", "-shared", output="libwork.so", runtime=())
    run(build_case("shared_main.c", "./libwork.so"))
    shutil.move("libwork.so", "served")
    report = run(ARCPROF, "-b", "prog", env=serve(servers).env).stdout
    assert call_counts(report)["lib_worker"] == 8


def test_record_never_asks_debuginfod(servers: list[Server]) -> None:
    build_case("wrong_executable.c", runtime=())
    run("objcopy", "--only-keep-debug", "prog", "served/prog")
    run("strip", "prog")
    server = serve(servers)
    downloads = 'http_requests_total{type="(?:debuginfo|executable)"'
    run(ARCPROF, "record", "./prog", env=server.env)
    assert server.metric(downloads) == 0 and not Path("cache").exists()
    assert call_counts(run(ARCPROF, "-b", "prog", env=server.env).stdout)["heavy"] == 10
    assert server.metric(downloads) > 0


@pytest.fixture(name="maps")
def remove_maps() -> Iterator[list[Path]]:
    maps: list[Path] = []
    yield maps
    for path in maps:
        path.unlink(missing_ok=True)


def run_jit_case(maps: list[Path]) -> tuple[Path, int]:
    """Returns the map, and the address of the generated code."""
    maps.append(Path(run(build_case("jit_map.c")).stdout.strip()))
    return maps[-1], int(maps[-1].read_text("ascii").split()[0], 16)


def rewrite(path: Path, text: bytes) -> None:
    before = path.stat()
    path.write_bytes(text)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def hottest(*arguments: str) -> str:
    return flat_rows(arcprof("-bp", *arguments).stdout)[0].name


def test_generated_code_has_the_name_in_its_map(maps: list[Path]) -> None:
    path, at = run_jit_case(maps)
    assert hottest("prog") == "script_loop"
    assert list(call_graph(arcprof("-b", "prog").stdout)["script_loop"].callers) == ["run_script"]
    for text, name in [
            (f"\ufeff0x{at:X}\t0xB  long Hot.clone(int) \r\n\r\n", "long Hot.clone(int)"),
            (f"{at:x} b new\r{at:x} b new\n{at:x} 0 empty\n{at:x} b\njunk\n{at:x}", "new"),
            (f"{at - 9:x} 40 old\n{at:x} b new\n{at - 9:x} 9 other\n", "new or earlier code"),
            (f"{at - 9:x} 9 old\n{at - 9:x} 9 other\n{at:x} b new\n", "new"),
            (f"{at:x} b a\x1b[2J\0b", "a?[2J?b"), (f"{at:x} b {'x' * 5000}", "x" * 1024),
            (f"{at:x} {'f' * 16} wraps\n", f"<unknown in {path.name}>")]:
        rewrite(path, text.encode())
        assert hottest("prog") == name
    rewrite(path, f"{at:x} 7 twice\n{at + 7:x} 4 twice\n".encode())
    assert [row.name for row in flat_rows(arcprof("-bp", "prog").stdout)].count("twice") == 1


def test_a_map_that_cannot_be_trusted_is_not_used(maps: list[Path]) -> None:
    path, _ = run_jit_case(maps)
    shutil.copy2(path, "kept")
    changes = {"last written before or after": [f"touch -d '-1 hour' {path}",
                                                f"touch -d '1 hour' {path}"],
               "symbolic link": [f"ln -sf $PWD/kept {path}"],
               "not a regular file": [f"rm {path}; mkfifo {path}"],
               "limit of 256 MiB": [f"truncate -s 257M {path}"],
               # Only root can give a file away.
               "another user": [f"chown 65534 {path}"] if os.geteuid() == 0 else []}
    for reason, commands in changes.items():
        for command in commands:
            run("sh", "-c", f"rm {path}; cp -p kept {path}; {command}")
            result = arcprof("-bp", "prog")
            assert reason in result.stderr and "script_loop" not in result.stdout


@pytest.mark.parametrize("command", [
    ["node", "--perf-basic-prof", str(PROGRAMS / "hot.js")],
    ["java", "-XX:+UnlockDiagnosticVMOptions", "-XX:+DumpPerfMapAtExit", "-XX:-Inline",
     "-XX:+PreserveFramePointer", "-XX:-UsePerfData", "-cp", ".", "Hot"]], ids=["node", "java"])
def test_record_keeps_the_names_of_a_real_jit_compiler(command: list[str],
                                                       maps: list[Path]) -> None:
    if command[0] == "java":
        run("javac", "-d", ".", PROGRAMS / "Hot.java")
    maps.append(Path(arcprof("record", *command).stdout.split()[0]))
    assert "hotLoop" in hottest("gmon.out")
    maps[0].unlink()
    assert "hotLoop" in hottest("gmon.out")
    # Java's interpreter is among the callers, and enters a method without a call instruction.
    stacks = [line.rsplit(" ", 1) for line in arcprof("--format=folded").stdout.splitlines()]
    weights = {stack: int(weight) for stack, weight in stacks if "hotLoop" in stack}
    cut = sum(weight for stack, weight in weights.items() if "<cut stack>" in stack)
    assert cut < sum(weights.values()) / 2
