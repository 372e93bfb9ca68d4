"""Source lines, inlined functions and tail calls, from the DWARF of GCC and Clang."""

import random
import re
from pathlib import Path

import pytest

from support.commands import ARCHIVE, ARCPROF, arcprof, run
from support.executables import PROGRAMS, functions_of, write_samples
from support.report_text import call_graph, flat_profile
from support.synthetic import basic_block_record, write_profile

BUILDS = [("gcc", ["-gdwarf-2"]), ("gcc", ["-gdwarf-4", "-gz"]), ("gcc", ["-gdwarf-5"]),
          ("gcc", ["-g", "-gdwarf64"]), ("gcc", ["-g", "-gsplit-dwarf"]), ("gcc", ["-g", "-flto"]),
          ("clang", ["-gdwarf-4"]), ("clang", ["-gdwarf-5"]), ("clang", ["-g", "-gsplit-dwarf"])]
COLLECT = ["-ffunction-sections", "-Wl,--gc-sections"]
Place = tuple[str, int]


def build(compiler: str, *flags: str) -> list[int]:
    """Returns every address of the program's own code."""
    run(compiler, "-O2", *flags, "-c", PROGRAMS / "inlined.c", "-w")
    run(compiler, "-O2", *flags, "inlined.o", "-w")
    return [address for name, place in functions_of("a.out").items()
            if name.startswith(("other", "main", "complain")) for address in place]


def our_places(addresses: list[int]) -> dict[int, tuple[str, Place]]:
    """A basic block at each address makes -C print its function, file and line."""
    write_profile("gmon.out", basic_block_record([(address, 1) for address in addresses]))
    lines = re.findall(r"([^/\n]*):(\d+): \((\S+):0x(\w+)\)", arcprof("-C", "-l").stdout)
    return {int(address, 16): (name, (file, int(line))) for file, line, name, address in lines}


def places_by_readelf(addresses: list[int]) -> dict[int, Place]:
    """Sequences that start at 0 are those of dropped functions."""
    table = run("readelf", "-W", "--debug-dump=decodedline", "a.out").stdout
    places: dict[int, Place] = {}
    sequence: list[tuple[int, Place]] = []
    for file, line, address in re.findall(r"^(\S+) +(\d+|-) +(0\w*)", table, re.M):
        sequence.append((int(address, 16), (Path(file).name, 0 if line == "-" else int(line))))
        if line == "-":
            for (start, place), (end, _) in zip(sequence, sequence[1:]) if sequence[0][0] else ():
                places.update(dict.fromkeys(range(start, end), place))
            sequence = []
    return {address: places[address] for address in addresses if places[address][1]}


@pytest.mark.parametrize("compiler, flags", BUILDS)
def test_every_address_has_the_line_that_readelf_decodes(compiler: str, flags: list[str]) -> None:
    addresses = build(compiler, *flags, *COLLECT)
    expected, ours = places_by_readelf(addresses), our_places(addresses)
    assert len(set(expected.values())) > 8
    assert {address: ours[address][1] for address in expected} == expected


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_every_address_has_the_inlined_function_that_addr2line_gives(compiler: str) -> None:
    """A function's first line is left out: that goes by its own name, whatever is inlined there."""
    addresses = list(places_by_readelf(build(compiler, "-gdwarf-4")))
    ours = our_places(addresses)
    first_lines = [ours.get(place.start) for place in functions_of("a.out").values()]
    addresses = [address for address in addresses if ours[address] not in first_lines]
    names = run("addr2line", "-f", *map(hex, addresses)).stdout.split("\n")[::2]
    assert {"innermost", "middle", "halve", "other"} <= set(names)
    assert [ours[address][0] for address in addresses] == [n.split(".")[0] for n in names[:-1]]


@pytest.mark.parametrize("compiler, flags", BUILDS)
def test_inlined_functions_nest(compiler: str, flags: list[str]) -> None:
    addresses = build(compiler, *flags, *COLLECT)
    write_samples(dict.fromkeys(addresses, 1), [(addresses[0], addresses[0], 1)])
    graph = call_graph(arcprof("-b", "--inlines").stdout)
    assert "innermost" in graph["middle"].callees and "halve" in graph["innermost"].callees
    assert any(name.startswith("other") for name in graph["middle"].callers)
    assert "dropped" not in graph


def test_real_code_at_address_zero_is_not_taken_for_a_dropped_function() -> None:
    addresses = build("gcc", "-g", *COLLECT, "-nostdlib", "-static", "-Wl,-emain,-Ttext=0")
    source = (PROGRAMS / "inlined.c").read_text(encoding="ascii").split("\n")
    dropped = source.index("void dropped(void)") + 1
    ours = our_places(addresses)
    assert 0 in addresses and len(ours) == len(addresses)
    assert all(line > dropped + 3 or file == "counted.h" for _, (file, line) in ours.values())


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("source", ["main.c", "src/main.c"])
@pytest.mark.parametrize("absolute", [False, True])
def test_a_relative_build_directory_is_named_once(compiler: str, source: str,
                                                  absolute: bool) -> None:
    Path(source).parent.mkdir(exist_ok=True)
    Path(source).write_text("int main(void) { return 0; }\n", encoding="ascii")
    run(compiler, "-gdwarf-5", f"-ffile-prefix-map={Path.cwd()}=proj",
        Path(source).resolve() if absolute else source)
    write_profile("gmon.out", basic_block_record([(functions_of("a.out")["main"].start, 1)]))
    assert arcprof("-C", "-l", "-L").stdout.startswith(f"proj/{source}:1: ")


SOURCE = b"int twice(int n)\n{\n    return 2 * n;\n}\nint main(void) { return twice(0); }\n"


def annotate_after_saving(text: bytes, date: str) -> str:
    """Returns the notices about the source file."""
    Path("main.c").write_bytes(text)
    run("touch", f"--date={date}", "main.c")
    result = arcprof("-A")
    assert "int twice" in result.stdout
    return "".join(line for line in result.stderr.splitlines() if "main.c" in line)


@pytest.mark.parametrize("built_from", [SOURCE, SOURCE.replace(b"\n", b"\r\n")])
def test_an_edited_source_is_noticed_by_its_checksum(built_from: bytes) -> None:
    Path("main.c").write_bytes(built_from)
    run("clang", "-gdwarf-5", "-pg", "main.c")
    run("./a.out")
    assert annotate_after_saving(SOURCE, "1 hour") == ""
    assert annotate_after_saving(SOURCE.replace(b"\n", b"\r\n"), "1 hour") == ""
    assert "edited since a.out was built" in annotate_after_saving(b"\n" + SOURCE, "-1 day")


def test_without_a_checksum_an_edited_source_is_noticed_by_its_time() -> None:
    Path("main.c").write_bytes(SOURCE)
    run("gcc", "-gdwarf-4", "-pg", "main.c")
    run("./a.out")
    assert annotate_after_saving(SOURCE, "-1 minute") == ""
    assert "is newer than a.out" in annotate_after_saving(b"\n" + SOURCE, "1 minute")


def test_a_missing_dwo_file_costs_only_the_inlined_functions() -> None:
    addresses = build("gcc", "-g", "-gsplit-dwarf")
    Path("inlined.dwo").unlink()
    write_samples(dict.fromkeys(addresses, 1))
    result = arcprof("-bp", "-l")
    assert ".dwo files were not found" in result.stderr and "other (counted.h:" in result.stdout


def test_sections_that_libelf_cannot_unpack_are_named() -> None:
    write_samples(dict.fromkeys(build("gcc", "-g"), 1))
    run("objcopy", "--compress-debug-sections=zstd", "a.out")
    result = arcprof("-bp", "-l")
    assert "inlined.c:" in result.stdout or "--decompress-debug-sections" in result.stderr


@pytest.mark.parametrize("compiler, version", [("gcc", 4), ("gcc", 5), ("clang", 5)])
def test_tail_calls_are_restored_only_where_there_is_one_way(compiler: str, version: int) -> None:
    run(compiler, "-O2", f"-gdwarf-{version}", "-pg", PROGRAMS / "jumps.c", *ARCHIVE)
    run("./a.out")
    report = arcprof("-b").stdout
    graph = call_graph(report)
    for caller, callee in [("main", "first"), ("first", "second"), ("second", "end_of_chain"),
                           ("choose", "left"), ("main", "joined")]:
        assert {name: arc.calls for name, arc in graph[callee].callers.items()} == {caller: 7}
    assert flat_profile(report)["first"].calls == 7


def test_damaged_debug_information_never_crashes() -> None:
    addresses = build("gcc", "-g")
    write_samples(dict.fromkeys(addresses, 1), [(addresses[0], addresses[0], 1)])
    sections = re.findall(r"\.(?:debug_\w+|symtab|strtab) +\w+ +\w+ (\w+) (\w+)",
                          run("readelf", "-SW", "a.out").stdout)
    whole = Path("a.out").read_bytes()
    rng = random.Random(1)
    for offset, size in sections * 6:
        damaged = bytearray(whole)
        for _ in range(4):
            damaged[int(offset, 16) + rng.randrange(min(int(size, 16), 900))] = rng.randrange(256)
        Path("a.out").write_bytes(damaged)
        option = rng.choice(["-l", "--inlines", "--line-times"])
        assert run(ARCPROF, option, status=None, timeout=60).returncode in (0, 1)
