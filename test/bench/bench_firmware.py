"""Flash, RAM and instructions of the firmware runtime on each board; speed of the log readers."""

from pathlib import Path

from bench.timing import print_table
from support.boards import BOARDS, Project, WayOut
from support.firmware_costs import count_instructions, flash_bytes, static_ram_bytes


def board_row(project: Project) -> list[str]:
    console = project.build("footprint_console")
    semihosting = project.build("footprint_semihosting")
    undrained, drained, halted = (count_instructions(project, way_out) for way_out in (
        WayOut.CONSOLE_UNDRAINED, WayOut.CONSOLE, WayOut.SEMIHOSTING))
    figures = (flash_bytes(console), flash_bytes(semihosting), static_ram_bytes(console),
               drained.known_call, max(undrained.interrupts_off, drained.interrupts_off),
               halted.interrupts_off, max(undrained.longest_sample, drained.longest_sample))
    return [project.board.name, *map(str, figures)]


def main() -> None:
    projects = {name: Project(board, Path(name).resolve()) for name, board in BOARDS.items()}
    print_table("The firmware runtime at -Os: bytes, then instructions",
                ["Board", "Flash, console", "Flash, semihosting", "RAM beside the buffer",
                 "A known call", "Interrupts off, at most", "The same with semihosting",
                 "Longest sample"],
                [board_row(project) for project in projects.values()])
