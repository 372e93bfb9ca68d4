"""What the firmware runtime costs: sizes from the linker, instructions from QEMU's trace."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from support.boards import EXACT_TIME, INSTRUCTION_SECONDS, Firmware, Project, WayOut
from support.commands import arcprof, run
from support.firmware_checks import lost_calls
from support.report_text import call_graph, flat_rows

NUTTX_RAM_PER_TEXT_BYTE = 1.36
STATIC_RAM_BUDGET = 160


def section_sizes(firmware: Firmware) -> dict[str, int]:
    table = run(firmware.board.tool("size"), "-A", firmware.elf).stdout
    rows = re.findall(r"(?m)^(\.\w+) +(\d+) ", table)
    return {name: int(size) for name, size in rows}


def flash_bytes(firmware: Firmware) -> int:
    sizes = section_sizes(firmware)
    return sizes[".runtime"] + sizes.get(".runtime_data", 0)


def static_ram_bytes(firmware: Firmware) -> int:
    sizes = section_sizes(firmware)
    return sizes[".runtime_bss"] + sizes.get(".runtime_data", 0)


# The lock and unlock instructions of each family of boards, as a mask and a value. Cortex-A has
# three instruction sets: Thumb, A32 and A64.
LOCKS = {"cortex_m": [(0xFFFF, 0xB672)],
         "cortex_a": [(0xFFFF, 0xB673), (0xFFFFFFFF, 0xF10C00C0), (0xFFFFFFFF, 0xD50343DF)],
         "riscv": [(0xFFFFF07F, 0x30047073)], "xtensa": [(0xFFFF0F, 0x006F00)]}
UNLOCKS = {"cortex_m": [(0xFFFFFFF0, 0x8810F380)],
           "cortex_a": [(0xFFFFFFF0, 0x8100F380), (0xFFFFFFF0, 0xE121F000),
                        (0xFFFFFFE0, 0xD51B4220)],
           "riscv": [(0xFFF07FFF, 0x30002073)], "xtensa": [(0xFFFF0F, 0x13E600)]}


def masks_interrupts(family: str, code: bytes) -> Optional[bool]:
    """Returns True if `code` starts with the runtime's lock instruction, False for its unlock
    instruction, and None for any other."""
    word = int.from_bytes(code, "little")
    lock, unlock = (any(word & mask == value for mask, value in table[family])
                    for table in (LOCKS, UNLOCKS))
    return lock if lock or unlock else None


@dataclass
class Instructions:
    known_call: int  # what -pg adds to an empty function whose arc is in its home slot
    longest_sample: int
    interrupts_off: int


def _tracing() -> list[str]:
    """The options that make QEMU log each instruction. Version 8.1 renamed the first."""
    is_new = "one-insn-per-tb" in run("qemu-system-arm", "-help").stdout
    stepping = ["-accel", "tcg,one-insn-per-tb=on"] if is_new else ["-singlestep"]
    return [*stepping, "-d", "exec,nochain", "-D", "trace.txt"]


def _trace(firmware: Firmware, way_out: WayOut) -> list[int]:
    firmware.run(way_out, 1024, machine=_tracing())
    return _read_trace()


def _read_trace() -> list[int]:
    text = Path("trace.txt").read_text()
    return [int(pc, 16) for pc in re.findall(r"(?m)^Trace [^[]*\[\w+/(\w+)/", text)]


def _longest_time_masked(firmware: Firmware, trace: list[int]) -> int:
    objcopy = firmware.board.tool("objcopy")
    run(objcopy, "-O", "binary", "-j", ".runtime", firmware.elf, "runtime.bin")
    code = Path("runtime.bin").read_bytes()
    start = firmware.symbols()["board_runtime"].start
    effects = {pc: masks_interrupts(firmware.board.family, code[pc - start:pc - start + 4])
               for pc in set(trace) if 0 <= pc - start < len(code)}
    longest, since = 0, None
    for time, pc in enumerate(trace):
        effect = effects.get(pc)
        if effect and since is None:
            since = time
        elif effect is False and since is not None:
            longest, since = max(longest, time - since), None
    assert longest > 0
    return longest


def count_instructions(project: Project, way_out: WayOut) -> Instructions:
    """Runs costs.c, which overfills both tables."""
    firmware = project.build("costs")
    trace = _trace(firmware, way_out)
    mark = firmware.symbols()["mark"].start & ~1
    marks = [time for time, pc in enumerate(trace) if pc == mark]
    _, known, plain, *samples = (end - start for start, end in zip(marks[::2], marks[1::2]))
    return Instructions(known - plain, max(samples) - plain, _longest_time_masked(firmware, trace))


@dataclass
class StackCosts:
    mean_sample: float
    longest_sample: int
    interrupts_off: int


def count_stack_instructions(firmware: Firmware, buffer_size: int, scenario: int) -> StackCosts:
    """Traces only the runtime of firmware that was built without -pg, on a Cortex-M."""
    symbols = firmware.symbols()
    runtime = f"{symbols['board_runtime'].start:#x}+{section_sizes(firmware)['.runtime']:#x}"
    firmware.run(WayOut.CONSOLE, buffer_size, scenario,
                 machine=[*EXACT_TIME, *_tracing(), "-dfilter", runtime])
    trace = _read_trace()
    entry = symbols["arcprof_sample_exception"]
    starts = [time for time, pc in enumerate(trace) if pc == entry.start]
    last = max(pc for pc in trace[starts[0]:starts[1]] if pc in entry)
    ends = [time for time, pc in enumerate(trace) if pc == last]
    samples = [end + 1 - start for start, end in zip(starts, ends)]
    return StackCosts(sum(samples) / len(samples), max(samples),
                      _longest_time_masked(firmware, trace[starts[0]:ends[-1]]))


@dataclass
class RealRun:
    result: int
    calls: dict[str, int]
    lost_calls: int
    drained: bool
    shares: dict[str, float]  # of all samples, the profiler's included; the largest first
    instructions_per_call: float

    @property
    def top_ten(self) -> list[str]:
        return list(self.shares)[:10]


def text_bytes(firmware: Firmware) -> int:
    return section_sizes(firmware)[".text"]


def small_buffer(firmware: Firmware) -> int:
    """Returns the buffer size at which the runtime, with its variables, takes a twentieth of the
    RAM that NuttX's profiler would."""
    return int(text_bytes(firmware) * NUTTX_RAM_PER_TEXT_BYTE / 20) - static_ram_bytes(firmware)


def run_interpreter(firmware: Firmware, way_out: WayOut, buffer_size: int) -> RealRun:
    Path("arcprof.drained").unlink(missing_ok=True)
    outcome = firmware.run(way_out, buffer_size)
    result = arcprof("-b", firmware.elf, outcome.profile)
    calls = {name: (entry.calls or 0) + entry.recursive_calls
             for name, entry in call_graph(result.stdout).items()
             if entry.calls and not name.startswith("<")}
    rows = flat_rows(arcprof("-bzp", firmware.elf, outcome.profile).stdout)
    shares = {row.name: row.percent for row in rows}
    hook_seconds = shares.pop("<profiler>") / 100 * sampled_seconds(result.stderr)
    total_calls = sum(map(int, re.findall(r"(?m)^arc .* count=(\d+)",
                                          arcprof("dump", outcome.profile).stdout)))
    drained = Path("arcprof.drained").exists() or "@arcprof c" in Path("console.log").read_text()
    return RealRun(outcome.values["sum"], calls, lost_calls(result.stderr), drained, shares,
                   hook_seconds / INSTRUCTION_SECONDS / total_calls)


def sampled_seconds(notices: str) -> float:
    found = re.search(r"([\d.]+) seconds sampled", notices)
    assert found, notices
    return float(found[1])
