"""Includes point one way, and only the command line talks to the user."""

import re
from pathlib import Path

import pytest

from support.commands import ROOT

FREESTANDING_GMON = r"gmon/format/\w+\.h"
MAY_INCLUDE = {
    "analyzer/cli": r"analyzer/.*|gmon/.*",
    "analyzer/record": r"analyzer/(record|resolve|symbols)/.*|gmon/.*",
    "analyzer/report": r"analyzer/(report|graph|symbols)/.*|gmon/.*",
    "analyzer/graph": r"analyzer/(graph|symbols)/.*|gmon/.*",
    "analyzer/symbols": r"analyzer/symbols/.*|gmon/.*",
    "gmon": r"gmon/.*",
    "runtime": rf"runtime/.*|arcprof/.*|{FREESTANDING_GMON}",
    "include": r"arcprof/.*",
}


def code(folder: str) -> dict[Path, str]:
    """The sources under a folder, without their comments."""
    sources = {path: re.sub(r"/\*.*?\*/", "", path.read_text("utf-8"), flags=re.S)
               for path in (ROOT / folder).rglob("*.[chS]")}
    assert sources
    return sources


@pytest.mark.parametrize("folder", MAY_INCLUDE)
def test_includes_point_one_way(folder: str) -> None:
    assert [(path, header) for path, text in code(folder).items()
            for header in re.findall(r'#\s*include "(.*)"', text)
            if not re.fullmatch(MAY_INCLUDE[folder], header)] == []


@pytest.mark.parametrize("folder", ["gmon", "analyzer/symbols", "analyzer/graph",
                                    "analyzer/report", "analyzer/record"])
def test_only_the_command_line_prints_errors_or_exits(folder: str) -> None:
    forbidden = re.compile(r"\bstderr\b|\b(exit|_exit|abort|perror|g_printerr|g_error)\(")
    assert [path for path, text in code(folder).items()
            if forbidden.search(re.sub(r'"(\\.|[^"\\\n])*"', "", text))] == []
