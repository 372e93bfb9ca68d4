"""profil(), sprofil() and monitor() in programs whose answers are known by construction."""

import struct
from pathlib import Path
from typing import Sequence

import pytest

from support.commands import ARCHIVE, CASES, ROOT, SHARED, Word, arcprof, build_case, run
from support.machines import ARM
from support.report_text import call_counts

PROGRAMS = ROOT / "test" / "programs" / "classic"
PROFIL_USER, MONITOR_USER = PROGRAMS / "profil_user.c", PROGRAMS / "monitor_user.c"
MONITORED_CALLS = {"major": 3, "minor": 2, "tick": 1000, "tick_often": 2}


def build(source: Path, *flags: Word, runtime: Sequence[str] = tuple(ARCHIVE)) -> None:
    run("gcc", "-O2", "-pthread", f"-I{CASES}", source, *flags, *runtime, "-o", "prog")


def figures(*command: Word) -> dict[str, int]:
    return {name: int(value) for name, value in map(str.split, run(*command).stdout.splitlines())}


def check_ticks(ticks: dict[str, int]) -> None:
    """0.45 s and 0.15 s, at 100 ticks a second."""
    assert ticks["major"] == pytest.approx(45, abs=8), ticks
    assert ticks["minor"] == pytest.approx(15, abs=6), ticks


def summary(*operands: Word) -> dict[str, tuple[float, int]]:
    """The percentage and the calls of each row of prof."""
    rows = [line.replace("%", "").split() for line in
            arcprof("prof", "-a", *operands).stdout.splitlines()]
    return {row[0]: (float(row[1]), int(row[2]) if row[2:] else 0) for row in rows}


def calls(*operands: Word) -> dict[str, int]:
    places = arcprof("prof", "-ac", *operands).stdout.split()
    return {place.split("+")[0]: int(count) for count, place in zip(places[::2], places[1::2])}


@pytest.mark.parametrize("runtime", [ARCHIVE, SHARED], ids=["archive", "shared"])
def test_profil_without_pg_fills_the_buffer_and_writes_no_file(runtime: list[str]) -> None:
    build(PROFIL_USER, runtime=runtime)
    check_ticks(figures("./prog", "shares"))
    assert figures("./prog", "scale_zero")["all"] == 0
    assert [path.name for path in Path().iterdir()] == ["prog"]


def test_profil_fills_the_bins_that_glibc_fills() -> None:
    shares = []
    for runtime in (tuple(ARCHIVE), ()):
        build(PROFIL_USER, runtime=runtime)
        ticks = figures("./prog", "shares", "0x6000")
        assert ticks["major"] + ticks["minor"] == ticks["all"] > 20
        shares.append(ticks["major"] / ticks["all"])
    assert shares[0] == pytest.approx(shares[1], abs=0.2)


def test_profil_works_beside_pg_in_all_threads() -> None:
    build(PROFIL_USER, "-pg")
    check_ticks(figures("./prog", "threads"))
    percent, count = summary("prog", "gmon.out")["major"]
    assert percent == pytest.approx(75, abs=10) and count == 2


def test_profil_saturates_and_leaves_the_program_alone() -> None:
    build(PROFIL_USER)
    assert figures("./prog", "saturation") == {"least": 65534, "most": 65535}
    assert figures("./prog", "exec") == {"survived": 1}
    after = figures("./prog", "own_timer")
    assert (after["expiries"], after["handler"], after["interval"]) == (1, 1, 77)
    assert after["major"] == pytest.approx(30, abs=8)


def test_sprofil_restarts_and_catches_what_is_outside_its_regions() -> None:
    build(PROFIL_USER)
    ticks = figures("./prog", "regions")
    check_ticks(ticks)
    assert ticks["period"] == 10000


@pytest.mark.parametrize("linking", [[], ["-static"]], ids=["pie", "static"])
def test_monitor_counts_calls_and_time(linking: list[str]) -> None:
    build(MONITOR_USER, "-pg", *linking)
    run("./prog", "stop", "1000000" if linking else "20000", "10", env={"ARCPROF_HZ": "1000"})
    assert Path("mon.out").read_bytes() == Path("buffer").read_bytes()
    assert calls("prog") == MONITORED_CALLS
    rows = summary("prog")
    assert (rows["major"][0], rows["minor"][0]) == pytest.approx((75, 25), abs=10)
    ticks = sum(int(line.split()[0]) for line in arcprof("prof", "-b", "prog").stdout.splitlines())
    assert ticks == pytest.approx(60, abs=10)
    assert call_counts(arcprof("-b", "prog", "mon.out").stdout) == MONITORED_CALLS
    assert call_counts(arcprof("-b", "prog", "gmon.out").stdout)["tick"] == 2000


def test_monitor_without_pg_has_time_alone() -> None:
    build(MONITOR_USER, runtime=SHARED)
    run("./prog", "stop", "4000", "10")
    percent, count = summary("prog")["major"]
    assert percent == pytest.approx(75, abs=12) and count == 0
    assert not Path("gmon.out").exists()


def test_monitor_writes_at_exit_and_loses_no_call() -> None:
    build(MONITOR_USER, "-pg")
    for ending, size, slots in (("exit", 1116, 10), ("from_2", 1117, 10), ("exit", 1116, 1)):
        run("./prog", ending, str(size), str(slots))
        assert calls("prog") == MONITORED_CALLS
        assert struct.unpack_from("<3I", Path("mon.out").read_bytes())[2] == max(slots, 4)
        Path("mon.out").unlink()


def test_the_mon_out_of_an_earlier_build_is_refused() -> None:
    build(MONITOR_USER, "-pg")
    run("./prog", "exit", "4000", "10")
    build(MONITOR_USER, "-pg", "-O0")
    result = arcprof("prof", "prog", status=1)
    assert result.stdout == "" and "mon.out does not match prog" in result.stderr


@pytest.mark.parametrize("rate", ["", "2000"])
def test_a_forked_child_has_a_mon_out_of_its_own(rate: str) -> None:
    build(MONITOR_USER, "-pg")
    run("./prog", "fork", "4000", "10", env={"ARCPROF_HZ": rate})
    assert calls("prog") == MONITORED_CALLS
    assert [calls("prog", path) for path in Path().glob("mon.out.*")] == \
        [{"tick": 500, "tick_often": 1}] * 2


def test_a_buffer_that_is_too_small_is_refused_untouched() -> None:
    build(MONITOR_USER, "-pg")
    for size, slots in ((0, 0), (11, 0), (40, 10), (93, 10), (4000, 2**61), (4000, 2**64 - 1)):
        result = run("./prog", "exit", str(size), str(slots))
        assert "No buffer space" in result.stdout and "too small" in result.stderr
        assert not Path("mon.out").exists()


def test_profil_and_monitor_on_32_bits() -> None:
    run("cmake", "-S", ROOT, "-B", "arm", "--toolchain",
        ROOT / "cmake" / "toolchains" / "linux-arm.cmake")
    run("cmake", "--build", "arm")
    flags = ["-O2", "-pthread", f"-I{CASES}", f"-I{ROOT / 'include'}", "arm/libarcprof.a", "-oprog"]
    run(ARM.gcc, PROFIL_USER, *flags)
    ticks = figures(*ARM.emulator, "./prog", "shares")
    assert ticks["all"] > 35 and ticks["major"] / ticks["all"] == pytest.approx(0.75, abs=0.12)
    # With this many bins, V9's own monitor() would have left two readings.
    run(ARM.gcc, MONITOR_USER, "-pg", *flags)
    run(*ARM.emulator, "./prog", "stop", "1000000", "10")
    assert calls("prog") == MONITORED_CALLS
    rows = summary("prog")
    assert rows["major"][0] > 2 * rows["minor"][0] > 0


def test_a_program_may_have_a_monitor_of_its_own() -> None:
    Path("own.c").write_text("int monitor = 7, profil = 1;\n"
                             "int main(void) { return monitor + profil; }\n", encoding="ascii")
    build(Path("own.c"), "-pg")
    run("./prog", status=8)


def test_prof_gives_the_stack_depth_and_library_time_of_a_gmon_out() -> None:
    build_case("cycle.c")
    run("./prog")
    first = arcprof("prof", "-s", "prog").stdout.splitlines()[0]
    assert first.endswith(" bytes stack used") and 4000 * 16 <= int(first.split()[0]) < 1 << 20
    build_case("libc_time.c")
    run("./prog")
    assert summary("prog")["libc.so.6"][0] == pytest.approx(80, abs=10)
