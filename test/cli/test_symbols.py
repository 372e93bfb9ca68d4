"""Which function an address belongs to, and what it is called."""

import lzma
import re
import shutil
from pathlib import Path

import pytest

from support.commands import ARCHIVE, ARCPROF, CASES, arcprof, build_case, run
from support.executables import COUNTED_CALLS, PROGRAMS, build_counted, functions_of, write_samples
from support.report_text import call_counts, call_graph, flat_profile, flat_rows
from support.synthetic import (I386, LOCAL, NOTYPE, WEAK, X86_64, Program, Symbol, Target,
                               arc_records, tile, write_executable, write_profile)
from support.synthetic_run import Thread, write_run


def counted(*options: str) -> dict[str, int]:
    calls = call_counts(arcprof("-b", *options).stdout)
    return {name: calls[name] for name in COUNTED_CALLS if name in calls}


def seconds(*options: str) -> dict[str, float]:
    return {row.name: row.seconds for row in flat_rows(arcprof("-bp", *options).stdout)}


def test_the_symbols_of_a_static_program_are_those_of_nm() -> None:
    build_counted("-static")
    by_nm: dict[int, set[str]] = {}
    for address, kind, name in map(str.split, run("nm", "--defined-only", "a.out").stdout.split(
            "\n")[:-1]):
        if kind in "tTWi":
            by_nm.setdefault(int(address, 16), set()).add(name)
    listed = re.findall(r"\((\S+):0x(\w+)\)", arcprof("-C", "-z", "--clones").stdout)
    assert len(listed) > 500
    assert all(name in by_nm[int(address, 16)] for name, address in listed)
    starts = {function.start for function in functions_of("a.out").values()}
    assert starts <= {int(address, 16) for _, address in listed}


def test_the_best_of_several_aliases_names_a_function() -> None:
    aliases = [Symbol("local", 0x1000, 64, LOCAL), Symbol("label", 0x1000, 0, kind=NOTYPE),
               Symbol("__inner", 0x1000, 64), Symbol("plain@@V2", 0x1000, 0, WEAK)]
    write_executable("a.out", aliases)
    write_samples({0x1000: 100, 0x103f: 100})
    assert seconds() == {"plain": 2}


def test_code_is_found_in_a_section_of_any_name() -> None:
    write_executable("a.out", tile(["boot"], start=0x4000), section=".flash.text")
    write_samples({0x4004: 100})
    assert seconds() == {"boot": 1}


@pytest.mark.parametrize("next_name", ["x.c", "plain"])
def test_a_specialised_copy_is_kept_whatever_name_follows_it(next_name: str) -> None:
    symbols = tile(["before", "f.constprop.0", next_name])
    symbols[1].binding = symbols[2].binding = LOCAL
    write_executable("a.out", symbols)
    write_samples({symbols[1].address: 100})
    assert seconds() == {"f": 1}
    assert seconds("--clones") == {"f.constprop.0": 1}


@pytest.mark.parametrize("flags", [["-g"], ["-fno-ipa-cp", "-g0"]])
def test_the_clone_of_a_static_function_is_not_a_global_of_its_name(flags: list[str]) -> None:
    run("gcc", "-O2", "-g", "-pg", "-c", "-DGLOBAL", PROGRAMS / "twin.c", "-o", "global.o")
    run("gcc", "-O2", "-pg", *flags, PROGRAMS / "twin.c", "global.o")
    run("./a.out")
    rows = flat_rows(arcprof("-bp").stdout)
    assert sorted(row.calls or 0 for row in rows if row.name == "work") == [1, 2]


@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_basic_block_sections_belong_to_their_function(linker: str) -> None:
    run("clang", "-O2", "-fbasic-block-sections=all", f"-fuse-ld={linker}",
        CASES / "wrong_executable.c")
    expected: dict[str, float] = {}
    samples = {}
    for name, place in functions_of("a.out").items():
        if name.startswith(("heavy", "light", "main")):
            samples[place[-1]] = 100
            expected[name.split(".")[0]] = expected.get(name.split(".")[0], 0) + 1
    write_samples(samples)
    assert expected["heavy"] > 2 and seconds() == expected


@pytest.mark.parametrize("target", ["x86_64-apple-macos11", "i386-apple-macos10"])
def test_a_mach_o_file_is_called_one(target: str) -> None:
    run("clang", f"--target={target}", "-c", "-xc", "-", "-o", "thin", stdin="int main(void) {}")
    llvm = Path(run("llvm-config", "--bindir").stdout.strip())
    run(llvm / "llvm-lipo", "-create", "thin", "-output", "universal")
    write_samples({0x1000: 1})
    for name in ("thin", "universal"):
        assert f"{name}: this is a Mach-O file" in arcprof(name, status=1).stderr
    Path("Main.class").write_bytes(bytes.fromhex("cafebabe0000003d") + bytes(64))
    assert "not an executable" in arcprof("Main.class", status=1).stderr


@pytest.mark.parametrize("compiler", [
    "gcc -g", "gcc", "clang -DLINKAGE= -ffunction-sections -fuse-ld=lld -Wl,--icf=all",
    "g++ -xc++ -DLINKAGE=inline -ffunction-sections -fuse-ld=gold -Wl,--icf=all"])
def test_folded_functions_are_both_named(compiler: str) -> None:
    run(*compiler.split(), "-O2", "-pg", CASES / "folded_twins.c")
    run("./a.out")
    addresses = re.findall(r"(\w+) . parse_(?:price|count)", run("nm", "-C", "a.out").stdout)
    assert len(addresses) == 2 and len(set(addresses)) == 1
    result = arcprof("-bp")
    (shown, twin), = re.findall(r"(\S+) also stands for (\S+),", result.stderr)
    assert {shown[:11], twin[:11]} == {"parse_price", "parse_count"}
    assert flat_profile(result.stdout)[shown].calls == 501


def test_the_variants_of_a_constructor_are_not_folded_functions() -> None:
    run("g++", "-pg", "-xc++", "-", stdin="struct A { A() {} ~A() {} }; int main() { A a; }")
    run("./a.out")
    result = arcprof("-bp")
    assert {"_ZN1AC1Ev", "_ZN1AC2Ev"} <= set(run("nm", "a.out").stdout.split())
    assert "A::A()" in result.stdout and "stands for" not in result.stderr


def test_padding_after_a_symbol_without_a_size_is_not_its_code() -> None:
    symbols = [Symbol("unsized", 0x1000, 0), Symbol("next", 0x1010, 16)]
    padding = bytes.fromhex("66662e0f1f840000000000" "0f1f4000")
    write_executable("a.out", symbols, code=b"\xc3" + padding + bytes(16))
    Program(symbols, bin_bytes=32, samples={0x1000: 1700}).write("unused")
    assert seconds() == {"next": 16, "unsized": 1}


@pytest.mark.parametrize("raw, readable, style", [
    ("_ZN6ParserIiE5parseERKi", "Parser<int>::parse(int const&)", []),
    ("_ZN4core3ptr13drop_in_place17h0123456789abcdefE", "core::ptr::drop_in_place", []),
    ("_ZN4main13show$LT$T$GT$17h0123456789abcdefE", "main::show<T>", []),
    ("_RNvCs1234_7mycrate3foo", "mycrate::foo", []),
    ("_D3app5scaleFiZi", "app.scale(int)", []),
    ("__solver_MOD_relax", "solver::relax", []),
    ("two__parts", "two__parts", []),
    ("two__parts", "two.parts", ["--demangle=gnat"]),
    ("_Z1fv", "_Z1fv", ["--no-demangle"]),
    ("_Z1fv", "f()", ["--no-demangle", "--demangle"]),
    ("_Z1fv", "_Z1fv", ["--demangle=none"])])
def test_names_are_made_readable(raw: str, readable: str, style: list[str]) -> None:
    write_executable("a.out", [Symbol(raw, 0x1000, 16, LOCAL)])
    write_samples({0x1000: 100})
    assert seconds(*style) == {readable: 1}


def test_names_are_read_as_ada_only_in_an_ada_program() -> None:
    write_executable("a.out", tile(["pkg__child__run", "__gnat_initialize"], start=0x1000))
    write_samples({0x1000: 100, 0x1040: 200})
    assert seconds() == {"pkg.child.run": 1, "__gnat_initialize": 2}


def split_debug_file(path: str) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    run("objcopy", "--only-keep-debug", "--compress-debug-sections=zlib", "a.out", path)
    run("strip", "a.out")


def build_id_path() -> str:
    build_id = run("readelf", "-n", "a.out").stdout.split("Build ID: ")[1].split()[0]
    return f".build-id/{build_id[:2]}/{build_id[2:]}.debug"


@pytest.mark.parametrize("place, options, link", [
    ("symbols.dbg", [], "--build-id"), (".debug/symbols.dbg", [], "--build-id=none"),
    ("far away/symbols.dbg", ["--debug-dir=far away"], "--build-id")])
def test_a_debug_link_is_followed(place: str, options: list[str], link: str) -> None:
    build_counted(f"-Wl,{link}")
    before = arcprof("-b", "-l").stdout
    split_debug_file(place)
    run("objcopy", f"--add-gnu-debuglink={place}", "a.out")
    assert "counted.c:" in before and arcprof("-b", "-l", *options).stdout == before


@pytest.mark.parametrize("folder, option", [("d", "--debug-dir=d"),
                                            ("root/usr/lib/debug", "--sysroot=root")])
def test_a_debug_file_is_found_by_build_id(folder: str, option: str) -> None:
    build_counted()
    split_debug_file(f"{folder}/{build_id_path()}")
    assert counted(option) == COUNTED_CALLS


def test_the_debug_file_of_another_build_is_not_used() -> None:
    build_counted("-O1")
    split_debug_file("a.out.debug")
    build_counted()
    run("strip", "a.out")
    message = arcprof().stderr
    assert "a.out.debug was not used" in message and "a.out is stripped" in message


def test_mini_debug_info_adds_to_the_exported_symbols() -> None:
    """The section is made as Fedora makes it, with only the symbols that are not exported."""
    build_counted("-rdynamic")
    exported = run("nm", "-D", "--defined-only", "--format=just-symbols", "a.out").stdout.split()
    hidden = [name for name in functions_of("a.out") if name not in exported]
    split_debug_file("whole")
    run("objcopy", "-S", *(f"--keep-symbol={name}" for name in hidden), "whole", "mini")
    assert set(COUNTED_CALLS) > set(counted()) > set()
    Path("mini.xz").write_bytes(lzma.compress(Path("mini").read_bytes()))
    run("objcopy", "--add-section", ".gnu_debugdata=mini.xz", "a.out")
    assert counted() == COUNTED_CALLS and "stripped" not in arcprof().stderr


def test_control_with_separate_symbols_and_without_its_static_ones() -> None:
    build_case("control.c", runtime=(), output="a.out")
    run("./a.out")
    run("strip", "-x", "a.out", "-o", "globals")
    rows = flat_profile(arcprof("-b", "globals").stdout)
    major = rows[f"globals+{functions_of('a.out')['major'].start:#x}"]
    assert major.calls == 3 and 65 < major.percent < 85
    assert "_dl_relocate_static_pie" not in rows and rows["minor"].calls == 2
    split_debug_file("control.debug")
    run("objcopy", "--add-gnu-debuglink=control.debug", "a.out")
    assert call_counts(arcprof("-b").stdout) == {"major": 3, "minor": 2, "tick": 100000}


@pytest.mark.parametrize("encoding, newline", [("ascii", "\n"), ("utf-8-sig", "\r\n"),
                                               ("utf-16", "\r\n")])
def test_a_listing_replaces_the_symbols(encoding: str, newline: str) -> None:
    build_counted()
    listing = run("nm", "-n", "--defined-only", "a.out").stdout.replace("twice", "double\t[module]")
    Path("plain").write_text(listing, encoding="ascii")
    theirs = run("gprof", "-C", "-S", "plain").stdout
    listing = listing[listing.index("double") - 19:] + "\n" + listing[:listing.index("double") - 19]
    Path("saved").write_text(listing, encoding=encoding, newline=newline)
    assert "(double:" in theirs and arcprof("-C", "-S", "saved").stdout == theirs


@pytest.mark.parametrize("options", ["", "-C", "-S", "-Sn", "-S --size-sort", "-SC", "-Sl"])
def test_a_listing_names_weak_functions_with_or_without_sizes(options: str) -> None:
    source = """template <class T, class U> T price(T n, U) { return n + n / 5; }
        static int tax(int n) { return n / 5; }
        int main() { for (int i = 0; i < 1000; i++) price(i, tax(i)); }"""
    run("g++", "-g", "-pg", "-xc++", "-", stdin=source)
    run("./a.out")
    listing = run("nm", *options.split(), "a.out").stdout
    Path("listing").write_text(listing, encoding="ascii", newline="\r\n")
    run("strip", "a.out")
    assert call_counts(arcprof("-b", "-S", "listing").stdout) == {
        "int price<int, int>(int, int)": 1000, "tax(int)": 1000}


def test_a_size_in_a_listing_ends_its_function() -> None:
    write_executable("a.out", tile(["whole"], size=256, start=0x1000))
    Path("listing").write_text("00001000 00000010 T first\n00001080 0000000b t second\n"
                               "00001090 00000008 b data\n", encoding="ascii")
    write_samples({0x100f: 100, 0x1010: 200, 0x108a: 400})
    assert seconds("-S", "listing") == {"first": 1, "<unknown>": 2, "second": 4}


def test_a_listing_without_functions_is_an_error() -> None:
    build_counted()
    assert "expected lines as from nm" in arcprof("-S", CASES / "spin.h", status=1).stderr


def test_stubs_and_the_variants_of_a_stripped_library_have_names() -> None:
    run("gcc", "-O2", "-fPIC", "-shared", PROGRAMS / "variants.c", "-o", "a.out")
    stubs = re.findall(r"^(\w+) <(.*)@plt>:", run("objdump", "-d", "a.out").stdout, re.M)
    places = functions_of("a.out")
    samples = {int(address, 16): 100 for address, name in stubs if name != "__cxa_finalize"}
    write_samples({**samples, places["narrow"][-1]: 200, places["wide"].start: 300})
    run("strip", "a.out")
    assert seconds() == {"elsewhere@plt": 1, "measure@plt": 1, "measure": 5}


def test_libraries_are_found_under_a_sysroot_and_never_taken_from_another_build() -> None:
    library = ["gcc", "-O2", "-pg", "-fPIC", "-shared", CASES / "shared_lib.c", "-o", "libwork.so"]
    run(*map(str, library))
    build_case("shared_main.c", "./libwork.so", output="a.out")
    run("./a.out")
    copy = Path(f"root/{Path.cwd()}/libwork.so")
    copy.parent.mkdir(parents=True)
    shutil.move("libwork.so", copy)
    run(*map(str, library), "-O0")
    stale = arcprof("-b")
    assert "libwork.so has been rebuilt" in stale.stderr and "lib_worker" not in stale.stdout
    assert call_counts(arcprof("-b", "--sysroot=root").stdout)["lib_worker"] == 8


def test_more_libraries_than_the_usual_limit_of_open_files() -> None:
    modules = {"a.out": ["main"], **{f"lib{i}.so": [f"f{i}"] for i in range(40)}}
    write_run(modules, Thread({f"main f{i}": 1 for i in range(40)}))
    report = run("sh", "-c", f'ulimit -Sn 20 && "{ARCPROF}" -bp').stdout
    assert set(flat_profile(report)) == {f"f{i}" for i in range(40)}


def test_the_kernels_own_functions_have_names() -> None:
    run("gcc", "-O2", "-pg", PROGRAMS / "clock.c", *ARCHIVE)
    run("./a.out")
    hottest = flat_rows(arcprof("-bp").stdout)[0].name
    # Some kernels export only a jump to the code, which has no symbol.
    assert re.fullmatch(r"__vdso_clock_gettime|linux-vdso\.so\.1\+0x\w+", hottest)


ARM, AARCH64, RV64, RV32 = (Target(4, "<", 40), Target(8, "<", 183), Target(8, "<", 243),
                            Target(4, "<", 243))


@pytest.mark.parametrize("compiler, flags, target", [
    ("gcc", [], X86_64), ("gcc", ["-m32"], I386), ("aarch64-linux-gnu-gcc", [], AARCH64),
    ("arm-linux-gnueabihf-gcc", ["-marm"], ARM), ("arm-linux-gnueabihf-gcc", ["-mthumb"], ARM),
    ("riscv64-linux-gnu-gcc", [], RV64), ("riscv64-linux-gnu-gcc", ["-mno-relax"], RV64),
    ("riscv64-linux-gnu-gcc", ["-march=rv32imac", "-mabi=ilp32"], RV32)])
def test_static_calls_are_found_in_both_directions(compiler: str, flags: list[str],
                                                   target: Target) -> None:
    run(compiler, "-O2", "-fno-toplevel-reorder", "-fno-pic", "-static", "-nostdlib",
        "-e", "jumper", *flags, PROGRAMS / "calls.c")
    places = {name: range(place.start & ~1, place.stop) for name, place in functions_of(
        "a.out", compiler.replace("gcc", "nm")).items()}
    write_samples({place.start: 100 for place in places.values()},
                  [(places["jumper"].start, places["jumper"].start, 1)], target,
                  cover=range(places["earlier"].start, places["later"].stop))
    graph = call_graph(arcprof("-b", "-c").stdout)
    assert set(graph["caller"].callees) == {"earlier", "later"}
    assert not graph["earlier"].callees and graph["later"].self_seconds == 1
    # On x86, as in gprof, only call instructions count.
    assert ("caller" in graph["jumper"].callees) == (compiler != "gcc")


def test_static_calls_on_another_machine_are_a_warning() -> None:
    target = Target(4, "<", 94)
    write_executable("a.out", tile(["f"], start=0x1000), target)
    write_samples({0x1000: 1}, [(0x1000, 0x1000, 1)], target)
    assert "-c" in arcprof("-b", "-c").stderr


def test_function_descriptors_of_64_bit_powerpc_are_followed() -> None:
    source = ('.section .opd,"aw"\n.globl f\n.type f,@function\nf: .quad .Lf,.TOC.@tocbase,0\n'
              ".text\nnop\n.Lf: nop\nblr\n.size f,.-.Lf\n")
    run("powerpc-linux-gnu-as", "-a64", "-o", "f.o", stdin=source)
    run("powerpc-linux-gnu-ld", "-melf64ppc", "-Ttext=0x10000", "-ef", "f.o")
    target = Target(8, ">", 21)
    write_profile("gmon.out", arc_records([(0x500, 0x10008, 9)], target), target=target)
    assert "(f:0x10004) 9 executions" in arcprof("-C").stdout
