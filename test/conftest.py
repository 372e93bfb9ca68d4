from pathlib import Path

import pytest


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
