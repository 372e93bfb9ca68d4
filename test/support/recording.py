"""What the tests of `arcprof record` share: running it, and reading what it stored."""

import os
import re
import shlex
import shutil
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Iterator

from support.commands import ARCPROF, BUILD, ROOT, TOOLS, Result, Word, arcprof, run

PROGRAMS = ROOT / "test" / "programs" / "record"
NOBODY = 65534
# Put before a command, it runs the command without privileges.
UNPRIVILEGED: list[Word] = (
    ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
    if os.geteuid() == 0 else [])


def record(*command: Word, status: int = 0) -> Result:
    return arcprof("record", "--", *command, status=status)


def refusing_perf_events(action: str = "refuse", folder: Path = Path()) -> list[Word]:
    """Put before a command, it runs the command as a container might. `action` says what asking
    for a perf event does: "refuse" or "kill"."""
    launcher = folder.resolve() / "without_perf"
    run("gcc", "-O2", ROOT / "test" / "programs" / "runtime" / "without_perf.c", "-o", launcher)
    return [launcher, action]


def record_without_perf(*command: Word) -> Result:
    return run(*refusing_perf_events(), ARCPROF, "record", "--", *command)


def folded_stacks(*arguments: Word) -> dict[str, float]:
    """The seconds of each stack, whose functions are joined by semicolons."""
    lines = arcprof("--format=folded", *arguments).stdout.splitlines()
    return {stack: int(weight) / 1e6 for stack, weight in (line.rsplit(" ", 1) for line in lines)}


def seconds_in(stacks: dict[str, float], pattern: str) -> float:
    return sum(seconds for stack, seconds in stacks.items() if re.search(pattern, stack))


def suggested_report(messages: str) -> str:
    """The report on the profile that the last message of `record` tells the user to open."""
    command = shlex.split(messages.split("to see it: ")[1].splitlines()[0])
    return arcprof("-b", *command[2:]).stdout


def wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def public_folder() -> Iterator[Path]:
    """A temporary folder that every user can reach and write to."""
    with tempfile.TemporaryDirectory(prefix="public-", dir="/tmp") as name:
        os.chmod(name, 0o777)
        yield Path(name)


def copy_arcprof(folder: Path) -> Path:
    """Copies the analyzer and the runtime, since another user may not reach the build."""
    shutil.copy(BUILD / "libarcprof.so", folder)
    return Path(shutil.copy(ARCPROF, folder))


def build_program(name: str, *flags: Word, output: str, compiler: str = "gcc") -> Path:
    """Builds a program of test/programs/record."""
    run(compiler, "-O2", "-g", f"-I{ROOT}", PROGRAMS / name, *flags, "-o", output)
    return Path(output).resolve()


def build_go_tool(output: str, mode: str, cgo: bool = False) -> Path:
    """`mode` is "exe" or "pie". The cache keeps Go's library, which takes long to compile."""
    sources = [PROGRAMS / "tool.go", *([PROGRAMS / "with_cgo.go"] if cgo else [])]
    run("go", "build", f"-buildmode={mode}", "-o", output, *sources,
        env={"CGO_ENABLED": str(int(cgo)), "GOCACHE": str(TOOLS / "go-cache"), "GOPROXY": "off"})
    return Path(output).resolve()


def aliases(profile: Word = "gmon.out") -> dict[str, set[str]]:
    """The names at each name's address, in the profile's modules. perf may choose another."""
    names: dict[str, set[str]] = {}
    for build_id, path in re.findall(r'build_id="(\w+)" path="(/[^"]*)"',
                                     arcprof("dump", profile).stdout):
        debug_file = f"/usr/lib/debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug"
        listing = run("nm", path, debug_file, status=None).stdout + run("nm", "-D", path).stdout
        at_address: dict[str, set[str]] = {}
        for address, name in re.findall(r"^(\w+) [TtWi] ([^@\s]+)", listing, re.MULTILINE):
            names[name] = at_address.setdefault(address, set())
            names[name].add(name)
    return names


@dataclass
class Times:
    """CPU seconds. Programs are known by the last part of their path."""
    sampled: dict[str, float]
    unsampled: dict[tuple[str, str], float]  # by program and cause, which is "" if unknown

    def total(self) -> float:
        return sum(self.sampled.values()) + sum(self.unsampled.values())

    def obstacles(self) -> set[tuple[str, str]]:
        """The programs and causes, but for those that come and go with the machine's load."""
        return {key for key in self.unsampled if key[1] not in ("", "in_step", "kernel")}


def stored_times(profile: Word = "gmon.out") -> Times:
    dump = arcprof("dump", profile).stdout
    paths = dict(re.findall(r'^module id=(\d+) .*path="([^"]*)"', dump, re.MULTILINE))
    threads = {number: (Path(paths.get(program, "")).name, int(rate)) for number, program, rate
               in re.findall(r"^thread id=(\d+) program=(\d+) .* rate=(\d+)", dump, re.MULTILINE)}
    times = Times(defaultdict(float), defaultdict(float))
    for address, weight, thread in re.findall(r"^frame .*address=(\S+) weight=(\d+) thread=(\d+)",
                                              dump, re.MULTILINE):
        program, rate = threads[thread]
        kind, _, cause = address.partition(":")
        if kind == "unsampled":
            times.unsampled[program, cause] += int(weight) / rate
        elif kind != "wait" and int(weight):
            times.sampled[program] += int(weight) / rate
    return times
