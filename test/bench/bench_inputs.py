"""Each form of profile through `report`, `dump`, `rewrite` and `overlap`, at three sizes."""

import struct
from pathlib import Path

from bench.timing import measure, print_table
from support.commands import ARCPROF, Word, arcprof
from support.oversized import OVERSIZED
from support.synthetic import Program, random_program

SIZES = (100, 10_000, 100_000)
RAM_SIZE = 4 << 20


def as_bsd(program: Program) -> bytes:
    record = program.histogram()
    bins = record[41:]
    return (record[1:17] + struct.pack("<3I12x", 40 + len(bins), 0x51879, 100) + bins
            + b"".join(struct.pack("<3Q", *arc) for arc in program.arcs))


def as_arena(program: Program, is_live: bool) -> bytes:
    def table(kind: int, owner: int, words: int, values: list[int]) -> bytes:
        return struct.pack(f"<IHH4BI16x{len(values)}Q", 32 + 8 * len(values), kind, 0,
                           8, 8, 8 * words, 2, owner, *values)

    blocks = (table(4, 0, 3, [word for arc in program.arcs for word in arc])
              + table(6, 100, 2, [word for pair in program.samples.items() for word in pair]))
    size = 0 if is_live else 16 + len(blocks)
    return b"\177ARCPROF" + struct.pack("<4BI", 1, 8, 0, 0, size) + blocks


def write_forms(functions: int) -> dict[str, bool]:
    """The name of each file, and whether GNU gprof reads it."""
    program = random_program(functions, 4 * functions)
    program.write()
    Path("4.4BSD").write_bytes(as_bsd(program))
    Path("live file").write_bytes(as_arena(program, is_live=True))
    Path("RAM dump").write_bytes(bytes(RAM_SIZE) + as_arena(program, is_live=False))
    arcprof("rewrite", "-o", "with carriers", "live file")
    return {"gmon.out": True, "with carriers": True, "4.4BSD": True, "live file": False,
            "RAM dump": False}


def main() -> None:
    rows: dict[tuple[str, str], list[str]] = {}
    for functions in SIZES:
        for form, has_peer in write_forms(functions).items():
            jobs: dict[str, list[Word]] = {
                "report": [ARCPROF, "-b", "a.out", form],
                "dump": [ARCPROF, "dump", form],
                "rewrite": [ARCPROF, "rewrite", "-s", "2", "-o", "scaled", form],
                "overlap": [ARCPROF, "overlap", "a.out", form, form],
            }
            for job, cost in zip(jobs, measure(*jobs.values(), repeats=3)):
                rows.setdefault((form, job), []).append(f"{cost.cpu_seconds * 1000:,.1f}")
            if has_peer:
                # It takes minutes at the largest size.
                peer = [] if functions == SIZES[-1] else measure(["gprof", "-b", "a.out", form],
                                                                 repeats=1)
                rows.setdefault((form, "GNU gprof"), []).append(
                    f"{peer[0].cpu_seconds * 1000:,.1f}" if peer else "")
    print_table("Each form of profile, in CPU milliseconds",
                ["Form", "Command", *(f"{size:,} functions" for size in SIZES)],
                [[*key, *cells] for key, cells in rows.items()])
    print_table("Refusing input past a size limit, in CPU milliseconds", list(OVERSIZED),
                [[f"{measure(case.command(), repeats=2)[0].cpu_seconds * 1000:,.0f}"
                  for case in OVERSIZED.values()]])
