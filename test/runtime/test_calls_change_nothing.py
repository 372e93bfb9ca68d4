"""Debian's programs do the same with every module counted as they do alone."""

import os
from pathlib import Path
from typing import Sequence

import pytest

from support.commands import Word, arcprof, run
from support.counted_calls import record
from support.report_text import call_counts, flat_profile
from support.workloads import SOURCES

QUERY = """CREATE TABLE t AS
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 50000)
SELECT i, hex(i * 7919 % 1000) AS name FROM n; CREATE INDEX by_name ON t(name);
SELECT name, count(*), sum(i) FROM t GROUP BY name ORDER BY 3 DESC LIMIT 20;"""
PYTHON = """import concurrent.futures as f, hashlib, json, subprocess, zlib
def work(n): return hashlib.sha256(zlib.compress(json.dumps(list(range(n))).encode())).hexdigest()
print(list(f.ThreadPoolExecutor(4).map(work, range(0, 40000, 4000))))
print(subprocess.getoutput("echo 1"))"""
NODE = "let s = 0; for (let i = 0; i < 3e6; i++) s += JSON.stringify([i]).length; console.log(s)"


@pytest.mark.parametrize("command, function", [
    (["sqlite3", ":memory:", QUERY], "sqlite3_step"),
    (["/usr/bin/perl", SOURCES / "mixed.pl", "20"], "Perl_hv_common"),
    (["/usr/bin/python3", "-c", PYTHON], "deflate"),
    (["node", "-e", NODE], "malloc"),
], ids=["sqlite", "perl", "python", "node"])
def test_the_output_is_the_same(command: Sequence[Word], function: str) -> None:
    assert record(*command, choice="all").stdout == run(*command).stdout
    assert call_counts(arcprof("-bp").stdout)[function] > 0


def test_a_compiler_makes_the_same_object() -> None:
    compile_to: list[Word] = ["g++", "-O1", "-c", SOURCES / "json_main.cpp", "-o"]
    run(*compile_to, "alone.o")
    assert "counted" not in record(*compile_to, "recorded.o", choice="all").stderr
    assert Path("recorded.o").read_bytes() == Path("alone.o").read_bytes()
    assert sum(call_counts(arcprof("-bp").stdout).values()) > 100_000_000


def test_applying_a_plan_is_the_profilers_time() -> None:
    """The compiler has 20 MB of code, and with nothing to compile it ends in a few milliseconds."""
    compiler = run("g++", "-print-prog-name=cc1plus").stdout.strip()
    record(compiler, "-quiet", os.devnull, "-o", os.devnull)
    assert flat_profile(arcprof("-bzp").stdout)["<profiler>"].percent > 10
