"""Includes point one way and form no circles, and only the command line talks to the user."""

import graphlib
import re
from pathlib import Path

import pytest

from support.commands import ROOT

MAY_INCLUDE = {
    "analyzer": r"analyzer/.*|gmon/.*|runtime/linux/unwind/.*",
    "gmon": r"gmon/.*",
    "gmon/format": r"gmon/format/.*",
    "runtime": r"runtime/.*|arcprof/.*|gmon/format/.*",
    "include": r"arcprof/.*",
}

# A folder includes only from itself and from the folders before it.
FOLDER_ORDER = {
    "gmon": "format base model blocks read write combine gcda",
    "runtime/linux": "os unwind store sample process interpose shared patch",
    "analyzer": "base symbols unwind resolve graph report plan record cli",
    "analyzer/symbols": "object code elf coff text table dwarf image program",
    "analyzer/graph": "select filter phases views",
    "analyzer/plan": "machine x86_64 aarch64 code",
}


def code(folder: str) -> dict[Path, str]:
    """The sources under a folder, without their comments."""
    sources = {path: re.sub(r"/\*.*?\*/", "", path.read_text("utf-8"), flags=re.S)
               for path in (ROOT / folder).rglob("*.[chS]")}
    assert sources
    return sources


def includes(folder: str) -> list[tuple[Path, Path]]:
    """Each source under a folder, with each header of the project that it includes."""
    return [(path.relative_to(ROOT), Path(header)) for path, text in code(folder).items()
            for header in re.findall(r'#\s*include "(.*)"', text)]


@pytest.mark.parametrize("folder", MAY_INCLUDE)
def test_includes_point_one_way(folder: str) -> None:
    assert [(path, header) for path, header in includes(folder)
            if not re.fullmatch(MAY_INCLUDE[folder], str(header))] == []


@pytest.mark.parametrize("parent", FOLDER_ORDER)
def test_folders_include_only_earlier_ones(parent: str) -> None:
    """The headers that lie directly in the parent are its interface, which any folder may use."""
    order = FOLDER_ORDER[parent].split()
    assert {path.name for path in (ROOT / parent).iterdir() if path.is_dir()} == set(order)

    def rank(path: Path) -> int:
        parts = path.relative_to(parent).parts if path.is_relative_to(parent) else ()
        return order.index(parts[0]) if len(parts) > 1 else -1

    assert [(path, header) for path, header in includes(parent)
            if rank(header) > rank(path) >= 0] == []


@pytest.mark.parametrize("folder", ["gmon", "runtime/linux", "runtime/firmware", "analyzer"])
def test_modules_form_no_circle(folder: str) -> None:
    """A module is a header and the source of the same name. The error lists a circle."""
    modules: graphlib.TopologicalSorter[Path] = graphlib.TopologicalSorter()
    for path, header in includes(folder):
        if path.with_suffix("") != header.with_suffix(""):
            modules.add(path.with_suffix(""), header.with_suffix(""))
    assert len(list(modules.static_order())) > 10


@pytest.mark.parametrize("folder", ["analyzer/graph", "analyzer/report"])
def test_nothing_after_resolve_opens_binaries(folder: str) -> None:
    assert [(path, header) for path, header in includes(folder)
            if header.is_relative_to("analyzer/symbols")] == []
    assert [path for path, text in code(folder).items()
            if re.search(r"#\s*include <(elf|gelf|libelf|dwarf|elfutils/)", text)] == []


@pytest.mark.parametrize("folder", ["gmon", *(
    f"analyzer/{name}" for name in FOLDER_ORDER["analyzer"].split() if name != "cli")])
def test_only_the_command_line_prints_errors_or_exits(folder: str) -> None:
    forbidden = re.compile(r"\bstderr\b|\b(exit|_exit|abort|perror|g_printerr|g_error)\(")
    assert [path for path, text in code(folder).items()
            if forbidden.search(re.sub(r'"(\\.|[^"\\\n])*"', "", text))] == []
