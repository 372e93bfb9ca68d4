"""Input past a stated limit is refused at once and in little memory; awkward settings change
nothing."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support.commands import ARCPROF, ROOT, arcprof, run
from support.synthetic import random_program

MIB = 1 << 20
GMON = b"gmon\1" + bytes(15)
GCDA = b"adcg*22B" + bytes(8)
LOG = (ROOT / "test" / "samples" / "v1-firmware.log").read_bytes()


@pytest.mark.parametrize("name, start, size, command", [
    ("big", GMON, 4097 * MIB, "dump big"),
    ("big", GMON, 4097 * MIB, "a.out big"),
    ("big", GMON, 4097 * MIB, "merge -o sum big big"),
    ("big", b"00010000 T main\n", 4097 * MIB, "-S big a.out gmon.out"),
    ("big", LOG * 20, 513 * MIB, "dump big"),
    ("tree/big.gcda", GCDA, 257 * MIB, "merge -o sum tree tree"),
    ("big", b"", 0, "dump /dev/zero"),
], ids=["dump", "report", "merge", "listing", "log", "gcda", "stream"])
def test_input_past_a_limit_is_refused(name: str, start: bytes, size: int, command: str) -> None:
    random_program(10, 10).write()
    Path("tree").mkdir()
    Path(name).write_bytes(start)
    os.truncate(name, size)
    # A gigabyte of memory and a second of CPU.
    result = run("sh", "-c", f'ulimit -v 1000000; ulimit -t 1; exec "$0" {command}', ARCPROF,
                 status=1)
    assert re.search(r"(big|zero).*limit of \d+ [MG]iB", result.stderr)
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
        words = [place / word if word.endswith(".out") else word for word in command.split()]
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
