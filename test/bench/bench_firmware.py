"""Flash, RAM and instructions of the firmware runtime on each board; the cost and the accuracy of
its stacks; the size of its logs, and the speed of their readers."""

import re
from pathlib import Path

from bench.timing import measure, print_table
from support.boards import BOARDS, Project, Scenario, WayOut
from support.commands import ARCPROF
from support.firmware_costs import (NUTTX_RAM_PER_TEXT_BYTE, count_instructions,
                                    count_stack_instructions, flash_bytes, run_interpreter,
                                    small_buffer, static_ram_bytes, text_bytes)
from support.firmware_stacks import (Shares, measure_stacks, project_with_libc, share, stacks_of,
                                     whole_share)
from support.foreign_dumps import (bsd_parts, espressif_partition, framed_lines, nuclei_lines,
                                   nuttx_lines)
from support.synthetic import I386, random_program


def board_row(project: Project) -> list[str]:
    console = project.build("footprint_console")
    semihosting = project.build("footprint_semihosting")
    undrained, drained, halted = (count_instructions(project, way_out) for way_out in (
        WayOut.CONSOLE_UNDRAINED, WayOut.CONSOLE, WayOut.SEMIHOSTING))
    figures = (flash_bytes(console), flash_bytes(semihosting), static_ram_bytes(console),
               drained.known_call, max(undrained.interrupts_off, drained.interrupts_off),
               halted.interrupts_off, max(undrained.longest_sample, drained.longest_sample))
    return [project.board.name, *map(str, figures)]


def print_real_code(project: Project) -> None:
    firmware = project.build("interpreter")
    size, text = small_buffer(firmware), text_bytes(firmware)
    sizes = (100 * size, size, size // 4)
    runs = [run_interpreter(firmware, WayOut.SEMIHOSTING, buffer) for buffer in sizes]
    best, rows = runs[0], []
    for buffer, result in zip(sizes, runs):
        ram = buffer + static_ram_bytes(firmware)
        worst = max(abs(result.shares.get(name, 0) - best.shares[name]) for name in best.top_ten)
        rows.append([str(ram), f"{text * NUTTX_RAM_PER_TEXT_BYTE / ram:.1f}",
                     str(sum(result.calls.values())), str(result.lost_calls),
                     str(len(set(result.top_ten) & set(best.top_ten))), f"{worst:.2f}",
                     f"{result.instructions_per_call:.1f}"])
    print_table(f"duktape at -Os on the Cortex-M3, {text} bytes of text",
                ["RAM", "NuttX's RAM over ours", "Calls", "Lost", "Of the top ten, in common",
                 "Their largest difference, points", "Hook instructions a call"], rows)


def print_stack_costs(project: Project) -> None:
    plain, stacks = project.build("footprint_console"), project.build("footprint_stacks")
    roomy, full = (count_stack_instructions(project.build("shares_Os"), size, Shares.BRIEF)
                   for size in (16384, 2048))
    duktape = project.build("interpreter_stacks")
    table = len(duktape.symbols()["arcprof_unwind_table"])
    cut = share(stacks_of(duktape.elf, duktape.run(WayOut.SEMIHOSTING, 0).profile), "<cut stack>")
    print_table("What stacks cost on the Cortex-M3", ["", "With room", "With a full tree"], [
        ["Instructions of a mean sample", f"{roomy.mean_sample:.0f}", f"{full.mean_sample:.0f}"],
        ["Of the longest", str(roomy.longest_sample), str(full.longest_sample)],
        ["With interrupts off, at most", str(roomy.interrupts_off), str(full.interrupts_off)],
        ["More flash, bytes", str(flash_bytes(stacks) - flash_bytes(plain)), ""],
        ["More static RAM, bytes", str(static_ram_bytes(stacks) - static_ram_bytes(plain)), ""],
        ["duktape's table, bytes", f"{table} ({table / text_bytes(duktape):.1%} of its code)", ""],
        ["duktape's whole stacks", f"{100 - cut:.1f}%", ""]])


def accuracy_row(project: Project) -> list[str]:
    results = [measure_stacks(project.build(f"shares_{build}")) for build in ("O0", "Os", "pg")]
    tasks = [abs(error) for result in results for error in result.task_errors.values()]
    return [project.board.name, f"{max(tasks):.2f}" if tasks else "",
            f"{max(abs(result.caller_error) for result in results):.2f}",
            f"{min(whole_share(result.stacks) for result in results):.2f}"]


def print_log_sizes(project: Project) -> None:
    firmware, rows = project.build("scenarios"), []
    for size in (8192, 768):
        log = firmware.run(WayOut.CONSOLE, size, Scenario.WIDE).profile.read_text()
        rows.append([str(size), str(sum(map(len, re.findall(r"@arcprof .*\n", log))))])
    print_table("The log of the wide scenario on the Cortex-M3", ["Buffer", "Characters"], rows)


def reading_rows(names: list[str]) -> list[list[str]]:
    costs = measure(*([str(ARCPROF), "rewrite", "-o", "out", name] for name in names),
                    repeats=3, memory=True)
    return [[name, f"{Path(name).stat().st_size / 1e6:.2f}", f"{1000 * cost.cpu_seconds:.0f}",
             f"{cost.peak_kib / 1024:.0f}"] for name, cost in zip(names, costs)]


def print_log_reading(project: Project) -> None:
    project.build("interpreter").run(WayOut.CONSOLE, 2048).profile.rename("arcprof")
    rows = reading_rows(["arcprof"])
    for functions in (200, 20000, 200000):
        program = random_program(functions, 2 * functions, target=I386)
        program.write()
        parts = bsd_parts(program)
        logs = {"arcprof 0.2.0": framed_lines(Path("gmon.out").read_bytes()),
                "NuttX": nuttx_lines(b"".join(parts)), "Nuclei": nuclei_lines(parts)}
        for name, lines in logs.items():
            Path(name).write_text("".join(f"[12:00:00.000] {line}\r\n" for line in lines))
        Path("Espressif").write_bytes(espressif_partition(Path("gmon.out").read_bytes()))
        rows += reading_rows([*logs, "Espressif"])
    print_table("From a console log or a partition to a gmon.out",
                ["Input", "MB", "CPU ms", "Peak MiB"], rows)


def main() -> None:
    projects = {name: project_with_libc(f"{name}.gcc", Path(name).resolve()) for name in BOARDS}
    print_table("The firmware runtime at -Os: bytes, then instructions",
                ["Board", "Flash, console", "Flash, semihosting", "RAM beside the buffer",
                 "A known call", "Interrupts off, at most", "The same with semihosting",
                 "Longest sample"],
                [board_row(project) for project in projects.values()])
    print_real_code(projects["cortex-m3"])
    print_stack_costs(projects["cortex-m3"])
    print_table("Stacks against known shares: the worst of GCC's -O0, -Os and -O2 -pg",
                ["Board", "A task's error, points", "A caller's error, points", "Whole stacks, %"],
                [accuracy_row(project) for project in projects.values()])
    print_log_sizes(projects["cortex-m3"])
    print_log_reading(projects["cortex-m3"])
