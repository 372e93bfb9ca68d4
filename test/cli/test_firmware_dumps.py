"""Every form in which a profile leaves a microcontroller, ours and other profilers'."""

import os
import pty
import random
import re
import subprocess
import tty
from pathlib import Path
from typing import Callable

import pytest

from support.commands import ARCPROF, Word, arcprof, run
from support.foreign_dumps import (bin_counts, bsd_parts, espressif_partition, framed_lines,
                                   hexdump_rows, nuclei_lines, nuttx_lines)
from support.report_text import flat_profile
from support.synthetic import (I386, POWERPC, X86_64, Program, Target, arc_records,
                               histogram_record, tile, write_executable, write_profile)

LOGS = ["framed", "drained", "nuttx", "syslog", "nuclei"]
Rows = dict[str, tuple[float, int]]


def make_program(target: Target = I386, scale: int = 1) -> Program:
    """Writes a.out and its gmon.out."""
    program = Program(tile(["main", "hot", "warm", "cold", "spare"], size=272), target, rate=1000)
    program.sample("hot", 7500 * scale)
    program.sample("warm", 2500 * scale)
    for caller, callee, count in [("main", "hot", 0x20626120), ("main", "warm", 20),
                                  ("hot", "cold", 7), ("warm", "cold", 5), ("main", "cold", 1)]:
        program.call(caller, callee, count * scale)
    program.write()
    return program


def expected(scale: int = 1) -> Rows:
    return {"hot": (7.5 * scale, 0x20626120 * scale), "warm": (2.5 * scale, 20 * scale),
            "cold": (0, 13 * scale)}


def rows(report: str) -> Rows:
    return {name: (row.seconds, row.calls or 0) for name, row in flat_profile(report).items()}


def log_lines(kind: str, target: Target = I386, scale: int = 1) -> list[str]:
    program = make_program(target, scale)
    gmon, arcs = Path("gmon.out").read_bytes(), arc_records(program.arcs, target)
    bsd = bsd_parts(program)
    return {"framed": framed_lines(gmon), "drained": framed_lines(gmon[:-len(arcs)], arcs),
            "nuttx": nuttx_lines(b"".join(bsd)), "syslog": hexdump_rows(b"".join(bsd), "  "),
            "nuclei": nuclei_lines(bsd)}[kind]


def text_of(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def save(lines: list[str]) -> None:
    Path("log").write_text(text_of(lines))


def check(profile: Word, wanted: Rows) -> str:
    """Also has GNU gprof read the rewritten profile. Returns the report's notices."""
    result = arcprof("-b", "-p", "a.out", profile)
    assert rows(result.stdout) == wanted
    arcprof("rewrite", "-o", "rewritten", profile)
    assert rows(run("gprof", "-b", "-p", "a.out", "rewritten").stdout) == wanted
    return result.stderr


@pytest.mark.parametrize("target", [I386, X86_64, POWERPC], ids=["32", "64", "big-endian"])
@pytest.mark.parametrize("kind", LOGS)
def test_clean_log(kind: str, target: Target) -> None:
    save(["booting", *log_lines(kind, target), "nsh> "])
    assert "dump" not in check("log", expected())


def with_chatter(lines: list[str]) -> list[str]:
    chatter = ["wifi: added 12", "tick 1234", "heap at 0x20001000", "[net] 10 20 30", "",
               "ptr=0000000080001234", "2000  12 packets"]
    return [line for i, own in enumerate(lines) for line in (own, chatter[i % len(chatter)])]


def prefixed(prefix: str, suffix: str = "") -> Callable[[list[str]], bytes]:
    return lambda lines: text_of([prefix.format(i) + line + suffix
                                  for i, line in enumerate(lines)]).encode()


TERMINALS: dict[str, Callable[[list[str]], bytes]] = {
    "crlf": prefixed("", "\r"),
    "cr-cr-lf": prefixed("", "\r\r"),
    "cr": lambda lines: "\r".join([*lines, ""]).encode(),
    "colour": prefixed("\x1b[0;32m", "\x1b[0m\x1b[K"),
    "title": prefixed("\x1b]0;tty\x07\x1b(B"),
    "stamps": prefixed("[2024-05-10 12:00:10.{:04}] "),
    "uptime": prefixed("[{:5}.000010] [CPU0] "),
    "bare-stamps": prefixed("12:00:10.{:03} -> "),
    "prompt": prefixed("nsh> "),
    "blanks": prefixed("  ", "  "),
    "trimmed": lambda lines: text_of([line.rstrip() for line in lines]).encode(),
    "upper": lambda lines: text_of(lines).upper().encode(),
    "chatter": lambda lines: text_of(with_chatter(lines)).encode(),
    "stamped-chatter": lambda lines: prefixed("[{:6}.5] ")(with_chatter(lines)),
    "reset-noise": lambda lines: b"\0\xff\xfe\x1b\x80\n" + text_of(lines).encode() + b"\0\xe0",
    "bom": lambda lines: text_of(lines).encode("utf-8-sig"),
    "utf-16": lambda lines: text_of(lines).encode("utf-16"),
    "no-last-newline": lambda lines: "\n".join(lines).encode(),
}


@pytest.mark.parametrize("kind", LOGS)
def test_logs_as_terminals_save_them(kind: str) -> None:
    lines = log_lines(kind)
    for name, terminal in TERMINALS.items():
        Path(name).write_bytes(terminal(lines))
        assert rows(arcprof("-b", "-p", "a.out", name).stdout) == expected(), name


def refused_line() -> int:
    result = arcprof("a.out", "log", status=1)
    found = re.search(r"log: line (\d+): ", result.stderr)
    assert found and not result.stdout, result.stderr
    return int(found[1])


@pytest.mark.parametrize("kind", ["drained", "nuttx", "syslog"])
def test_any_lost_line_is_named(kind: str) -> None:
    lines = log_lines(kind)
    # A hexdump's first line holds no data, or else is all that marks it as a gmon.out.
    for lost in range(kind != "drained", len(lines)):
        save(lines[:lost] + lines[lost + 1:])
        assert refused_line() in (lost, lost + 1), lines[lost]


@pytest.mark.parametrize("target", [I386, X86_64], ids=["32", "64"])
def test_lost_nuclei_lines(target: Target) -> None:
    """A whole arc can vanish without a trace, but on 64 bits that takes two lines."""
    lines = log_lines("nuclei", target)
    for lost in range(1, len(lines) - 4 - (5 if target == I386 else 0)):
        save(lines[:lost] + lines[lost + 1:])
        assert refused_line() >= lost


def test_any_garbled_character_of_ours_is_named() -> None:
    lines, rng = log_lines("drained"), random.Random(1)
    for _ in range(120):
        number = rng.randrange(len(lines))
        line = lines[number].rstrip()
        at = rng.randrange(len(line))
        other = rng.choice([c for c in ["", "0", "7", "a", "d", "e", "?", "text"] if c != line[at]])
        garbled = line[:at] + other + line[at + 1:]
        save([*lines[:number], garbled, *lines[number + 1:]])
        assert abs(refused_line() - (number + 1)) <= 1, garbled


@pytest.mark.parametrize("kind", ["nuttx", "syslog", "nuclei"])
def test_garbled_foreign_lines_are_named(kind: str) -> None:
    lines = log_lines(kind)
    for number in (8, len(lines) - 6):
        line = lines[number]
        for garbled in (line[:12] + "#" + line[13:], line[:12] + line[13:], line[:13] + "[net] up"):
            save([*lines[:number], garbled, *lines[number + 1:]])
            assert refused_line() == number + 1, garbled


def test_hexdump_digits_must_agree_with_their_text() -> None:
    lines = [line.replace("20 61 62 20", "20 61 63 20") for line in log_lines("nuttx")]
    save(lines)
    assert "20 61 63 20" in lines[refused_line() - 1]


@pytest.mark.parametrize("kind", LOGS)
def test_several_dumps(kind: str) -> None:
    first, second, third = (log_lines(kind, scale=scale) for scale in (1, 2, 3))
    save(first + second + third[:len(third) // 2])
    notices = check("log", expected(2))
    assert "using dump 2 of 3" in notices and "the rest of the dump is missing" in notices
    assert rows(arcprof("-b", "--dump=1", "a.out", "log").stdout) == expected(1)
    assert "log: line" in arcprof("--dump=3", "a.out", "log", status=1).stderr
    assert "only 3" in arcprof("--dump=4", "a.out", "log", status=1).stderr


def test_lines_of_two_runs_never_pass_for_one() -> None:
    first, second = log_lines("drained", scale=1), log_lines("drained", scale=2)
    for joint in (1, 3, len(first) - 3):
        save(first[:joint] + second[joint:])
        refused_line()


def test_a_hexdump_of_the_tagged_layout() -> None:
    make_program()
    save([*nuttx_lines(Path("gmon.out").read_bytes(), "/tmp/profile"), "nsh> "])
    check("log", expected())


def test_a_hexdump_that_may_have_gone_on() -> None:
    save(log_lines("nuttx")[:-3])
    assert "may be missing" in arcprof("a.out", "log").stderr


def test_drained_arcs_without_a_dump() -> None:
    save(log_lines("drained")[:2])
    assert "no arcprof_dump() followed" in arcprof("a.out", "log", status=1).stderr


def test_other_data_in_the_log_is_ignored() -> None:
    coverage = ["Dump coverage data start", "ab" * 20, "CREATE: a.gcda",
                "Dump coverage data finish"]
    other_file = nuttx_lines(bytes(range(200)), "/etc/passwd")
    for kind in ("nuclei", "nuttx"):
        save(coverage + other_file + log_lines(kind) + coverage + other_file)
        assert "dump" not in check("log", expected())


def test_a_log_inside_a_log_is_refused() -> None:
    save(framed_lines(text_of(log_lines("framed")).encode()))
    assert "log, lines 1 to" in arcprof("a.out", "log", status=1).stderr


@pytest.mark.parametrize("way_in", ["pipe", "serial"])
@pytest.mark.parametrize("kind", ["drained", "nuttx", "nuttx-full-row", "nuclei"])
def test_reading_ends_with_the_dump_though_the_board_stays_on(kind: str, way_in: str) -> None:
    lines = log_lines(kind.split("-")[0])
    if kind == "nuttx-full-row":
        data = b"".join(bsd_parts(make_program()))
        while len(data) % 16:
            data += I386.pack("WWW", 0, 0, 0)
        lines = nuttx_lines(data)
    board, host = pty.openpty() if way_in == "serial" else os.pipe()[::-1]
    if way_in == "serial":
        tty.setraw(host)
    path = os.ttyname(host) if way_in == "serial" else "-"
    with subprocess.Popen([ARCPROF, "-b", "-p", "a.out", path], stdout=subprocess.PIPE, text=True,
                          stdin=host if way_in == "pipe" else subprocess.DEVNULL) as reader:
        try:
            for line in lines:
                os.write(board, f"{line}\r\n".encode())
            os.write(board, b"nsh> \x1b[K")
            assert rows(reader.communicate(timeout=60)[0]) == expected()
        finally:
            os.close(board)
            os.close(host)


def test_a_saved_log_is_read_to_its_end_though_its_pipe_stalls() -> None:
    other = Program(tile(["main", "hot"], size=256), I386)
    other.call("main", "hot", 1)
    other.write()
    first = framed_lines(Path("gmon.out").read_bytes()) + ["chatter"] * 1000
    Path("first").write_text("\n".join(first) + "\n", encoding="ascii")
    Path("last").write_text("\n".join(log_lines("drained")) + "\n", encoding="ascii")
    result = run("sh", "-c", '{ cat first; sleep 1.2; cat last; } | "$0" -b -p a.out -', ARCPROF)
    assert rows(result.stdout) == expected()


def test_espressif_partition() -> None:
    program = make_program()
    partition = espressif_partition(Path("gmon.out").read_bytes())
    Path("partition").write_bytes(partition)
    check("partition", expected())
    write_executable("a.out", program.symbols, I386, section=".flash.text")
    assert rows(arcprof("-b", "a.out", "partition").stdout) == expected()
    for data, cause in [(partition[:100], "read all of it"), (b"\xff" * 4096, "erased")]:
        Path("partition").write_bytes(data)
        assert cause in arcprof("a.out", "partition", status=1).stderr


def test_xilinx() -> None:
    program = Program(tile(["main", "hot", "spare"], size=256), I386, bin_bytes=16, rate=10000)
    program.sample("hot", 30000)
    program.call("main", "hot", 5)
    program.write()
    assert "too wide" not in check("gmon.out", {"hot": (3, 5)})


def test_psp_bins_of_32_bits_from_the_start_of_text() -> None:
    program = Program(tile(["main", "hot", "warm", "spare"], start=0), I386, rate=1000)
    program.sample("hot", 70000)
    program.sample("warm", 30000)
    program.call("main", "hot", 3)
    Path("psp").write_bytes(b"".join(bsd_parts(program, "I", spare=b"")))
    wanted: Rows = {"hot": (70, 3), "warm": (30, 0)}
    write_executable("a.out", program.symbols, I386)
    check("psp", wanted)
    write_executable("a.out", tile(["main", "hot", "warm", "spare"], start=0x08804000), I386)
    assert rows(arcprof("-b", "-p", "a.out", "psp").stdout) == wanted


def openocd_file(target: Target, low: int, high: int, bins: list[int]) -> bytes:
    """Its addresses have 32 bits and its bins are little-endian, whatever the target."""
    narrow = Target(4, target.order, target.machine)
    head = histogram_record(low, high, bins, narrow, rate=1000)[:-2 * len(bins)]
    return narrow.pack("4sI12x", b"gmon", 1) + head + I386.pack(f"{len(bins)}H", *bins)


@pytest.mark.parametrize("target", [I386, X86_64, POWERPC], ids=["32", "64", "big-endian"])
@pytest.mark.parametrize("text_mode", [False, True], ids=["binary", "text-mode"])
def test_openocd(target: Target, text_mode: bool) -> None:
    program = make_program(target)
    program.samples = {program.address("hot") + 20 + 2 * i: 10 for i in range(75)}
    program.samples |= {program.address("warm") + 20 + 2 * i: 10 for i in range(25)}
    low, high = min(program.samples), max(program.samples) + 1
    bins = [0] * ((high - low) // 2)
    for address, count in program.samples.items():
        bins[(address - low) * len(bins) // (high - low)] += count
    data = openocd_file(target, low, high, bins)
    Path("ocd").write_bytes(data.replace(b"\n", b"\r\n") if text_mode else data)
    wanted: Rows = {"hot": (0.75, 0), "warm": (0.25, 0)}
    assert rows(arcprof("-b", "-p", "a.out", "ocd").stdout) == wanted
    if target == I386:  # otherwise only the executable shows that the file is not what it says
        check("ocd", wanted)


def test_openocd_with_many_histograms() -> None:
    program = make_program()
    low, _, bins = bin_counts(program, 2)
    write_profile("ocd", *(histogram_record(low + 2 * i, low + 2 * i + 8, bins[i:i + 4], I386, 1000)
                           for i in range(0, len(bins), 4)), target=I386)
    check("ocd", {"hot": (7.5, 0), "warm": (2.5, 0)})


def test_bins_too_wide_are_pointed_out() -> None:
    low = make_program().address("hot")
    Path("ocd").write_bytes(openocd_file(I386, low, 0x20000001, [1000, *[0] * 131070, 1]))
    assert "too wide to tell functions apart" in arcprof("-b", "a.out", "ocd").stderr
