"""Input past a stated limit is refused in little memory, and awkward settings change nothing."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support.commands import ARCPROF, arcprof, run
from support.oversized import OVERSIZED
from support.synthetic import random_program


@pytest.mark.parametrize("kind", OVERSIZED)
def test_input_past_a_limit_is_refused(kind: str) -> None:
    assert re.search(r"(big|zero).*limit of \d+ MiB", run(*OVERSIZED[kind].command()).stderr)
    assert not Path("sum").exists()


def test_a_decimal_comma_and_awkward_paths_change_nothing() -> None:
    run("localedef", "-i", "de_DE", "-f", "UTF-8", "./de_DE.UTF-8")
    german = {"LOCPATH": os.getcwd(), "LC_ALL": "de_DE.UTF-8"}
    assert run("locale", "decimal_point", env=german).stdout == ",\n"
    random_program(50, 100).write()
    folder = Path("données à part")
    folder.mkdir()
    for name in ("a.out", "gmon.out"):
        shutil.copy2(name, folder)

    def output(command: str, place: Path, env: dict[str, str]) -> str:
        words = [str(place / word) if word.endswith(".out") else word for word in command.split()]
        return run(ARCPROF, *words, env=env).stdout.replace(f"{folder}/", "")

    for command in ["a.out gmon.out", "prof a.out gmon.out", "merge -w 0.5,2.25 -o sum.out "
                    "gmon.out gmon.out", "overlap -t 0.5 gmon.out sum.out",
                    "diff --fail-above=500.5 a.out gmon.out a.out sum.out",
                    *(f"--format={name} a.out sum.out"
                      for name in ("json", "dot", "callgrind", "folded", "speedscope"))]:
        assert output(command, folder, german) == output(command, Path(), {}), command


def test_a_response_file_may_have_crlf() -> None:
    random_program(10, 10).write()
    Path("arguments").write_bytes(b"-b\r\n\r\n-p\r\na.out\r\ngmon.out\r\n")
    assert arcprof("@arguments").stdout == arcprof("-b", "-p", "a.out", "gmon.out").stdout
