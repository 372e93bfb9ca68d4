"""What the firmware of test/programs/firmware/stacks must report."""

import re
import shutil
from collections import Counter
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Optional

from support.boards import BOARDS, TOOLCHAINS, Firmware, Outcome, Project, WayOut
from support.commands import Word, arcprof, run

Stacks = Counter[tuple[str, ...]]
Shares = IntEnum("Shares", "TASKS CALLERS BRIEF RESET UNBOUNDED", start=0)  # as in shares.c

# Every call in load.c and shares.c. The first functions of the stacks follow.
CALLS = {
    "start_board": "board_boot", "board_boot": "main", "main": "scheduler_run run_callers",
    "run_callers": "uneven_callers",
    "scheduler_run": "idle_hook", "idle_hook": "work",
    "control_task": "work scheduler_now scheduler_sleep_until",
    "parser_task": "uneven_callers scheduler_now scheduler_sleep_until",
    "scheduler_sleep_until": "board_yield",
    "pendsv_handler": "pending_work", "pending_work": "slow_handler switch_task same_task",
    "trap": "board_trap", "board_trap": "slow_handler switch_task",
    "slow_handler": "work scheduler_now",
    "uneven_callers": "seldom often", "seldom": "work", "often": "work",
    "work": "with_large_frame copy recurse variadic", "with_large_frame": "with_array",
    "with_array": "leaf", "copy": "memcpy", "memcpy": "copy_bytes", "recurse": "recurse leaf",
    "variadic": "leaf",
}
OUTERMOST = {"start_board", "board_boot", "control_task", "parser_task", "pendsv_handler",
             "pending_work", "switch_task", "same_task", "trap"}
START_UP = {"reset_handler", "start", "<unknown>"}  # assembly that may come before those


def project_with_libc(variant: str, directory: Path) -> Project:
    """`variant` is such as "rv32.clang". Where there is newlib, the load uses its memcpy()."""
    board, compiler = variant.split(".")
    settings = [f"-DARCPROF_CLANG={'ON' if compiler == 'clang' else 'OFF'}"]
    if board.startswith("cortex"):
        (flags,) = re.findall(r'set\(flags "(.*)"', (TOOLCHAINS / f"{board}.cmake").read_text())
        libc = run("arm-none-eabi-gcc", *flags.split(), "-print-file-name=libc.a").stdout.strip()
        settings.append(f"-Dlibc={libc}")
    return Project(BOARDS[board], directory, *settings)


def stacks_of(*arguments: Word) -> Stacks:
    stacks: Stacks = Counter()
    for line in arcprof("--format=folded", *arguments).stdout.splitlines():
        names, value = line.rsplit(" ", 1)
        stacks[tuple(names.split(";"))] += int(value)
    return stacks


def share(stacks: Stacks, function: str, within: Optional[str] = None) -> float:
    """The percentage of the time under `within`, or of all time, that is under `function`."""
    chosen = {stack: value for stack, value in stacks.items() if not within or within in stack}
    return 100 * sum(chosen[stack] for stack in chosen if function in stack) / sum(chosen.values())


def is_whole_and_true(stack: tuple[str, ...]) -> bool:
    stack = stack[1:] if stack[0] in START_UP and len(stack) > 1 else stack
    return stack[0] in OUTERMOST and all(
        callee in CALLS.get(caller, "").split() for caller, callee in zip(stack, stack[1:]))


def whole_share(stacks: Stacks) -> float:
    return 100 * sum(stacks[stack] for stack in stacks if is_whole_and_true(stack)) / stacks.total()


def caller_error(stacks: Stacks) -> float:
    """By how many points seldom()'s share of the units of work differs from 87%. The time of work()
    itself is left out, since each call of it adds to that."""
    return share(Counter({stack: stacks[stack] for stack in stacks if "work" in stack[:-1]}),
                 "seldom") - 87


def task_errors(firmware: Firmware, outcome: Outcome) -> dict[str, float]:
    """By how many points each thread's share differs from its share of the counted units."""
    handler = "PendSV" if firmware.board.family == "cortex_m" else "slow"
    threads = {"control": "control", "parser": "parser", "idle": "idle", "handler": handler}
    times = {name: stacks_of("-z", f"--thread={thread}", firmware.elf, outcome.profile).total()
             for name, thread in threads.items()}
    whole = stacks_of("-z", firmware.elf, outcome.profile).total()
    units = sum(outcome.values[name] for name in threads)
    return {name: 100 * (times[name] / whole - outcome.values[name] / units) for name in threads}


@dataclass
class MeasuredStacks:
    stacks: Stacks
    caller_error: float
    task_errors: dict[str, float]  # empty if the board cannot switch tasks


def measure_stacks(firmware: Firmware) -> MeasuredStacks:
    size = 6144 if firmware.board.name == "cortex-m0" else 32768
    stacks = stacks_of(firmware.elf, firmware.run(WayOut.SEMIHOSTING, size, Shares.CALLERS).profile)
    if firmware.board.name == "xtensa-windowed":
        return MeasuredStacks(stacks, caller_error(stacks), {})
    outcome = firmware.run(WayOut.CONSOLE, size, Shares.TASKS)
    return MeasuredStacks(stacks + stacks_of(firmware.elf, outcome.profile), caller_error(stacks),
                          task_errors(firmware, outcome))


def check_stacks(firmware: Firmware) -> None:
    shutil.copy(firmware.elf, ".")  # where it seeds the fuzzer of unwind tables
    result = measure_stacks(firmware)
    assert abs(result.caller_error) < 1
    assert all(abs(error) < 1 for error in result.task_errors.values()), result.task_errors
    assert whole_share(result.stacks) >= 99
    assert share(result.stacks, "memcpy") > 10 and share(result.stacks, "with_array") > 1


def deepest_stacks(notices: str) -> dict[str, tuple[int, int, list[str]]]:
    """From each thread's label to the bytes that it used, those that it has, and the path."""
    found = re.findall(r"deepest sample of (.*) used (\d+) of (\d+) bytes of stack: (.*)", notices)
    return {label: (int(used), int(size), path.split(" > ")) for label, used, size, path in found}
