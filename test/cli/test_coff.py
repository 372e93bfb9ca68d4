"""Symbols of COFF, PE and l.out, against nm; and MinGW's gmon.out."""

import struct
from collections import defaultdict
from pathlib import Path

import pytest

from support.commands import ROOT, STORED, arcprof, run
from support.legacy import coherent_mon, lout, unix_mon
from support.report_text import call_graph, flat_profile
from support.synthetic import tile

SOURCE = ROOT / "test" / "programs" / "classic" / "windows.c"
MINGW = ["i686-w64-mingw32", "x86_64-w64-mingw32"]
DJGPP = ["coff-go32", "coff-go32-exe"]
LONG_NAME = "a_static_function_with_a_long_name"


@pytest.fixture(scope="module", name="built")
def build_executables(tmp_path_factory: pytest.TempPathFactory) -> dict[str, Path]:
    folder = tmp_path_factory.mktemp("executables")
    built = {name: folder / f"{name}.exe" for name in MINGW}
    for tools in MINGW:
        run(f"{tools}-gcc", "-O1", "-g", "-pg", SOURCE, "-o", built[tools])
    return built | {name: STORED / "djgpp" / name for name in DJGPP}


def nm(kind: str, executable: Path) -> dict[str, tuple[int, str]]:
    """Code symbols, without those named after sections: their address and letter."""
    listing = (run(f"{kind}-nm", "--defined-only", executable).stdout if kind in MINGW
               else executable.with_suffix(".nm").read_text())
    return {name: (int(address, 16), letter)
            for address, letter, name in map(str.split, listing.splitlines())
            if letter in "Tt" and not name.startswith(".")}


def write_calls_to(addresses: list[int], word_size: int) -> None:
    calls = [(address, 1) for address in addresses]
    Path("mon.out").write_bytes(unix_mon(addresses[0], addresses[-1], calls, [0], word_size))


@pytest.mark.parametrize("kind", [*MINGW, *DJGPP])
def test_symbols_are_those_of_nm(kind: str, built: dict[str, Path]) -> None:
    symbols = nm(kind, built[kind])
    end = symbols["etext"][0]
    for flags, letters in (("-c", "T"), ("-ac", "Tt")):
        names = defaultdict(set)
        for name, (address, letter) in symbols.items():
            if letter in letters and address < end:
                names[address].add(f"{name}+0")
        addresses = sorted(names)
        write_calls_to(addresses, 8 if kind.startswith("x86_64") else 4)
        places = arcprof("prof", flags, built[kind], "mon.out").stdout.split()[1::2]
        assert len(places) == len(addresses) >= 4
        assert [place for place, at in zip(places, addresses) if place not in names[at]] == []


@pytest.mark.parametrize("kind", DJGPP)
def test_reports_drop_djgpps_underscore(kind: str, built: dict[str, Path]) -> None:
    symbols = nm(kind, built[kind])
    write_calls_to([symbols[name][0] for name in ("_main", "__Z4worki")], 4)
    assert set(flat_profile(arcprof("-b", built[kind], "mon.out").stdout)) == {"main", "work(int)"}


def write_mingw_profile(tools: str, executable: Path, slide: int) -> None:
    """As MinGW's runtime writes it, with junk in every byte that it leaves unset."""
    prefix, word = ("", "Q") if tools.startswith("x86_64") else ("_", "I")
    at = {name: address + slide for name, (address, _) in nm(tools, executable).items()}
    low, high = at["__eprol"] // 4 * 4, -(-at["etext"] // 4) * 4
    main, static, eight = (at[prefix + name] for name in ("main", LONG_NAME, "eight_ch"))
    bins = [0] * ((high - low) // 4)
    bins[(static + 12 - low) // 4], bins[(eight + 12 - low) // 4] = 75, 25
    header = struct.Struct(f"<2{word}3I12s")
    arc = struct.Struct(f"<2{word}I{'4s' if word == 'Q' else '0s'}")
    Path("gmon.out").write_bytes(b"".join([
        header.pack(low, high, header.size + 2 * len(bins), 0x51879, 100, b"uninitialised"),
        struct.pack(f"<{len(bins)}H", *bins),
        arc.pack(main + 20, static + 10, 2, b"junk"), arc.pack(main + 24, eight + 10, 3, b"junk")]))


@pytest.mark.parametrize("tools, slide", [
    (MINGW[0], 0), (MINGW[0], 0x7a0000), (MINGW[0], -0x3b0000), (MINGW[1], 0),
    (MINGW[1], 0x7ff6_1234_0000 - 0x1_4000_0000)])
def test_a_mingw_profile_reads_right(tools: str, slide: int, built: dict[str, Path]) -> None:
    write_mingw_profile(tools, built[tools], slide)
    report = arcprof("-b", built[tools], "gmon.out").stdout
    assert {name: (row.seconds, row.calls) for name, row in flat_profile(report).items()} == {
        LONG_NAME: (0.75, 2), "eight_ch": (0.25, 3)}
    assert set(call_graph(report)["main"].callees) == {LONG_NAME, "eight_ch"}
    assert "eight_ch" in flat_profile(arcprof("-b", "-peight_ch", built[tools], "gmon.out").stdout)


@pytest.mark.parametrize("tools", MINGW)
def test_mingws_source_lines_are_found(tools: str, built: dict[str, Path]) -> None:
    write_mingw_profile(tools, built[tools], 0)
    assert "eight_ch (windows.c:1" in arcprof("-blp", built[tools], "gmon.out").stdout
    annotated = arcprof("-A", built[tools], "gmon.out").stdout
    assert any(line.split()[:2] == ["3", "->"] for line in annotated.splitlines())


def test_another_mingw_programs_profile_is_refused(built: dict[str, Path]) -> None:
    write_mingw_profile(MINGW[1], built[MINGW[1]], 0x10000)
    assert arcprof(built[MINGW[0]], "gmon.out", status=1).stdout == ""
    run(f"{MINGW[1]}-gcc", "-O1", "-pg", SOURCE, "-Wl,-u,__mingw_strtod", "-o", "other.exe")
    assert arcprof("other.exe", "gmon.out", status=1).stdout == ""


@pytest.mark.parametrize("kind", [*MINGW, *DJGPP, "l.out"])
def test_a_cut_executable_is_an_error(kind: str, built: dict[str, Path]) -> None:
    whole = lout(tile(["main_"], start=0x100)) if kind == "l.out" else built[kind].read_bytes()
    Path("mon.out").write_bytes(coherent_mon(2, 0x100, 0x4000, [], [1]))
    for size in (10, 70, 200, len(whole) // 2, len(whole) - 1):
        Path("a.out").write_bytes(whole[:size])
        message = arcprof("prof", status=1).stderr
        assert "a.out: byte" in message and "cut short" in message, size


def test_executables_that_cannot_be_used(built: dict[str, Path]) -> None:
    write_mingw_profile(MINGW[0], built[MINGW[0]], 0)
    run(f"{MINGW[0]}-strip", built[MINGW[0]], "-o", "a.out")
    assert "no symbols" in arcprof("prof", status=1).stderr
    wide = bytearray(lout(tile(["main_"], start=0x100)))
    wide[2] |= 0x10
    Path("a.out").write_bytes(wide)
    assert "32-bit kind of l.out" in arcprof("prof", status=1).stderr
