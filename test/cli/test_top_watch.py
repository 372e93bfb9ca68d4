"""arcprof top --watch shows what a profile gained, wherever it comes from."""

import os
import pty
import select
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator, Optional

import pytest

from support.commands import ARCPROF, Word, arcprof, build_case
from support.export_inputs import made_up
from support.foreign_dumps import framed_lines
from support.synthetic_run import Thread, write_run
from support.terminal import table_rows

MODULES = {"prog": ["main", "early", "late"]}


class Watch:
    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self.process = process
        self.unread = ""

    def screen_with(self, text: str) -> str:
        """Waits for the next screen that holds `text`. Each is written in one piece."""
        assert self.process.stdout
        deadline = time.monotonic() + 30
        while text not in self.unread:
            assert time.monotonic() < deadline, self.unread
            assert select.select([self.process.stdout], [], [], 30)[0], self.unread
            chunk = os.read(self.process.stdout.fileno(), 1 << 16)
            assert chunk, self.unread
            self.unread += chunk.decode()
        screens = self.unread.split("\n\n")
        index = next(i for i, screen in enumerate(screens) if text in screen)
        self.unread = "\n\n".join(screens[index + 1:])
        return screens[index].strip("\n")


@contextmanager
def watching(*operands: Word, stdin: Optional[int] = None) -> Iterator[Watch]:
    with subprocess.Popen([ARCPROF, "top", "--watch=0.05", *operands], stdin=stdin,
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            yield Watch(process)
        finally:
            process.kill()


def test_a_live_file_shows_its_latest_interval() -> None:
    states = [({"main early": 900}, {"main early": 9}),
              ({"main late": 75, "main early": 925}, {"main late": 3, "main early": 10}),
              ({"main late": 10}, {"main late": 1})]
    for number, state in enumerate(states):
        write_run(MODULES, Thread(*state), profile=f"state{number}")
    os.rename("state0", "run.live")
    with watching("run.live") as watch:
        assert "9.00 s of CPU time since the start" in watch.screen_with("early")
        os.rename("state1", "run.live")
        assert table_rows(watch.screen_with("late")) == [
            "75.0% 75.0% 3 250 ms late", "25.0% 25.0% 1 250 ms early", "100% main"]
        os.rename("state2", "run.live")
        assert "100 ms of CPU time since the start" in watch.screen_with("late")
        os.remove("run.live")
        assert watch.process.wait(60) == 0


def dump_of(early: int, late: int) -> bytes:
    profile = made_up("prog", {"main": 0, "early": early, "late": late},
                      [("main", "early", early), ("main", "late", late)])[1]
    return "".join(f"{line}\r\n" for line in ["tick", *framed_lines(profile.read_bytes())]).encode()


@pytest.mark.parametrize("channel", ["file", "pipe", "serial port"])
def test_a_log_shows_what_lies_between_two_dumps(channel: str) -> None:
    first, second = dump_of(800, 1), dump_of(810, 31)
    if channel == "file":
        ours, theirs = os.open("log", os.O_WRONLY | os.O_CREAT), os.open(os.devnull, os.O_RDONLY)
    else:
        ours, theirs = pty.openpty() if channel == "serial port" else os.pipe()[::-1]
    name = {"file": "log", "pipe": "-"}.get(channel) or os.ttyname(theirs)
    with watching("prog", name, stdin=theirs) as watch:
        os.write(ours, first + second[:len(second) // 2])
        assert "8.01 s of CPU time since the start" in watch.screen_with("early")
        os.write(ours, second[len(second) // 2:])
        screen = watch.screen_with("since the dump before")
        assert table_rows(screen)[:2] == ["75.0% 75.0% 30 10 ms late", "25.0% 25.0% 10 10 ms early"]
        os.close(ours)
        assert channel == "file" or watch.process.wait(60) == 0
    os.close(theirs)


def test_a_running_program_is_followed_from_phase_to_phase() -> None:
    Path("phases.c").write_text("""
        #include "spin.h"
        #include <unistd.h>
        KEEP static void early(void) { SPIN_MS(5); }
        KEEP static void late(void) { SPIN_MS(5); }
        int main(void) {
            alarm(100);
            write(1, "", 1);
            while (access("go", F_OK)) early();
            for (;;) late();
        }""")
    program = build_case(Path("phases.c").resolve(), "-w")
    with subprocess.Popen([program], stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout and process.stdout.read(1)
            with watching(program) as watch:
                watch.screen_with(" early")
                Path("go").touch()
                watch.screen_with(" late")
                screen = watch.screen_with(" late")
                assert "in the last" in screen and "early" not in screen
                process.send_signal(signal.SIGSTOP)
                watch.screen_with("no samples in the last")
        finally:
            process.kill()


def test_a_first_failure_ends_it() -> None:
    program, _ = made_up("prog", {"f": 1})
    assert "absent" in arcprof("top", "--watch", program, "absent", status=1).stderr
    assert "empty" in arcprof("top", "--watch", program, "-", status=1).stderr
