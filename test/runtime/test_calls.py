"""`record --calls` gives the counts that programs make by construction, natively and on AArch64."""

import re
import signal
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

import pytest

from support.commands import ARCHIVE, ROOT, SHARED, Result, Word, arcprof, run
from support.counted_calls import PROGRAMS, SHAPES, Calls, build, read_calls, record, work
from support.machines import AARCH64
from support.report_text import call_graph


@dataclass
class Target:
    compiler: str
    launcher: Sequence[Word]
    race: int  # rounds of work that take longer than a time slice
    processes: Path

    def record(self, *command: Word, choice: str = "", status: int = 0) -> Result:
        return record(*self.launcher, *command, choice=choice, status=status)

    def calls(self, *command: Word, status: int = 0) -> Calls:
        messages = self.record(*command, status=status).stderr.splitlines()
        assert not [line for line in messages if "counted" in line and "qemu-aarch64:" not in line]
        return read_calls()


@pytest.fixture(scope="module", name="native")
def native_fixture(tmp_path_factory: pytest.TempPathFactory) -> Target:
    return Target("gcc -O2", [], 5_000_000,
                  build("processes.c", output=tmp_path_factory.mktemp("native") / "processes"))


@pytest.fixture(scope="module", name="aarch64")
def aarch64_fixture(tmp_path_factory: pytest.TempPathFactory) -> Target:
    """The recorder plans, and the guest preloads the runtime. The emulator preloads nothing.
    Its buffer for translated code is made small, or it could fill the room that stubs need near a
    module."""
    folder = tmp_path_factory.mktemp("aarch64")
    run("cmake", "-S", ROOT, "-B", folder, "-DARCPROF_WERROR=ON",
        "--toolchain", ROOT / "cmake" / "toolchains" / "linux-aarch64.cmake")
    run("cmake", "--build", folder, "--target", "arcprof_calls", "-j2")
    launcher = ["env", "-u", "LD_PRELOAD", "QEMU_TB_SIZE=16", *AARCH64.emulator,
                "-E", f"LD_PRELOAD={folder / 'libarcprof-calls.so'}"]
    compiler = f"{AARCH64.gcc} -O2 -mbranch-protection=standard"
    return Target(compiler, launcher, 200_000,
                  build("processes.c", compiler=compiler, output=folder / "processes"))


@pytest.fixture(params=["native", "aarch64"], name="target")
def target_fixture(request: pytest.FixtureRequest) -> Target:
    target: Target = request.getfixturevalue(request.param)
    return target


def check_shapes(calls: Calls, has_room_in_tiny: bool) -> None:
    calls.assert_exact(SHAPES)
    for name, count in [("compare", 10), ("before_main", 1), ("after_main", 1), ("main", 1)]:
        assert calls.total(name) == count and name not in calls.marked
    assert {caller.split(":")[0] for caller in calls.callers("compare")} == {"libc"}
    for caller, count in {"imports": 10, "allocate": 10}.items():
        assert calls.callers("libc:malloc")[caller] == count
    if has_room_in_tiny or "tiny" not in calls.marked:
        calls.assert_exact({"tiny": {"main": 10, "through_pointers": 10}})
    else:
        assert calls.callers("tiny") == {"main": 10}


@pytest.mark.parametrize("compiler", [
    *(f"{name} {level} {position}" for name in ("gcc", "clang") for level in ("-O0", "-O2", "-Os")
      for position in ("-fPIE -pie", "-fno-pie -no-pie")),
    "gcc -O2 -fcf-protection -fno-plt", "gcc -O3 -flto -Wl,-z,now", "gcc -O2 -Wl,--build-id=none",
    "clang -O2 -fcf-protection -fno-plt"])
def test_shapes(compiler: str) -> None:
    program = build("shapes.c", compiler=compiler)
    record(program)
    calls = read_calls()
    check_shapes(calls, has_room_in_tiny="-Os" not in compiler)
    assert "libc:malloc" in calls.marked
    run("strip", program, "-o", "stripped")
    record("./stripped")
    stripped = read_calls(symbols=program)
    assert (stripped.counts, stripped.marked) == (calls.counts, calls.marked)


@pytest.mark.parametrize("compiler", [
    *(f"{AARCH64.gcc} {flags}" for flags in (
        "-O0", "-O2", "-Os -fno-pie -no-pie", "-O2 -mbranch-protection=standard -fno-plt",
        "-O2 -freorder-blocks-and-partition -Wl,-z,now")),
    *(f"clang --target={AARCH64.triple} {flags}" for flags in (
        "-O0", "-Os", "-O2 -mbranch-protection=standard -fno-plt"))])
def test_shapes_on_aarch64(aarch64: Target, compiler: str) -> None:
    check_shapes(aarch64.calls(build("shapes.c", compiler=compiler)), has_room_in_tiny=True)


def test_the_c_library_is_counted_on_request() -> None:
    program = build("shapes.c")
    assert "with_cold_part.cold" in run("nm", program).stdout
    for choice in ("all", "libc", "m,c", "libc.so.6"):
        messages = record(program, choice=choice).stderr
        assert ("no process loaded a module named m\n" in messages) == (choice == "m,c")
        calls = read_calls()
        calls.assert_exact({**SHAPES, "libc:qsort": {"sort": 10}})
        assert calls.callers("libc:malloc") == {"imports": 10, "allocate": 10}
        assert "libc:malloc" not in calls.marked
        # The runtime looks up symbols as it starts, and the program never does.
        assert not [pair for pair in calls.counts if "_dl_catch" in "".join(pair)]


LIBRARY_CALLS = {
    "libwork:library_work": {"main": 16000, "tail": 5000},
    "libwork:helper": {"libwork:library_work": 21000, "libwork:on_load": 1},
    "callback": {"libwork:library_work": 21000},
}


def build_library_user(compiler: str, library_flags: Sequence[str] = (),
                       program_flags: Sequence[str] = ()) -> Path:
    build("library.c", "-shared", "-fPIC", *library_flags, compiler=compiler, output="libwork.so")
    return build("library_user.c", "-L.", "-lwork", f"-Wl,-rpath,{Path.cwd()}", *program_flags,
                 compiler=compiler)


@pytest.mark.parametrize("flags", ["-Wl,-z,lazy", "-Wl,-z,now", "-fno-plt", "-fno-pie -no-pie"])
def test_calls_into_a_library(target: Target, flags: str) -> None:
    program = build_library_user(target.compiler, program_flags=flags.split())
    target.calls(program).assert_exact(LIBRARY_CALLS)


def test_lazy_binding_in_a_module_that_asks_for_bti(aarch64: Target) -> None:
    """The module has no startup files, since those of some systems would take away its mark."""
    linking = ["-L.", f"-Wl,-rpath,{Path.cwd()},-z,lazy"]
    build("library.c", "-shared", "-fPIC", compiler=aarch64.compiler, output="libwork.so")
    user = build("library_user.c", "-shared", "-fPIC", "-nostartfiles", *linking, "-lwork",
                 compiler=aarch64.compiler, output="libuser.so")
    assert "BTI" in run("readelf", "--notes", user).stdout
    run(AARCH64.gcc, *linking, "-luser", "-o", "prog")
    assert aarch64.calls("./prog").total("libwork:library_work") == 21000


@pytest.mark.parametrize("library_flags, program_flags", [
    (["-pg"], []), ([], ["-pg"]), (["-pg"], ["-pg"]), ([], ["-pg", *SHARED])])
def test_code_with_pg_is_counted_once(library_flags: list[str], program_flags: list[str]) -> None:
    record(build_library_user("gcc -O2", library_flags, program_flags))
    graph = call_graph(arcprof("-b", "gmon.out").stdout)
    assert [graph[name].calls for name in ("library_work", "helper", "callback", "tail")] == [
        21000, 21001, 21000, 5000]
    assert not {name for name in read_calls().marked if not name.startswith("libc:")}


def test_a_program_with_its_own_runtime_says_what_is_missing() -> None:
    messages = record(build_library_user("gcc -O2", [], ["-pg", *ARCHIVE])).stderr
    assert "only its code with -pg was counted because it has a runtime of its own" in messages
    assert read_calls().total("callback") == 21000


def test_frequent_callers(target: Target) -> None:
    target.calls(target.processes, "frequent_callers").assert_exact(
        {"pointed_to": {"frequent_callers": 20000, "indirect_tail": 10000}})


def test_each_thread_has_its_own_counts(target: Target) -> None:
    calls = target.calls(target.processes, "two_threads")
    calls.assert_exact({**work(10000), "work": {"first_thread": 1, "second_thread": 1}})
    for callee in ("leaf", "pointed_to"):
        assert sorted(calls.threads["work", callee].values()) == [3000, 7000]


def test_short_threads(native: Target) -> None:
    calls = native.calls(native.processes, "many_threads")
    calls.assert_exact(work(10000))
    assert calls.total("short_thread") == 200


def test_racing_threads_lose_no_call(target: Target) -> None:
    calls = target.calls(target.processes, "racing_threads", str(target.race))
    calls.assert_exact(work(4 * target.race))
    assert list(calls.threads["work", "leaf"].values()) == [target.race] * 4


def test_thousands_of_threads_at_once(native: Target) -> None:
    native.calls(native.processes, "crowd", "10").assert_exact(work(30000))


def test_signal_handlers_lose_no_call(target: Target) -> None:
    rounds, signals = map(int, target.record(target.processes, "signals").stdout.split())
    calls = read_calls()
    calls.assert_exact(work(rounds))
    assert calls.total("on_signal") == signals


@pytest.mark.parametrize("scenario", ["with_fork", "without_fork_handlers", "with_clone"])
def test_a_child_has_its_own_counts(target: Target, scenario: str) -> None:
    calls = target.calls(target.processes, scenario, str(target.race))
    calls.assert_exact(work(4 * target.race))
    assert sorted(calls.threads["work", "leaf"].values()) == [target.race, 3 * target.race]


def test_exec(native: Target) -> None:
    native.calls(native.processes, "with_exec").assert_exact(work(40000))


def test_counts_survive_a_kill(target: Target) -> None:
    calls = target.calls(target.processes, "killed", status=-signal.SIGKILL)
    calls.assert_exact(work(10000))
    assert calls.callers("libc:getppid") == {"killed": 1}


@pytest.mark.parametrize("scenario, first, second, loads", [
    ("plugins", 15000, 18007, (3, 4)), ("plugins_of_another_thread", 5000, 5000, (1, 1))])
def test_plugins(target: Target, scenario: str, first: int, second: int,
                 loads: tuple[int, int]) -> None:
    for number, name in enumerate(["first", "second"]):
        build("library.c", "-shared", "-fPIC", f"-Wl,--build-id=0x{number:040}",
              compiler=target.compiler, output=f"{name}.so")
    calls = target.calls(target.processes, scenario)
    calls.assert_exact({
        "callback": {"first:library_work": first, "second:library_work": second},
        "first:helper": {"first:library_work": first, "first:on_load": loads[0]},
        "second:helper": {"second:library_work": second, "second:on_load": loads[1]}})
    assert [calls.total(f"{name}:library_work") for name in ("first", "second")] == [first, second]


def test_a_plugin_in_another_namespace_puts_counts_in_doubt(native: Target) -> None:
    build("library.c", "-shared", "-fPIC", output="first.so")
    assert "through dlmopen()" in native.record(native.processes, "other_namespace").stderr
    assert "first:helper" in read_calls().marked


def test_stop_and_start(target: Target) -> None:
    target.calls(target.processes, "stop_and_start").assert_exact(work(10000))


def test_reset(native: Target) -> None:
    """QEMU ignores MADV_REMOVE, which clears the counters."""
    native.calls(native.processes, "reset").assert_exact(work(10000))


@pytest.mark.parametrize("scenario", ["retry", "retry_on_signal_stack", "skip", "simple_handler",
                                      "address_of_instruction", "bad_pointer"])
def test_a_handler_sees_a_fault_in_the_programs_own_code(target: Target, scenario: str) -> None:
    program = build("faults.c", compiler=target.compiler)
    calls = target.calls(program, scenario)
    assert calls.total("store") + calls.total("trap") + calls.total("dispatch") == 1


@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O2 -fno-pie -no-pie", "-O2 -fno-plt"])
def test_a_program_that_copies_its_code_is_left_alone(target: Target, flags: str) -> None:
    program = build("copier.c", *flags.split(), compiler=target.compiler)
    assert "not counted because it copies its own code" in target.record(program).stderr


def test_samples_in_stubs_are_the_profilers(target: Target) -> None:
    """A sample in a moved instruction is its function's, and has a whole stack."""
    target.record(target.processes, "sampled", str(40 * target.race))
    dump = arcprof("dump", "gmon.out").stdout
    # The threads of a statically linked emulator are in the profile too, under another program.
    threads = "|".join(re.findall(r"^thread id=(\d+) program=0 ", dump, re.MULTILINE))
    frames = "\n".join(re.findall(rf"^frame .* thread=(?:{threads})\b", dump, re.MULTILINE))
    assert "address=profiler" in frames and not re.search(r"address=(cut|\?)", frames)
    graph = call_graph(arcprof("-b", "gmon.out").stdout)
    seconds = sum(graph[name].self_seconds for name in ("work", "leaf", "pointed_to"))
    assert seconds > 0 and graph["sampled"].children_seconds == pytest.approx(seconds, abs=0.021)
    assert {*graph["leaf"].callers, *graph["pointed_to"].callers} == {"work"}
    assert set(graph["work"].callers) == {"sampled"}


@pytest.mark.parametrize("compiler", ["g++ -O0", "g++ -O2", "g++ -Os"])
def test_exceptions_and_coroutines(compiler: str) -> None:
    program = build("cpp/exceptions.cpp", "-std=c++20", "-fnon-call-exceptions", compiler=compiler)
    record(program, choice="all" if "-O2" in compiler else "")
    calls = read_calls()
    calls.assert_exact({"thrower": {"middle": 10}, "load": {"middle": 3},
                        "clean_up": {"middle": 13}, "middle": {"main": 13}})
    assert calls.total("resumed") == 10


@pytest.mark.parametrize("compiler", ["gcc -O2", "clang -O2"])
def test_openmp(compiler: str) -> None:
    record(build("parallel.c", "-fopenmp", compiler=compiler), "loop")
    calls = read_calls()
    calls.assert_exact(work(10000))
    assert list(calls.threads["work", "leaf"].values()) == [2500] * 4


def test_rust() -> None:
    run("rustc", "-O", PROGRAMS / "calls.rs", "-o", "prog")
    record("./prog")
    read_calls().assert_exact({"leaf": {"direct": 100, "indirect": 50, "fail": 1}})


def test_fortran() -> None:
    run("gfortran", "-O2", "-fno-inline", "-fno-ipa-cp", "-fno-ipa-sra",
        PROGRAMS / "calls.f90", "-o", "prog")
    assert record("./prog").stdout == "150\n"
    read_calls().assert_exact({"leaf_": {"MAIN__": 100, "apply_": 50}})


def test_memory_follows_the_sites_that_ran() -> None:
    """All of a thread's counters would take 1,600 KiB."""
    kibibytes = int(record(build("many_sites.c"), "measure").stdout)
    assert 64 * 4 <= kibibytes <= 64 * 24
    read_calls().assert_exact(work(640))
