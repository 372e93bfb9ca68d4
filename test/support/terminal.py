"""Runs commands on a pseudo-terminal, and reads the tables of `arcprof top`."""

import fcntl
import os
import pty
import re
import struct
import subprocess
import termios
import unicodedata
from typing import Mapping, Optional

from support.commands import Word

STYLE = re.compile(r"\x1b\[\d*m")


def columns(line: str) -> int:
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in STYLE.sub("", line))


def on_terminal(*command: Word, width: int = 80, height: int = 24,
                env: Optional[Mapping[str, str]] = None) -> str:
    """Returns all that the command printed there. It must succeed."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", height, width, 0, 0))
    settings = {"TERM": "xterm", "LC_ALL": "C.UTF-8", "COLUMNS": "", "LINES": "", "NO_COLOR": ""}
    shown = b""
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=theirs, stderr=theirs,
                          env={**os.environ, **settings, **(env or {})}) as process:
        os.close(theirs)
        try:
            while chunk := os.read(ours, 65536):
                shown += chunk
        except OSError:  # Linux tells of the last close in this way.
            pass
    os.close(ours)
    assert process.returncode == 0, shown
    return re.sub(r"\r\x1b\[K(arcprof: [^\r]* s\))?", "", shown.decode()).replace("\r\n", "\n")


def table_rows(screen: str) -> list[str]:
    """The lines after the title and the headings, without bars, and with single spaces."""
    return [" ".join(re.sub(r" #+(?= |$)", "", line).split()) for line in screen.splitlines()[2:]]
