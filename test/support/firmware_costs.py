"""What the firmware runtime costs: sizes from the linker, instructions from QEMU's trace."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from support.boards import Firmware, Project, WayOut
from support.commands import run

NUTTX_RAM_PER_TEXT_BYTE = 1.36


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


def masks_interrupts(board: str, code: bytes) -> Optional[bool]:
    """True for the instruction of the runtime's lock, False for that of its unlock."""
    word = int.from_bytes(code, "little")
    if board.startswith("cortex"):
        lock, unlock = word & 0xFFFF == 0xB672, word & 0xFFFFFFF0 == 0x8810F380
    elif board.startswith("rv"):
        lock, unlock = word & 0xFFFFF07F == 0x30047073, word & 0xFFF07FFF == 0x30002073
    else:
        lock, unlock = word & 0xFFFF0F == 0x006F00, word & 0xFFFF0F == 0x13E600
    return lock if lock or unlock else None


@dataclass
class Instructions:
    known_call: int  # what -pg adds to an empty function whose arc is in its home slot
    longest_sample: int
    interrupts_off: int


def _trace(firmware: Firmware, way_out: WayOut) -> list[int]:
    firmware.run(way_out, 1024, machine=["-singlestep", "-d", "exec,nochain", "-D", "trace.txt"])
    text = Path("trace.txt").read_text()
    return [int(pc, 16) for pc in re.findall(r"(?m)^Trace [^[]*\[\w+/(\w+)/", text)]


def _longest_time_masked(firmware: Firmware, trace: list[int]) -> int:
    run(firmware.board.tool("objcopy"), "-O", "binary", "-j", ".runtime", firmware.elf, "runtime.bin")
    code = Path("runtime.bin").read_bytes()
    start = firmware.symbols()["board_runtime"].start
    effects = {pc: masks_interrupts(firmware.board.name, code[pc - start:pc - start + 4])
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
