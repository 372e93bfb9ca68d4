"""What the tests of `record --calls` share. Arcs are read from `arcprof dump` and named by `nm`, so
the analyzer's rules for callers play no part."""

import bisect
import functools
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Mapping, Optional, Sequence

from support.commands import ARCPROF, CASES, ROOT, Result, Word, arcprof, run

PROGRAMS = ROOT / "test" / "programs" / "calls"
Pair = tuple[str, str]

# The callers of the functions of shapes.c.
SHAPES = {
    "leaf": {"direct": 20, "indirect": 20, "tail": 10, "indirect_tail": 10, "with_switch": 1,
             "with_cold_part": 10, "catch_jump": 10, "coroutine": 10, "before_main": 1,
             "after_main": 1},
    "other_leaf": {"indirect": 10, "indirect_tail": 10, "conditional_tail": 2, "with_switch": 1,
                   "with_cold_part": 2},
    "tail": {"tail_of_tail": 10},
    "recursive": {"main": 1, "recursive": 10},
    "step": {"main": 1, "step": 10},
    "last_step": {"step": 1},
    "tiny_identity": {"main": 10, "through_pointers": 10, "indirect_tail": 20},
    "rare": {"with_cold_part": 2},
    "keeps_registers": {"uses_all_registers": 10},
    "many_arguments": {"through_pointers": 10},
    "allocate": {"imports": 10},
    "jump_out": {"catch_jump": 10},
    **{name: {"main": 10, "through_pointers": 10}
       for name in ("indirect_tail", "starts_with_loop")},
    **{name: {"main": 10}
       for name in ("tail_of_tail", "conditional_tail", "with_switch", "with_cold_part")},
}


def build(source: str, *flags: Word, compiler: str = "gcc -O2", output: Word = "prog") -> Path:
    run(*compiler.split(), "-g", "-D_GNU_SOURCE", f"-I{CASES}", f"-I{PROGRAMS.parent / 'runtime'}",
        PROGRAMS / source, *flags, "-o", output)
    return Path(output).resolve()


def record(*command: Word, choice: str = "", status: int = 0,
           before: Sequence[Word] = ()) -> Result:
    """Plans go to a cache in the current folder, and not to the user's."""
    return run(*before, ARCPROF, "record", f"--calls={choice}" if choice else "--calls", "--",
               *command, status=status, env={"XDG_CACHE_HOME": str(Path("cache").resolve())},
               timeout=60)


@functools.cache
def _functions(path: Path, _version: int) -> list[tuple[int, str]]:
    """Among aliases, the shortest name comes last."""
    text = run("nm", "--defined-only", path).stdout or run("nm", "-D", path).stdout
    found = re.findall(r"^([0-9a-f]+) [TtWi] ([^$@\n][^@\n]*)", text, re.MULTILINE)
    return sorted(((int(address, 16), name) for address, name in found),
                  key=lambda function: (function[0], -len(function[1])))


def _name(path: Optional[Path], address: int) -> str:
    """A part such as f.cold is named f."""
    functions = _functions(path, path.stat().st_mtime_ns) if path and path.exists() else []
    index = bisect.bisect_right(functions, address, key=lambda function: function[0])
    return functions[index - 1][1].split(".")[0] if index else "?"


@dataclass
class Calls:
    """A function of a library is named as in "libc:malloc"."""
    counts: Counter[Pair] = field(default_factory=Counter)
    marked: set[str] = field(default_factory=set)
    threads: dict[Pair, Counter[str]] = field(default_factory=dict)

    def callers(self, callee: str) -> dict[str, int]:
        return {pair[0]: count for pair, count in self.counts.items() if pair[1] == callee}

    def total(self, callee: str) -> int:
        return sum(self.callers(callee).values())

    def assert_exact(self, truth: Mapping[str, Mapping[str, int]]) -> None:
        """`truth` gives the callers of some functions, none of which may be marked."""
        for callee, callers in truth.items():
            assert self.callers(callee) == callers, f"{callee}: {self.callers(callee)}"
        assert not self.marked & set(truth), self.marked & set(truth)


def read_calls(profile: Word = "gmon.out", symbols: Optional[Path] = None) -> Calls:
    """`symbols` is the program before it was stripped."""
    dump = arcprof("dump", profile).stdout
    paths = {number: Path(path) for number, path
             in re.findall(r'^module id=(\d+) .*path="([^"]*)"', dump, re.MULTILINE)}

    def name(place: str, back: int) -> str:
        module, _, address = place.rpartition(":")
        if not address.startswith("0x"):
            return address
        path = paths.get(module or "0")
        is_library = path is not None and ".so" in path.name
        function = _name(path if is_library else symbols or path, int(address, 16) - back)
        return f"{path.name.split('.')[0]}:{function}" if path and is_library else function

    calls = Calls()
    for caller, callee, count, rest in re.findall(r"^arc caller=(\S+) callee=(\S+) count=(\d+)(.*)",
                                                  dump, re.MULTILINE):
        pair = name(caller, 1), name(callee, 0)
        if int(count):
            calls.counts[pair] += int(count)
            calls.threads.setdefault(pair, Counter())[rest.split()[0]] += int(count)
        if "incomplete" in rest:
            calls.marked.add(pair[1])
    return calls


def work(rounds: int) -> dict[str, dict[str, int]]:
    """The calls that so many rounds of work.h make."""
    return {"leaf": {"work": rounds}, "pointed_to": {"work": rounds}}
