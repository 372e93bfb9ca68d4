"""Drives test/programs/record/server.c, and attaches to running processes."""

import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator, Sequence

from support.commands import ARCPROF, Word


class Server:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process = process
        self.pid = self.ask("w0")

    def ask(self, *commands: str) -> int:
        """Returns the pid that answered the last command."""
        assert self.process.stdin and self.process.stdout
        for command in commands:
            print(command, file=self.process.stdin, flush=True)
            pid = int(self.process.stdout.readline())
        return pid

    def message(self) -> str:
        assert self.process.stderr
        return self.process.stderr.readline()

    def stop(self) -> str:
        """Returns its further messages."""
        messages = self.process.communicate(timeout=60)[1]
        assert self.process.returncode == 0, messages
        return messages


@contextmanager
def serving(*command: Word, cwd: Path = Path()) -> Iterator[Server]:
    with subprocess.Popen(command, text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, cwd=cwd) as process:
        yield Server(process)


@contextmanager
def attached(pid: int, recorder: Sequence[Word] = (ARCPROF,),
             cwd: Path = Path()) -> Iterator[list[str]]:
    """Records a process during the block, into the file `out`. The list gets the messages."""
    with subprocess.Popen([*recorder, "record", "-o", "out", "-p", str(pid)], text=True, cwd=cwd,
                          stderr=subprocess.PIPE) as process:
        assert process.stderr
        messages = [process.stderr.readline()]
        try:
            while "Ctrl-C" not in messages[-1]:
                assert messages[-1], messages
                messages.append(process.stderr.readline())
            yield messages
        finally:
            process.send_signal(signal.SIGINT)
            messages += process.stderr.readlines()
    assert process.returncode == 0, messages
