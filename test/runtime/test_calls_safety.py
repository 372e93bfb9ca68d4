"""`record --calls` does a program no harm, and says why when it cannot count."""

import os
import platform
import re
import shutil
from pathlib import Path

import pytest

from support.commands import ARCPROF, CASES, Word, arcprof, run
from support.counted_calls import build, read_calls, record, work
from support.recording import build_go_tool

POLICY = "its calls were not counted because a security policy forbids changing code"
PLANS = Path("cache/arcprof/plans")


@pytest.fixture(scope="module", name="built")
def built_fixture(tmp_path_factory: pytest.TempPathFactory) -> list[Path]:
    folder = tmp_path_factory.mktemp("policies")
    return [build("policies.c", output=folder / "prog"),
            build("library.c", "-shared", "-fPIC", output=folder / "first.so")]


@pytest.fixture(autouse=True)
def copy_programs(built: list[Path], in_empty_directory: None) -> None:
    for path in built:
        shutil.copy(path, ".")


def test_no_page_is_writable_and_executable_and_no_file_changes() -> None:
    def state() -> list[tuple[bytes, int]]:
        return [(path.read_bytes(), path.stat().st_ctime_ns)
                for path in (Path("prog"), Path("first.so"))]

    before = state()
    record("./prog", "all_but_one", "-1", choice="all",
           before=["strace", "-f", "-o", "trace", "-e", "mmap,mprotect,pkey_mprotect,openat"])
    trace = Path("trace").read_text("utf-8")
    assert len(re.findall(r"mprotect\(.*PROT_READ\|PROT_EXEC", trace)) > 6
    assert "PROT_WRITE|PROT_EXEC" not in trace
    written = re.findall(r'"([^"]*(?:prog|\.so[.\d]*))", O_(?:WRONLY|RDWR)', trace)
    # If other users cannot read the runtime where it was built, the recorder makes a copy of it.
    assert all(re.search(r"/arcprof-\w{6}/libarcprof\.so$", path) for path in written), written
    assert state() == before
    read_calls().assert_exact({"first:helper": {"first:library_work": 1, "first:on_load": 1}})


def count_plainly() -> None:
    assert "counted" not in record("./prog", "plain").stderr
    read_calls().assert_exact(work(10000))


def only_plan() -> Path:
    [plan] = PLANS.iterdir()
    return plan


def test_a_plan_is_kept_in_private_and_used_again() -> None:
    count_plainly()
    assert (PLANS.stat().st_mode & 0o777, only_plan().stat().st_mode & 0o777) == (0o700, 0o400)
    os.link(only_plan(), "first_plan")
    count_plainly()
    assert only_plan().samefile("first_plan")


def test_a_cache_that_others_can_write_to_is_not_used() -> None:
    count_plainly()
    os.link(only_plan(), "first_plan")
    only_plan().chmod(0o666)
    count_plainly()
    assert not only_plan().samefile("first_plan")
    PLANS.chmod(0o777)
    os.utime(only_plan(), (1, 1))  # A plan that is used gets the present time.
    count_plainly()
    assert only_plan().stat().st_mtime == 1


def replace_plan(content: bytes) -> None:
    plan = only_plan()
    plan.unlink()
    plan.write_bytes(content)
    plan.chmod(0o400)


def test_a_damaged_plan_is_made_again() -> None:
    count_plainly()
    whole = only_plan().read_bytes()
    middle = len(whole) // 2
    for damaged in (b"", whole[:middle],
                    whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1:]):
        replace_plan(damaged)
        count_plainly()
        assert only_plan().read_bytes() == whole


def test_the_plan_of_an_earlier_build_is_never_applied() -> None:
    count_plainly()
    earlier = only_plan().read_bytes()
    build("policies.c", compiler="gcc -O2 -fno-plt")
    count_plainly()
    assert only_plan().read_bytes() != earlier
    replace_plan(earlier)
    assert "its code in memory differs" in record("./prog", "plain").stderr
    assert not read_calls().counts


def test_stale_plans_go_when_a_new_one_is_kept() -> None:
    count_plainly()
    now = only_plan().stat().st_mtime
    for name, days in (("unused", 31), ("recent", 29)):
        (PLANS / name).touch()
        os.utime(PLANS / name, (now, now - days * 24 * 60 * 60))
    run("cp", "prog", "other")
    record("./other", "plain")
    names = {plan.name for plan in PLANS.iterdir()}
    assert len(names) == 3 and "recent" in names and "unused" not in names


def test_a_program_that_the_loader_runs_by_name() -> None:
    loader = run("readelf", "--string-dump=.interp", "prog").stdout.split()[-1]
    assert "counted" not in record(loader, "./prog", "plain").stderr
    read_calls().assert_exact(work(10000))


def test_a_library_of_data_needs_no_notice() -> None:
    run("gcc", "-shared", "-fPIC", "-xc", "-", "-o", "libdata.so", stdin="const int table[9];")
    build("policies.c", "-Wl,--no-as-needed", Path("libdata.so").resolve())
    count_plainly()


def test_under_an_emulator_of_this_machine() -> None:
    """The guest inherits the preloaded runtime. QEMU 7.2 misaligns the stack of its handlers."""
    run("gcc", "-O2", CASES / "short_run.c", "-o", "guest")
    record(f"qemu-{platform.machine()}", "./guest")
    assert read_calls().total("parse") == 1


def test_a_static_program() -> None:
    build("unchangeable.c", "-static")
    commands: list[list[Word]] = [["./prog"], ["sh", "-c", "./prog busy; true"]]
    for command in commands:
        assert "prog: its calls were not counted because it is statically linked" in record(
            *command).stderr


@pytest.mark.parametrize("cgo, reason", [(False, "it does not use the C library, as Go"),
                                         (True, "it is written in Go")])
def test_go(cgo: bool, reason: str) -> None:
    tool = build_go_tool("tool", "exe", cgo)
    result = record(tool, "10")
    assert result.stdout == run(tool, "10").stdout
    assert f"tool: its calls were not counted because {reason}" in result.stderr


@pytest.mark.parametrize("policy", ["deny_write_execute", "filter_on_execute"])
def test_a_policy_that_is_there_from_the_start(policy: str) -> None:
    messages = run("./prog", policy, env={
        "COMMAND": f"'{ARCPROF}' record --calls ./prog plain",
        "XDG_CACHE_HOME": str(Path("cache").resolve())}).stderr
    assert f"prog: {POLICY}" in messages
    assert not read_calls().counts


@pytest.mark.parametrize("policy", ["deny_write_execute", "filter_on_execute"])
def test_a_policy_that_comes_before_a_plugin(policy: str) -> None:
    messages = record("./prog", policy).stderr
    calls = read_calls()
    assert f"first.so: {POLICY}" in messages or "loaded a library" in messages
    assert calls.callers("pointed_to") == {"work": 10000}
    assert calls.callers("leaf") == {"work": 10000, "first:library_work": 1} or (
        calls.callers("leaf")["work"] == 10000 and "leaf" in calls.marked)


@pytest.mark.parametrize("flags", [[], ["-DREADS_GS"]])
def test_a_program_that_takes_the_gs_register(flags: list[str]) -> None:
    messages = record(build("policies.c", *flags), "set_gs").stderr
    assert re.search("prog: its calls .* counted because .* uses the GS register", messages)
    calls = read_calls()
    assert {callee for _, callee in calls.counts} <= calls.marked


def test_the_gs_register_is_refused_once_stubs_cannot_let_go_of_it() -> None:
    """Stubs would otherwise count in the program's memory."""
    assert "uses the GS register" in record("./prog", "set_gs_under_policy").stderr
    assert read_calls().total("pointed_to") == 20000


@pytest.mark.parametrize("limit, is_enough", [
    ("-v 400000", True), ("-v 30000", False), ("-f 100000", True), ("-f 2000", False)])
def test_limits(limit: str, is_enough: bool) -> None:
    messages = record("sh", "-c", f"./prog plain; ulimit {limit}; ./prog plain").stderr
    calls = read_calls()
    if is_enough:
        calls.assert_exact(work(20000))
    else:
        assert "not counted because there was no room for its stubs or counters" in messages
        assert calls.total("leaf") == 10000 and "leaf" in calls.marked


def test_a_plan_that_is_larger_than_a_file_may_be() -> None:
    limited: list[Word] = ["sh", "-c", 'ulimit -f 400; exec "$@"', "sh"]
    assert "not counted because" in record("./prog", "plain", choice="all", before=limited).stderr


def traced_calls(*command: Word) -> dict[str, str]:
    """The numbers and names of the system calls that `prog` and what it starts make."""
    run("strace", "-f", "-n", "-o", "trace", *command, "./prog", "all_but_one", "-1",
        env={"XDG_CACHE_HOME": str(Path("cache").resolve())})
    trace = Path("trace").read_text("utf-8")
    start = re.search(r'^(\d+) .*execve\("./prog"', trace, re.MULTILINE)
    assert start
    return dict(re.findall(rf"^{start[1]} +\[ *(\d+)\] (\w+)\(", trace[start.end():], re.MULTILINE))


def test_a_filter_may_forbid_any_system_call_of_the_patcher() -> None:
    without_calls = traced_calls(ARCPROF, "record")
    added = traced_calls(ARCPROF, "record", "--calls").items() - without_calls.items()
    assert {"socket", "memfd_create"} <= {name for _, name in added}
    for number, name in added:
        messages = record("./prog", "all_but_one", number).stderr
        calls = read_calls()
        assert calls.total("pointed_to") >= 10000 and "pointed_to" in calls.marked, name
        if name in ("socket", "memfd_create"):  # Sampling needs neither.
            assert "loaded a library" in messages and calls.total("pointed_to") == 20000
            assert " sandboxed" not in arcprof("dump", "gmon.out").stdout
