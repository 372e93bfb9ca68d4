"""profil() beside glibc's; prof and the reports on mon.out and PE beside GNU gprof."""

import random
import struct
from pathlib import Path

from bench.timing import measure, print_table
from support.commands import ARCHIVE, ARCPROF, ROOT, run
from support.legacy import coff, coherent_mon, lout, unix_mon
from support.synthetic import I386, random_program, tile

MINGW = "x86_64-w64-mingw32"
SIZES = (100, 10_000, 100_000)
JOBS = ["prof, mon.out", "prof, gmon.out", "flat profile, mon.out", "prof, COFF",
        "flat profile, PE"]


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.2f} ms"


def time_profil() -> None:
    source = ROOT / "test" / "bench" / "programs" / "profil_cost.c"
    run("gcc", "-O2", source, "-o", "glibc")
    run("gcc", "-O2", source, *ARCHIVE, "-o", "ours")
    costs = measure(["./glibc"], ["./glibc", "on"], ["./ours", "on"])
    print_table("A fixed loop under profil()", ["Not profiled", "glibc", "arcprof"],
                [[milliseconds(cost.cpu_seconds) for cost in costs]])


def write_pe(functions: int) -> None:
    """app.exe, and a profile of it that was not relocated, so that GNU gprof reads it too."""
    run(f"{MINGW}-as", "-o", "app.o", stdin="__eprol: .quad etext, 0, 0, 0\n" + "".join(
        f".globl fn_{i}\n.def fn_{i}; .scl 2; .type 32; .endef\nfn_{i}: .fill 32, 1, 0x90\n"
        for i in range(functions)))
    run(f"{MINGW}-ld", "-e", "fn_0", "app.o", "-o", "app.exe")
    at = {name: int(address, 16) for address, _, name in
          map(str.split, run(f"{MINGW}-nm", "--defined-only", "app.exe").stdout.splitlines())}
    low, high, rng = at["__eprol"], at["etext"], random.Random(1)
    bins = [rng.randrange(200) * (i % 16 == 3) for i in range((high - low) // 4)]
    starts = range(at["fn_0"], at["fn_0"] + 32 * functions, 32)
    Path("app.gmon").write_bytes(b"".join([
        struct.pack(f"<2Q3I12x{len(bins)}H", low, high, 40 + 2 * len(bins), 0x51879, 100, *bins),
        *(struct.pack("<3Q", rng.choice(starts) + 16, start + 4, 7) for start in starts)]))


def write_elf(functions: int) -> None:
    """a.out, its symbols as COFF, and the same samples and calls as gmon.out and as mon.out."""
    program = random_program(functions, functions, target=I386)
    program.write()
    low, high = program.symbols[0].address, program.symbols[-1].address
    bins = [program.samples.get(address, 0) for address in range(low, high, 4)]
    Path("coff").write_bytes(coff(program.symbols))
    Path("mon.out").write_bytes(unix_mon(low, high, [arc[1:] for arc in program.arcs], bins))


def time_reports() -> None:
    rows = []
    for functions in SIZES:
        write_elf(functions)
        write_pe(functions)
        repeats = {100: 50, 10_000: 3}.get(functions, 1)
        peer, *ours = measure(["gprof", "-bp"], [ARCPROF, "prof", "a.out", "mon.out"],
                              [ARCPROF, "prof", "a.out", "gmon.out"],
                              [ARCPROF, "-bp", "a.out", "mon.out"],
                              [ARCPROF, "prof", "--mon-variant=v9", "coff", "mon.out"],
                              repeats=repeats)
        pe_peer, pe = measure([f"{MINGW}-gprof", "-bp", "app.exe", "app.gmon"],
                              [ARCPROF, "-bp", "app.exe", "app.gmon"], repeats=repeats)
        for job, cost, other in zip(JOBS, [*ours, pe], [*[peer] * len(ours), pe_peer]):
            rows.append([job, f"{functions:,}", milliseconds(cost.cpu_seconds),
                         milliseconds(other.cpu_seconds),
                         f"{other.cpu_seconds / cost.cpu_seconds:.1f}x"])
    print_table("Classic reports, beside GNU gprof's flat profile of the same data",
                ["Job", "Functions", "arcprof", "GNU gprof", "Faster by"],
                sorted(rows, key=lambda row: JOBS.index(row[0])))


def time_lout() -> None:
    rows = []
    for functions in (30, 300, 3000):
        symbols = tile([f"f{i}_" for i in range(functions)], size=16, start=0x100)
        Path("l.out").write_bytes(lout(symbols))
        Path("mon.out").write_bytes(coherent_mon(
            2, 0x100, 0x4000, [(symbol.address + 4, 7) for symbol in symbols], [3, 0] * functions))
        cost = measure([ARCPROF, "prof", "l.out", "mon.out"], repeats=20)[0]
        rows.append([f"{functions:,}", milliseconds(cost.cpu_seconds)])
    print_table("prof on l.out, which holds 64 KiB at most", ["Functions", "arcprof"], rows)


def main() -> None:
    time_profil()
    time_reports()
    time_lout()
