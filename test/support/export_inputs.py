"""The profiles that the tests of exports, of the page and of diff share."""

import re
from pathlib import Path
from typing import Any, Mapping, Sequence

from support.commands import ARCHIVE, CASES, ROOT, Word, arcprof, run
from support.synthetic import Program, tile

PIPELINE = ROOT / "test/programs/exports/pipeline.c"

Inputs = tuple[Path, Path]  # the executable and its profile

# A lone surrogate stands for a byte that is not UTF-8.
HOSTILE_NAMES = [
    "</script><script>document.title='owned'</script>", "<!--<script>", "<img src=x onerror=f()>",
    'say "hi"', "it's", "a;b", "two\nlines", "tab\there\r", "back\\slash\\", "\\N&lt;", "worker 2",
    "bad\udcff\udcc3", "été\u2028", "(7) fn=x", "#{a|b}", "%s%n", "\x1b[2J",
]


def as_unicode(name: str) -> str:
    return re.sub("[\udc80-\udcff]", "\ufffd", name)


def as_line(name: str, reserved: str = "") -> str:
    """As the formats with one record a line write it."""
    return "".join(f"\\x{ord(c):02x}" if c < " " or c in reserved else c for c in as_unicode(name))


def made_up(stem: str, samples: Mapping[str, int], calls: Sequence[tuple[str, str, int]] = (),
            rate: int = 100) -> Inputs:
    """Writes a program that has the functions named, and a plain profile of it."""
    names = dict.fromkeys([*samples, *(name for call in calls for name in call[:2])])
    program = Program(tile(list(names)), rate=rate)
    for name, count in samples.items():
        program.sample(name, count)
    for call in calls:
        program.call(*call)
    program.write(stem, f"{stem}.out")
    return Path(stem).resolve(), Path(f"{stem}.out").resolve()


def hostile_inputs(stem: str = "hostile", factor: int = 1) -> Inputs:
    """main calls the nth name n times, which has 10 * n samples; both times `factor`."""
    sizes = {name: factor * n for n, name in enumerate(HOSTILE_NAMES, 1)}
    return made_up(stem, {name: 10 * size for name, size in sizes.items()},
                   [("main", name, size) for name, size in sizes.items()])


def profile_pipeline(directory: Path, runtime: Sequence[str] = tuple(ARCHIVE)) -> Inputs:
    """With `runtime=()`, glibc writes a plain gmon.out."""
    run("gcc", "-O2", "-g", "-pg", "-pthread", f"-I{CASES}", PIPELINE, *runtime,
        "-o", directory / "pipeline")
    run(directory / "pipeline", cwd=directory)
    return directory / "pipeline", directory / "gmon.out"


def pipeline_line(comment: str) -> int:
    return next(number for number, line in enumerate(PIPELINE.read_text().split("\n"), 1)
                if comment in line)


def export(kind: str, *arguments: Word) -> Path:
    path = Path(f"export.{kind}")
    arcprof(f"--format={kind}", f"--output={path}", *arguments)
    return path


def documented_fields(page: str) -> dict[str, list[str]]:
    """The tables of a manual page's JSON schema, by heading."""
    schema = (ROOT / "docs" / page).read_text().split("## The JSON schema")[1].split("\n## ")[0]
    return {section.split("\n")[0]: re.findall(r"^\| `(\w+)` \|", section, re.MULTILINE)
            for section in schema.split("\n### ")[1:]}


def written_fields(document: Any, tables: Sequence[str]) -> dict[str, list[str]]:
    parts = {"Document": document, **document}
    return {name: list(parts[name][0] if isinstance(parts[name], list) else parts[name])
            for name in tables}
