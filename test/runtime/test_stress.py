"""A profiled program behaves as it does alone, and its profile survives any death.

For a long run, set ARCPROF_STRESS_ROUNDS (about 3 ms of CPU each) and vary ARCPROF_STRESS_SEED.
"""

import os
import random
import struct
import subprocess
import time
from pathlib import Path

import pytest

from support.commands import ARCHIVE, ARCPROF, BUILD, ROOT, Word, arcprof, run
from support.report_text import call_counts, flat_profile

SOURCES = ROOT / "test" / "programs" / "stress"
SEED = os.environ.get("ARCPROF_STRESS_SEED", "1")
ROUNDS = int(os.environ.get("ARCPROF_STRESS_ROUNDS", "120"))
HIGHEST_RATE = {"ARCPROF_HZ": "10000"}


class Stress:
    """The stress program, built plain and with -pg."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        sources = [SOURCES / name for name in ("main.c", "stacks.c", "system.c", "exceptions.cpp")]
        builds: dict[str, tuple[list[str], list[str]]] = {"plain": ([], []),
                                                          "counted": (["-pg"], ARCHIVE)}
        for name, (flags, runtime) in builds.items():
            common = ["gcc", "-O1", "-D_GNU_SOURCE", "-Wl,-z,now", *flags]
            run(*common, *sources, *runtime, "-lstdc++", "-o", folder / name)
            run(*common, "-fPIC", "-shared", SOURCES / "plugin.c", "-o", folder / f"{name}.so")
        self.expected = run(*self.command("plain", ROUNDS), timeout=3600).stdout

    def command(self, name: str, rounds: int) -> list[Word]:
        return [self.folder / name, SEED, str(rounds), self.folder / f"{name}.so"]

    def check(self, *wrapper: Word, name: str = "counted", rounds: int = ROUNDS) -> str:
        """Returns what the run said on stderr."""
        result = run(*wrapper, *self.command(name, rounds), env=HIGHEST_RATE,
                     timeout=60 + rounds / 10)
        assert result.stdout.splitlines() == self.expected.splitlines()[:rounds]
        return result.stderr


@pytest.fixture(scope="module", name="stress")
def stress_fixture(tmp_path_factory: pytest.TempPathFactory) -> Stress:
    return Stress(tmp_path_factory.mktemp("stress"))


def after(setup: str) -> list[str]:
    return ["sh", "-ec", f'{setup}; exec "$@"', "sh"]


def test_linked(stress: Stress) -> None:
    assert stress.check() == ""
    assert os.listdir() == ["gmon.out"]
    counts = call_counts(arcprof("-bp", stress.folder / "counted").stdout)
    assert counts["run_load"] == 3 * ROUNDS
    assert counts["plugin_load"] == 4 * counts["load_plugin"]
    assert counts["scramble"] == 400 * counts["load_plugin"]


def test_recorded_without_pg(stress: Stress) -> None:
    stress.check(ARCPROF, "record", "--", name="plain")
    assert flat_profile(arcprof("-bp", stress.folder / "plain").stdout)["mix"].percent > 5


def test_preloaded_beside_the_archive(stress: Stress) -> None:
    rounds = ROUNDS // 5
    stress.check("env", f"LD_PRELOAD={BUILD / 'libarcprof.so'}", rounds=rounds)
    assert call_counts(arcprof("-bp", stress.folder / "counted").stdout)["run_load"] == 3 * rounds


@pytest.mark.parametrize("limit", ["-f 0", "-f 100", "-v 60000", "-v 150000"])
def test_under_a_limit(stress: Stress, limit: str) -> None:
    # Small thread stacks and one heap leave the plain program room under -v.
    setup = f"ulimit -s 1024; export MALLOC_ARENA_MAX=1; ulimit {limit}"
    complaint = stress.check(*after(setup), rounds=ROUNDS // 5)
    assert Path("gmon.out").exists() or "gmon.out" in complaint


@pytest.mark.parametrize("options, cause", [("ro", "Read-only"), ("size=16k", "No space"),
                                            ("size=160k", "")])
def test_on_a_read_only_or_full_disk(stress: Stress, options: str, cause: str) -> None:
    setup = f"mkdir disk; mount -t tmpfs -o {options} none disk; cd disk"
    assert cause in stress.check("unshare", "--map-root-user", "--mount", *after(setup),
                                 rounds=ROUNDS // 5)


def test_killed_at_random_moments() -> None:
    run("gcc", "-O1", "-pg", SOURCES / "busy.c", *ARCHIVE, "-o", "busy")
    moments = random.Random(SEED)
    progress = Path("progress")
    for _ in range(200):
        progress.write_bytes(bytes(16))
        with subprocess.Popen(["./busy", progress], stdout=subprocess.PIPE,
                              env={**os.environ, **HIGHEST_RATE}) as process:
            assert process.stdout and process.stdout.read(1)
            time.sleep(moments.random() ** 2 / 100)
            process.kill()
        finished = sum(struct.unpack("=QQ", progress.read_bytes()))
        live = Path(f"gmon.out.{process.pid}.live")
        counted = call_counts(arcprof("-bzp", "busy", live).stdout).get("step", 0)
        assert finished <= counted <= finished + 2
        live.resolve().unlink()
        live.unlink(missing_ok=True)
