"""A recording carries its names, so it opens anywhere with no binary."""

import os
import shutil
import socket
from pathlib import Path

import pytest

from support.commands import ARCPROF, CASES, arcprof, run
from support.recording import build_program, record
from support.report_text import call_counts, call_graph, flat_profile

REPORTS = [["-b"], ["-bl"], ["--inlines"], ["--line-times"], ["--by=module"], ["--format=folded"],
           ["--format=callgrind"]]


def test_a_recording_opens_elsewhere_after_its_programs_are_deleted() -> None:
    os.mkdir("made")
    run("gcc", "-O2", "-g", "-pg", "-fPIC", "-shared", CASES / "shared_lib.c",
        "-o", "made/libwork.so")
    run("gcc", "-O2", "-g", "-pg", CASES / "shared_main.c", Path("made/libwork.so").resolve(),
        "-o", "made/prog")
    build_program("burn.c", output="made/other")
    build_program("burn.c", "-static", output="made/static")
    run(ARCPROF, "record", "sh", "-c", "./prog; ./other 200; ./static 200", cwd=Path("made"))
    before = [run(ARCPROF, *options, "gmon.out", cwd=Path("made")) for options in REPORTS]

    shutil.move("made/gmon.out", ".")
    shutil.rmtree("made")
    after = [arcprof(*options, "gmon.out") for options in REPORTS]
    assert [(each.stdout, each.stderr) for each in after] == [
        (each.stdout, each.stderr) for each in before]
    assert call_counts(after[0].stdout)["lib_worker"] == 8
    assert flat_profile(after[0].stdout)["burn"].seconds > 0.1
    assert "shared_lib.c:" in after[1].stdout


def test_the_names_of_jit_code_outlast_its_map() -> None:
    build_program("jit.c", output="prog")
    Path(record("sh", "-c", "./prog; true").stdout.strip()).unlink()
    os.remove("prog")
    assert call_graph(arcprof("-b", "gmon.out").stdout)["script_loop"].percent > 80


def test_record_does_not_ask_debuginfod() -> None:
    """The program is stripped, so a report would ask."""
    build_program("burn.c", "-s", output="prog")
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        settings = {"DEBUGINFOD_URLS": f"http://127.0.0.1:{server.getsockname()[1]}",
                    "DEBUGINFOD_CACHE_PATH": str(Path("cache").resolve()), "no_proxy": "*"}
        run(ARCPROF, "record", "./prog", "100", env=settings, timeout=60)
        with pytest.raises(BlockingIOError):
            server.accept()
