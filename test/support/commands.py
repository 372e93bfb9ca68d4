"""Where things are, and how tests and benchmarks run them."""

import os
import subprocess
from pathlib import Path
from typing import Mapping, Optional, Sequence, Union

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ARCPROF_BUILD", ROOT / "build")).resolve()
ARCPROF = BUILD / "arcprof"
CASES = ROOT / "test" / "cases"
STORED = ROOT / "test" / "stored"
# Test tools that have no Debian package; test/run puts them here.
TOOLS = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "arcprof-tools"
GPROF2DOT = TOOLS / "gprof2dot" / "bin" / "gprof2dot"
DUKTAPE = Path("/usr/share/duktape")

ARCHIVE = [f"-I{ROOT / 'include'}", str(BUILD / "libarcprof.a")]
SHARED = [f"-I{ROOT / 'include'}", f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-larcprof"]

Word = Union[str, Path]
Result = subprocess.CompletedProcess[str]


def run(*command: Word, status: Optional[int] = 0, env: Optional[Mapping[str, str]] = None,
        stdin: str = "", cwd: Optional[Path] = None, timeout: float = 300) -> Result:
    """Runs a command, with `env` added, and checks its exit status unless `status` is None."""
    words = [str(word) for word in command]
    result = subprocess.run(words, input=stdin, capture_output=True, encoding="utf-8",
                            errors="surrogateescape", env={**os.environ, **(env or {})},
                            cwd=cwd, timeout=timeout, check=False)
    assert status is None or result.returncode == status, (
        f"{' '.join(words)[:2000]}: status {result.returncode}, not {status}\n"
        f"{result.stdout[-2000:]}{result.stderr[-4000:]}")
    return result


def arcprof(*arguments: Word, status: Optional[int] = 0) -> Result:
    return run(ARCPROF, *arguments, status=status)


def build_case(source: Word, *flags: Word, compiler: str = "gcc", output: str = "prog",
               runtime: Sequence[str] = tuple(ARCHIVE)) -> Path:
    """Builds a program of test/cases with -pg. With `runtime=()` it gets glibc's runtime."""
    run(compiler, "-O2", "-g", "-pg", f"-I{CASES}", CASES / source, *flags, *runtime, "-o", output)
    return Path(output).resolve()
