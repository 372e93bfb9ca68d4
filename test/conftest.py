import hashlib
import os
from pathlib import Path
from typing import Iterator

import pytest

MAX_SEED_SIZE = 1 << 17
MAX_SEEDS_PER_TEST = 5


@pytest.fixture(autouse=True)
def in_empty_directory(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """Every test starts in a directory of its own, in the C locale."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LC_ALL", "C")
    # Status 1 and 2 are ours, so a sanitizer's finding needs another.
    monkeypatch.setenv("ASAN_OPTIONS", "exitcode=99")
    monkeypatch.setenv("UBSAN_OPTIONS", "exitcode=99:print_stacktrace=1")
    for name in ("ARCPROF_OUT", "ARCPROF_HZ", "GMON_OUT_PREFIX", "DEBUGINFOD_URLS"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(autouse=True)
def keep_seeds(tmp_path: Path) -> Iterator[None]:
    """Copies some of the files that a test made to the folder $ARCPROF_SEEDS, for the fuzzers."""
    yield
    if "ARCPROF_SEEDS" not in os.environ:
        return
    seeds = Path(os.environ["ARCPROF_SEEDS"])
    seeds.mkdir(exist_ok=True)
    files = [path for path in [*tmp_path.glob("*"), *tmp_path.glob("*/*.gcda")]
             if os.access(path, os.R_OK) and path.is_file() and not path.is_symlink()
             and 0 < path.stat().st_size <= MAX_SEED_SIZE]
    for path in sorted(files)[:MAX_SEEDS_PER_TEST]:
        content = path.read_bytes()
        (seeds / hashlib.sha1(content).hexdigest()).write_bytes(content)
