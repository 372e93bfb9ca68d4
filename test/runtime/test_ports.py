"""The runtime on other processors, under QEMU, and on musl. Profiles are analysed on the host."""

import functools
from pathlib import Path
from typing import Callable

import pytest

from support.commands import CASES, ROOT, arcprof, build_case, run
from support.machines import AARCH64, ARM, CLANG_RISCV64, I386, RISCV64, STEPPING, Machine
from support.recording import folded_stacks
from support.report_text import call_counts, call_graph, callers, flat_profile

PROGRAMS = ROOT / "test" / "programs" / "ports"
MACHINES = pytest.mark.parametrize("machine", [AARCH64, ARM, I386, RISCV64],
                                   ids=lambda machine: str(machine.name))
Runtimes = Callable[[str], Path]


@pytest.fixture(scope="module", name="runtime")
def runtime_fixture(tmp_path_factory: pytest.TempPathFactory) -> Runtimes:
    """Gives the folder of the libraries that a toolchain file builds."""
    @functools.cache
    def build(name: str) -> Path:
        folder = tmp_path_factory.mktemp(name)
        run("cmake", "-S", ROOT, "-B", folder, "-DARCPROF_WERROR=ON",
            "--toolchain", ROOT / "cmake" / "toolchains" / f"linux-{name}.cmake")
        run("cmake", "--build", folder)
        return folder
    return build


def build(compiler: str, source: Path, linker: str, *link_flags: object) -> None:
    run(*compiler.split(), "-O2", "-g", "-pg", f"-I{ROOT}", "-c", source, "-o", "prog.o")
    run(linker, "prog.o", "-pthread", *map(str, link_flags), "-o", "prog")


def profile(machine: Machine, runtime: Runtimes, source: Path, compiler: str = "",
            *link_flags: str) -> tuple[str, str]:
    """The program's output, and its report."""
    build(compiler or machine.gcc, source, machine.gcc, "-pg", *link_flags,
          runtime(machine.name) / "libarcprof.a")
    output = run(*machine.emulator, "./prog").stdout
    return output, arcprof("-b", "prog").stdout


def check_control(report: str) -> None:
    rows = flat_profile(report)
    assert [rows[name].calls for name in ("major", "minor", "tick")] == [3, 2, 100000]
    # An emulator's clock_gettime() is slow, and shares in the C library differ with it.
    assert 100 * rows["major"].seconds / (rows["major"].seconds + rows["minor"].seconds) == (
        pytest.approx(75, abs=7))
    assert rows["major"].percent + rows["minor"].percent > 70


@pytest.mark.parametrize("machine, compiler", [
    (AARCH64, "aarch64-linux-gnu-gcc -mbranch-protection=standard"),
    (AARCH64, "clang --target=aarch64-linux-gnu -mbranch-protection=standard"),
    (ARM, "arm-linux-gnueabihf-gcc -mthumb"),
    (ARM, "arm-linux-gnueabihf-gcc -marm"),
    (ARM, "clang --target=arm-linux-gnueabihf -mthumb"),
    (ARM, "clang --target=arm-linux-gnueabihf -marm"),
    (ARM, "clang --target=arm-linux-gnueabihf -meabi gnu"),
    (I386, "i686-linux-gnu-gcc -mavx"),
    (I386, "i686-linux-gnu-gcc -mavx -mfentry -fno-pic"),
    (I386, "clang --target=i686-linux-gnu -mavx"),
    (RISCV64, "riscv64-linux-gnu-gcc"),
    (RISCV64, CLANG_RISCV64),
], ids=lambda value: value if isinstance(value, str) else "")
def test_arguments_survive_and_callers_are_exact(machine: Machine, compiler: str,
                                                 runtime: Runtimes) -> None:
    link_flags = ["-no-pie"] if "-fno-pic" in compiler else []
    output, report = profile(machine, runtime, CASES / "arguments.c", compiler, *link_flags)
    assert output == "0 wrong\n"
    graph = call_graph(report)
    for name in ("integers", "floats", "vectors", "variadic"):
        assert callers(graph[name]) == {"check": 600}


def test_samples_skip_no_caller_in_code_without_unwind_tables(runtime: Runtimes) -> None:
    build(f"{CLANG_RISCV64} -fno-asynchronous-unwind-tables -fno-unwind-tables",
          CASES / "arguments.c", RISCV64.gcc, "-pg", runtime(RISCV64.name) / "libarcprof.a")
    run(*RISCV64.emulator, "./prog", "300000", env=STEPPING)
    callees = {"integers", "floats", "vectors", "variadic", "__errno_location@plt"}
    stacks = [stack.split(";") for stack in folded_stacks("prog")]
    assert {tuple(stack[-3:-1]) for stack in stacks if stack[-1] in callees} == {("main", "check")}


@MACHINES
def test_time_through_the_shared_library(machine: Machine, runtime: Runtimes) -> None:
    folder = runtime(machine.name)
    build(f"{machine.gcc} -fasynchronous-unwind-tables", CASES / "control.c", machine.gcc, "-pg",
          f"-L{folder}", f"-Wl,-rpath,{folder}", "-larcprof")
    run(*machine.emulator, "./prog")
    report = arcprof("-b", "prog").stdout
    check_control(report)
    assert call_graph(report)["main"].percent > 70


@MACHINES
def test_plugins_are_found_by_the_runpath_and_counted(machine: Machine, runtime: Runtimes) -> None:
    folder = runtime(machine.name)
    sources = ROOT / "test" / "programs" / "runtime"
    Path("elsewhere").mkdir()
    for name in ("alpha", "beta"):
        build(f"{machine.gcc} -fPIC -I{CASES} -DWORKER={name}_worker", sources / "plugin.c",
              machine.gcc, "-shared")
        Path("prog").rename(f"elsewhere/{name}.so")
    build(f"{machine.gcc} -D_GNU_SOURCE -I{CASES}", sources / "plugin_hosts.c", machine.gcc, "-pg",
          f"-L{folder}", f"-Wl,-rpath,{folder}:$ORIGIN/elsewhere", "-larcprof")
    run(*machine.emulator, "./prog", "through_runpath")
    assert call_counts(arcprof("-b", "prog").stdout)["alpha_worker"] == 100
    for way in ("deep_lazy_binding", "namespaces"):
        run(*machine.emulator, "../prog", way, cwd=Path("elsewhere"))
        counts = call_counts(arcprof("-b", "prog", "elsewhere/gmon.out").stdout)
        assert (counts["alpha_worker"], counts["beta_worker"]) == (100, 100)


def test_frames_that_hold_scalable_vectors(runtime: Runtimes) -> None:
    _, report = profile(AARCH64, runtime, CASES / "scalable_vectors.c",
                        f"{AARCH64.gcc} -march=armv8-a+sve")
    graph = call_graph(report)
    assert callers(graph["step"]) == {"outer": 3000}
    assert graph["step"].self_seconds > 0
    assert "address=cut" not in arcprof("dump", "gmon.out").stdout


# After a signal, QEMU 7.2 gives an i386 thread the thread-local storage of the newest thread.
@pytest.mark.parametrize("machine", [AARCH64, ARM, RISCV64], ids=lambda machine: str(machine.name))
def test_threads_lose_no_call(machine: Machine, runtime: Runtimes) -> None:
    _, report = profile(machine, runtime, CASES / "thread_calls.c")
    counts = call_counts(report)
    assert (counts["leaf"], counts["worker"]) == (10_000_000, 4)


@MACHINES
def test_static_programs_lose_no_call_to_a_signal(machine: Machine, runtime: Runtimes) -> None:
    output, report = profile(machine, runtime, PROGRAMS / "handler_calls.c", "", "-static")
    assert call_counts(report)["leaf"] == int(output)


@MACHINES
def test_a_child_that_skips_the_fork_handlers(machine: Machine, runtime: Runtimes) -> None:
    build(f"{machine.gcc} -D_GNU_SOURCE", PROGRAMS / "raw_fork.c", machine.gcc, "-pg", "-static",
          runtime(machine.name) / "libarcprof.a")
    gate = next(line.split()[0] for line in run(f"{machine.triple}-nm", "prog").stdout.splitlines()
                if line.endswith(" arcprof_gate"))
    run(*machine.emulator, "./prog", gate)
    assert call_counts(arcprof("-b", "prog").stdout)["leaf"] == 3000


def test_time_in_aarch64s_lazy_binder_goes_to_the_caller(runtime: Runtimes) -> None:
    build(AARCH64.gcc, PROGRAMS / "lazy_calls.c", AARCH64.gcc, "-pg", "-Wl,-z,lazy",
          runtime(AARCH64.name) / "libarcprof.a")
    run(*AARCH64.emulator, "-E", "LD_BIND_NOT=1", "./prog")
    graph = call_graph(arcprof("-b", "prog").stdout)
    assert graph["main"].children_seconds > 0.85 * graph["bind_often"].children_seconds > 0


@pytest.mark.parametrize("link", ["-l:libarcprof.a", "-larcprof", "-static -larcprof"])
def test_musl(link: str, runtime: Runtimes) -> None:
    folder = runtime("musl")
    build("musl-gcc", CASES / "control.c", "musl-gcc", "-pg", f"-L{folder}",
          f"-Wl,-rpath,{folder}", *link.split())
    run("./prog")
    report = arcprof("-b", "prog").stdout
    check_control(report)
    assert call_graph(report)["main"].percent > 90


@pytest.mark.parametrize("link", ["-larcprof", "-static -larcprof"])
def test_threads_are_cancelled_in_musl(link: str, runtime: Runtimes) -> None:
    folder = runtime("musl")
    build(f"musl-gcc -D_GNU_SOURCE -I{CASES}", PROGRAMS.parent / "runtime" / "cancellation.c",
          "musl-gcc", "-pg", f"-L{folder}", f"-Wl,-rpath,{folder}", *link.split())
    for scenario in ("in_a_signal_handler", "in_a_wrapper", "deferred"):
        run("./prog", scenario, timeout=60)


def test_time_in_musl_goes_to_the_caller(runtime: Runtimes) -> None:
    build("musl-gcc", CASES / "libc_time.c", "musl-gcc", "-static", "-pg",
          runtime("musl") / "libarcprof.a")
    run("./prog")
    assert call_graph(arcprof("-b", "prog").stdout)["scan"].percent == pytest.approx(80, abs=5)


@pytest.mark.parametrize("script", ["$0; ./wide", "./wide; $0"])
def test_a_recording_may_mix_word_sizes(runtime: Runtimes, script: str) -> None:
    build(I386.gcc, CASES / "control.c", I386.gcc, "-pg", "-static",
          runtime(I386.name) / "libarcprof.a")
    build_case("short_run.c", runtime=(), output="wide")
    arcprof("record", "sh", "-c", script, f"qemu-{I386.name} ./prog")
    for named in ("prog", "wide"):
        counts = call_counts(arcprof("-b", named, "gmon.out").stdout)
        assert (counts["major"], counts["parse"]) == (3, 1)
    assert call_counts(run("gprof", "-b", "prog").stdout)["major"] == 3
