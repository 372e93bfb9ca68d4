"""What storing the names in a profile costs, and how that grows with the sampled addresses."""

import random
import re
from pathlib import Path

from bench.timing import measure, print_table
from support.commands import ARCPROF, arcprof, run
from support.synthetic import Symbol
from support.synthetic_run import Thread, write_run
from support.workloads import DUKTAPE_O2, GMOCK_INCLUDES, GMOCK_TESTS

HEADING = ["Profile", "Addresses", "Packing adds", "Size before", "Size after"]


def packing(work: str, executable: str, profile: str) -> list[str]:
    """`rewrite` reads and writes the profile as `pack` does, so the difference is the packing."""
    plain, packed = measure([ARCPROF, "rewrite", "-o", "plain", profile],
                            [ARCPROF, "pack", "-o", "packed", executable, profile])
    addresses = set(re.findall(r" (?:address|caller|callee|start)=(\S+)",
                               arcprof("dump", profile).stdout))
    return [work, f"{len(addresses):,}",
            f"{(packed.cpu_seconds - plain.cpu_seconds) * 1000:,.1f} ms",
            *(f"{Path(name).stat().st_size // 1024:,} KiB" for name in ("plain", "packed"))]


def duktape() -> list[list[str]]:
    run(*DUKTAPE_O2.command(DUKTAPE_O2.build("duktape", "-pg"), 200))
    return [packing("duktape `-O2 -g -pg`, with the C library's lines", "duktape", "gmon.out")]


def recorder_seconds() -> float:
    """All the CPU time of `record` that is not its command's, of which packing is a part."""
    whole = measure([ARCPROF, "record", *DUKTAPE_O2.command("./duktape", 200)], repeats=1)[0]
    threads = re.findall(r"(?m)^thread .* cpu_ns=(\d+)", arcprof("dump").stdout)
    return whole.cpu_seconds - sum(map(int, threads)) / 1e9


def sample_everywhere(executable: Path, addresses: int) -> None:
    """Writes a gmon.out of a real executable, with stacks through random addresses of its code."""
    functions = re.findall(r"(?m)^(\w+) (\w+) [tTwW] ", run("nm", "-S", "--defined-only", *(
        [] if run("nm", executable).stdout else ["-D"]), executable).stdout)
    rng = random.Random(1)
    chosen = {int(start, 16) + rng.randrange(max(int(size, 16), 1))
              for start, size in rng.choices(functions, k=addresses)}
    symbols = [Symbol(f"f{i}", address - 7, 8) for i, address in enumerate(sorted(chosen))]
    names = rng.sample([symbol.name for symbol in symbols], len(symbols))
    build_id = re.search(r"Build ID: (\w+)", run("readelf", "-n", executable).stdout)
    assert build_id
    write_run({"stand-in": symbols},
              Thread({" ".join(names[i:i + 10]): 1 for i in range(0, len(names), 10)}),
              build_id=bytes.fromhex(build_id[1]))


def growth(name: str, executable: Path) -> list[list[str]]:
    rows = []
    for addresses in (1_000, 10_000, 100_000):
        sample_everywhere(executable, addresses)
        rows.append(packing(name, str(executable), "gmon.out"))
    return rows


def main() -> None:
    compiler = Path(run("g++", "-print-prog-name=cc1plus").stdout.strip())
    tests = GMOCK_TESTS.build("gmock", "-pg", *GMOCK_INCLUDES, runtime=())
    print_table("`arcprof pack`, in CPU time", HEADING,
                [*duktape(), *growth("GCC's `cc1plus`, which has no debug information", compiler),
                 *growth("GoogleMock's action tests `-O0 -g`", tests)])
    print_table("`arcprof record`, which packs by itself (target: packing adds at most 50 ms)",
                ["Program", "All of the recorder's own CPU time"],
                [["duktape `-O2 -g -pg`",
                  f"{min(recorder_seconds() for _ in range(5)) * 1000:.1f} ms"]])
