"""Inputs just past each stated size limit, and commands that must refuse them."""

import os
from dataclasses import dataclass
from pathlib import Path

from support.commands import ARCPROF, ROOT, Word
from support.synthetic import random_program

GMON = b"gmon\1" + bytes(15)
LOG = (ROOT / "test" / "samples" / "v1-firmware.log").read_bytes()


@dataclass(frozen=True)
class Oversized:
    path: str
    start: bytes
    mib: int
    arguments: str

    def command(self) -> list[Word]:
        """Makes the file, which is sparse. The command has a gigabyte of memory, and succeeds if
        arcprof ends with status 1."""
        random_program(10, 10).write()
        Path(self.path).parent.mkdir(exist_ok=True)
        Path(self.path).write_bytes(self.start)
        os.truncate(self.path, self.mib << 20)
        return ["sh", "-c", f'ulimit -v 1000000; "$0" {self.arguments}; test $? = 1', ARCPROF]


OVERSIZED = {
    "profile": Oversized("big", GMON, 4097, "a.out big"),
    "merge": Oversized("big", GMON, 4097, "merge -o sum big big"),
    "listing": Oversized("big", b"00010000 T main\n", 4097, "-S big a.out gmon.out"),
    "log": Oversized("big", LOG * 20, 257, "dump big"),
    "gcda": Oversized("tree/big.gcda", b"adcg*22B" + bytes(8), 257, "merge -o sum tree tree"),
    "stream": Oversized("big", b"", 0, "dump /dev/zero"),
}
