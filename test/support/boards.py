"""Builds the firmware of test/programs/firmware and boots it under QEMU."""

import re
import subprocess
import time
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Sequence

from support.commands import ARCPROF, DUKTAPE, ROOT, Word, run

PROGRAMS = ROOT / "test" / "programs" / "firmware"
TOOLCHAINS = ROOT / "cmake" / "toolchains"
INSTRUCTION_SECONDS = 32e-9
CONSOLE_LOG = "file:console.log"
EXACT_TIME = ("-icount", "shift=5,sleep=off")


@dataclass(frozen=True)
class Board:
    name: str  # that of its toolchain file
    family: str  # its folder in test/programs/firmware/boards
    qemu: str
    code: int
    ram: int
    ram_size: int
    non_secure: bool = False  # the firmware runs in that state, once a secure image has started it

    @property
    def is_xtensa(self) -> bool:
        return self.family == "xtensa"

    def tool(self, name: str) -> str:
        prefixes = {"co": "arm-none-eabi", "aa": "aarch64-linux-gnu", "rv": "riscv64-unknown-elf",
                    "xt": "xtensa-lx106-elf"}
        return f"{prefixes[self.name[:2]]}-{name}"


KIB, MIB = 1 << 10, 1 << 20
ARM, VIRT = "qemu-system-arm -M", "virt -nic none -cpu"
BOARDS = {board.name: board for board in (
    Board("cortex-m0", "cortex_m", f"{ARM} microbit", 0, 0x20000000, 16 * KIB),
    Board("cortex-m3", "cortex_m", f"{ARM} mps2-an385", 0, 0x20000000, 4 * MIB),
    Board("cortex-m4f", "cortex_m", f"{ARM} mps2-an386", 0, 0x20000000, 4 * MIB),
    Board("cortex-m7", "cortex_m", f"{ARM} mps2-an500", 0, 0x20000000, 4 * MIB),
    Board("cortex-m33", "cortex_m", f"{ARM} mps2-an505", 0x28000000, 0x28100000, MIB, True),
    Board("cortex-m55", "cortex_m", f"{ARM} mps3-an547", 0, 0x20000000, 512 * KIB),
    Board("cortex-r5", "cortex_a", f"{ARM} versatilepb -cpu cortex-r5 -audiodev none,id=none "
          "-global pl041.audiodev=none", 0, 0x07000000, 64 * KIB),
    Board("cortex-a7", "cortex_a", f"{ARM} {VIRT} cortex-a7", 0x40200000, 0x47000000, 64 * KIB),
    Board("aarch64", "cortex_a", f"qemu-system-aarch64 -M {VIRT} cortex-a53", 0x40200000,
          0x47000000, 64 * KIB),
    Board("rv32", "riscv", "qemu-system-riscv32 -M virt -bios none", 0x80000000, 0x87000000,
          64 * KIB),
    Board("rv64", "riscv", "qemu-system-riscv64 -M virt -bios none", 0x80000000, 0x87000000,
          64 * KIB),
    Board("xtensa-call0", "xtensa", "qemu-system-xtensa -M sim -cpu lx106", 0x40100000, 0x401F0000,
          64 * KIB),
    Board("xtensa-windowed", "xtensa", "qemu-system-xtensa -M sim -cpu de212", 0x60000000,
          0x67000000, 64 * KIB),
)}

# These two follow the enums of board.h and scenarios.c.
WayOut = IntEnum("WayOut", "SEMIHOSTING CONSOLE CONSOLE_LOCKED CONSOLE_UNDRAINED DEBUGGER "
                           "PROFILED_CONSOLE DEFERRED", start=0)
Scenario = IntEnum("Scenario", "SMALL WIDE PREEMPTION THREE_DUMPS CONTROL HUGE_COUNTS PROFIL",
                   start=0)


def printed_values(console: str) -> dict[str, int]:
    return {name: int(value, 16)
            for name, value in re.findall(r"(?m)^(\w+)=([0-9a-f]{8})$", console)}


@dataclass
class Outcome:
    profile: Path
    values: dict[str, int]


@dataclass
class Firmware:
    board: Board
    elf: Path

    def symbols(self) -> dict[str, range]:
        table = run(self.board.tool("nm"), "-S", self.elf).stdout
        rows = re.findall(r"(?m)^(\w+) (?:(\w\w+) )?\w (\S+)$", table)
        return {name: range(int(start, 16), int(start, 16) + int(size or "0", 16))
                for start, size, name in rows}

    def command(self, way_out: WayOut, buffer_size: int, scenario: int = 0,
                machine: Sequence[Word] = EXACT_TIME, serial: str = "stdio") -> list[str]:
        words = [*self.board.qemu.split(), "-display", "none", "-monitor", "none",
                 "-serial", serial, "-semihosting-config", "enable=on,target=native",
                 *map(str, machine)]
        if self.board.is_xtensa:
            words += ["-device", f"loader,file={self.elf},cpu-num=0"]
        else:
            words += ["-kernel", str(self.elf)]
        if self.board.non_secure:
            words += ["-device", f"loader,file={self.elf.with_name('secure_boot')}"]
        return words + self._options(way_out, buffer_size, scenario)

    def _options(self, *values: int) -> list[str]:
        """Stores the fields of board_options that are not zero."""
        start = self.board.ram + self.board.ram_size - 16
        return [word for i, value in enumerate(values) if value for word in (
            "-device", f"loader,addr={start + 4 * i:#x},data={value:d},data-len=4")]

    def run(self, way_out: WayOut, buffer_size: int, scenario: int = 0,
            machine: Sequence[Word] = EXACT_TIME) -> Outcome:
        """Leaves the console in console.log."""
        if way_out == WayOut.DEBUGGER:
            self.run_in_debugger(way_out, buffer_size, scenario)
        else:
            run(*self.command(way_out, buffer_size, scenario, machine, CONSOLE_LOG), timeout=120)
        profile = {WayOut.SEMIHOSTING: "gmon.out", WayOut.DEBUGGER: "ram.bin"}
        return Outcome(Path(profile.get(way_out, "console.log")),
                       printed_values(Path("console.log").read_text()))

    def run_in_debugger(self, way_out: WayOut, buffer_size: int, scenario: int) -> None:
        """At the end, gdb saves buffer.bin, and the start of memory as ram.bin and code.bin."""
        buffer, ram, code = self.symbols()["board_buffer"].start, self.board.ram, self.board.code
        script = ["set remotetimeout 60", "target remote gdb.socket",
                  f"dump binary memory buffer.bin {buffer} {buffer + buffer_size}",
                  f"dump binary memory code.bin {code} {code + (16 << 10)}",
                  f"dump binary memory ram.bin {ram} {ram + min(self.board.ram_size, 64 << 10)}",
                  "disconnect"]
        target = _any_registers() if self.board.is_xtensa else [str(self.elf)]
        console = Path("console.log")
        console.write_text("")
        command = self.command(way_out, buffer_size, scenario, serial=CONSOLE_LOG)
        command += [*self._options(0, 0, 0, True), "-gdb", "unix:gdb.socket,server=on,wait=off"]
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as qemu:
            try:
                deadline = time.monotonic() + 120
                while "waiting" not in printed_values(console.read_text()):
                    assert qemu.poll() is None and time.monotonic() < deadline
                    time.sleep(0.02)
                run("gdb-multiarch", "-nx", "-batch", *target,
                    *(word for line in script for word in ("-ex", line)))
            finally:
                qemu.kill()


def _any_registers() -> list[str]:
    """gdb knows one Xtensa core, and hangs up on the registers of any other. To read memory, a
    description of any processor with enough registers will do."""
    names = [*(f"r{i}" for i in range(13)), "sp", "lr", "pc", "cpsr",
             *(f"x{i}" for i in range(300))]
    registers = "".join(f'<reg name="{name}" bitsize="32"/>' for name in names)
    Path("target.xml").write_text('<target><architecture>arm</architecture>'
                                  f'<feature name="org.gnu.gdb.arm.core">{registers}</feature>'
                                  '</target>')
    return ["-ex", "set tdesc filename target.xml"]


class Project:
    """A build directory for one board."""

    def __init__(self, board: Board, directory: Path, *settings: str) -> None:
        self.board, self.directory = board, directory
        run("cmake", "-G", "Ninja", "-S", PROGRAMS, "-B", directory, "-DARCPROF_WERROR=ON",
            f"--toolchain={TOOLCHAINS / board.name}.cmake", "-DCMAKE_BUILD_TYPE=MinSizeRel",
            f"-Dfamily={board.family}", f"-Dnon_secure={board.non_secure}",
            f"-Dcode={board.code:#x}", f"-Dram={board.ram:#x}", f"-Dram_size={board.ram_size}",
            f"-Dduktape={DUKTAPE}", f"-DARCPROF_PROGRAM={ARCPROF}", *settings)

    def build(self, name: str) -> Firmware:
        run("ninja", "-j2", "-C", self.directory, name)
        return Firmware(self.board, self.directory / name)
