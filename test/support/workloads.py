"""Real programs to profile, from Debian's duktape-dev, nlohmann-json3-dev and googletest.

Compiling them is slow, so their objects are cached, by command and source, beside the test tools.
"""

import fcntl
import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

from support.commands import ARCHIVE, DUKTAPE, ROOT, TOOLS, Word, run

SOURCES = ROOT / "test" / "programs" / "workloads"


def compiled(compiler: str, source: Path, flags: Sequence[str]) -> Path:
    command = [compiler, "-g", f"-I{DUKTAPE}", *flags, "-c"]
    recipe = repr(command) + run(compiler, "--version").stdout + source.read_text(encoding="utf-8")
    folder = TOOLS / "workloads" / hashlib.sha256(recipe.encode()).hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    target = folder / f"{source.stem}.o"
    with open(folder / "lock", "w", encoding="ascii") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not target.exists():
            run(*command, source, "-o", folder / "partial.o", timeout=900)
            (folder / "partial.o").rename(target)
    return target


@dataclass(frozen=True)
class Workload:
    compiler: str
    sources: Sequence[Path]
    optimization: str
    leading_arguments: Sequence[Word] = ()

    def build(self, output: str, *flags: str, runtime: Sequence[Word] = tuple(ARCHIVE)) -> Path:
        """`flags` is usually "-pg" or nothing. With `runtime=()`, -pg gets glibc's runtime."""
        objects = [compiled(self.compiler, source, [self.optimization, *flags])
                   for source in self.sources]
        run(self.compiler, *flags, *objects, *runtime, "-lm", "-pthread", "-o", output)
        return Path(output).resolve()

    def command(self, program: Word, rounds: int) -> list[Word]:
        """A round takes about 5 ms. Duktape takes a number of threads as one more argument."""
        return [program, *self.leading_arguments, str(rounds)]


DUKTAPE_O2 = Workload("gcc", [DUKTAPE / "duktape.c", SOURCES / "duktape_main.c"], "-O2",
                      [SOURCES / "mixed.js"])
JSON_O0 = Workload("g++", [SOURCES / "json_main.cpp"], "-O0")
JSON_O2 = Workload("g++", [SOURCES / "json_main.cpp"], "-O2")
GOOGLETEST = Path("/usr/src/googletest")
GMOCK_TESTS = Workload("g++", [GOOGLETEST / source for source in (
    "googletest/src/gtest-all.cc", "googlemock/src/gmock-all.cc", "googlemock/src/gmock_main.cc",
    "googlemock/test/gmock-actions_test.cc")], "-O0")
GMOCK_INCLUDES = [f"-I{GOOGLETEST / part / folder}" for part in ("googletest", "googlemock")
                  for folder in ("", "include")]
