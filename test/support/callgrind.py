"""Calls for each caller and callee, as callgrind and as `arcprof record --calls` count them."""

import bisect
import os
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional, Sequence

from support.commands import Word, arcprof, run

OUTSIDE = "<another module>"
Pair = tuple[str, str]


class Functions:
    """Those of some modules, by file name. A cold part goes by the name of its function."""

    def __init__(self, modules: Sequence[Path]) -> None:
        self.starts: dict[str, list[int]] = {}
        self.names: dict[tuple[str, int], str] = {}
        for module in modules:
            listing = re.findall(r"^(\w+) [tTWi] (.*)", run("nm", "-n", module).stdout, re.M)
            self.names.update({(module.name, int(at, 16)): name for at, name in listing})
            self.starts[module.name] = [int(at, 16) for at, _ in listing]

    def holding(self, module: str, address: int) -> str:
        if module not in self.starts:
            return OUTSIDE
        start = self.starts[module][bisect.bisect(self.starts[module], address) - 1]
        return self.names[module, start].removesuffix(".cold")

    def starting_at(self, module: str, address: int) -> Optional[str]:
        name = self.names.get((module, address))
        return None if not name or name.endswith(".cold") else name


def own_jumps(module: Path) -> set[tuple[str, int]]:
    """The jumps to the start of their own function, which callgrind takes for calls."""
    jumps, function = set(), ""
    for line in run("objdump", "-d", "--no-show-raw-insn", module).stdout.splitlines():
        if line.endswith(">:"):
            function = line[line.index("<") + 1:-2].removesuffix(".cold")
        elif line.endswith(f" <{function}>") and line.split()[1].startswith("j"):
            jumps.add((module.name, int(line.split(":")[0], 16)))
    return jumps


def count_with_callgrind(command: Sequence[Word], modules: Sequence[Path]) -> Counter[Pair]:
    """The calls into `modules`. A jump to or from a cold part is no call, nor is a loop."""
    run("valgrind", "--tool=callgrind", "--callgrind-out-file=callgrind.out", "--dump-instr=yes",
        "--dump-line=no", "--compress-pos=no", "--compress-strings=no", "--separate-recs=1",
        *command, timeout=900)
    functions = Functions(modules)
    loops = set().union(*map(own_jumps, modules))
    calls: Counter[Pair] = Counter()
    module = callees_module = ""
    lines = iter(Path("callgrind.out").read_text("utf-8").splitlines())
    for line in lines:
        key, _, value = line.partition("=")
        if key == "ob":
            module = callees_module = os.path.basename(value)
        elif key == "cob":
            callees_module = os.path.basename(value)
        elif key == "calls":
            count, target = value.split()[:2]
            site = int(next(lines).split()[0], 0)
            callee = functions.starting_at(callees_module, int(target, 0))
            if callee and (module, site) not in loops:
                calls[functions.holding(module, site), callee] += int(count)
            callees_module = module
    return +calls


@dataclass
class Counted:
    calls: Counter[Pair] = field(default_factory=Counter)
    marked: set[str] = field(default_factory=set)  # callees whose counts may be incomplete


def read_counts(profile: Word, modules: Sequence[Path]) -> Counted:
    """The calls into `modules`, which may be the unstripped twins of those that were recorded."""
    dump = arcprof("dump", profile).stdout
    names = [os.path.basename(path) for path in re.findall(r'^module .* path="(.*?)"', dump, re.M)]
    functions = Functions(modules)
    counted = Counted()

    def locate(address: str) -> tuple[str, int]:
        place = re.fullmatch(r"(?:(\d+):)?(0x\w+)", address)
        return (names[int(place[1] or 0)], int(place[2], 16)) if place else ("", 0)

    for arc in re.finditer(r"^arc caller=(\S+) callee=(\S+) count=(\d+)(.*)", dump, re.M):
        callee = functions.starting_at(*locate(arc[2]))
        module, end = locate(arc[1])
        if callee and int(arc[3]):
            counted.calls[functions.holding(module, end - 1), callee] += int(arc[3])
        if callee and "incomplete" in arc[4]:
            counted.marked.add(callee)
    return counted
