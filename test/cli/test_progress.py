"""The progress line. A profile that comes through a pipe makes a step as slow as the test likes."""

import os
import pty
import select
import subprocess
import time

from support.commands import ARCPROF
from support.export_inputs import made_up

ERASE = b"\r\x1b[K"


def start_report(stderr: int) -> tuple[subprocess.Popen[bytes], bytes]:
    executable, profile = made_up("prog", {"f": 5}, [("main", "f", 1)])
    return subprocess.Popen([ARCPROF, "-b", executable, "-"], stdin=subprocess.PIPE,
                            stdout=subprocess.PIPE, stderr=stderr,
                            env={**os.environ, "TERM": "xterm"}), profile.read_bytes()


def test_a_slow_step_shows_a_line_on_a_terminal_and_erases_it() -> None:
    ours, theirs = pty.openpty()
    started = time.monotonic()
    process, profile = start_report(theirs)
    assert select.select([ours], [], [], 60)[0]
    assert time.monotonic() - started >= 1
    report, _ = process.communicate(profile)
    os.write(theirs, b"end")
    shown = b""
    while not shown.endswith(b"end"):
        shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert process.returncode == 0 and b"Flat profile" in report
    assert shown.startswith(ERASE + b"arcprof: ") and b" s)" + ERASE in shown
    assert b" s)" not in shown.rsplit(ERASE, 1)[1]


def test_nothing_is_shown_in_a_log() -> None:
    process, profile = start_report(subprocess.PIPE)
    time.sleep(1.3)
    _, log = process.communicate(profile)
    assert process.returncode == 0 and b"\r" not in log
