"""What all commands share: their tables of options, their inputs and the check on their outputs."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support.commands import ARCHIVE, ARCPROF, CASES, ROOT, arcprof, build_case, run

COMMANDS = arcprof("--help=commands").stdout.split()
PROGRAM = ROOT / "docs" / "examples" / "primes.c"


@pytest.fixture(scope="module")
def project(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A folder with a program, its profiles, and other files that a user would not want to lose."""
    folder = tmp_path_factory.mktemp("project")
    shutil.copy(PROGRAM, folder / "app.c")
    for command in (["gcc", "-O2", "-g", "-pg", "--coverage", "-c", "app.c"],
                    ["gcc", "-pg", "--coverage", "app.o", *ARCHIVE, "-o", "app"], ["./app"],
                    ["gcc", "-shared", "-fPIC", "app.c", "-o", "lib.so"],
                    ["ar", "rc", "lib.a", "app.o"]):
        run(*command, cwd=folder)
    (folder / "script").write_text("#!/bin/sh\n", "ascii")
    (folder / "data.bin").write_bytes(bytes(range(256)))
    (folder / "notes.txt").write_text("not a profile\n", "ascii")
    (folder / "link").symlink_to("app.c")
    return folder


def copy_here(project: Path) -> None:
    shutil.copytree(project, ".", symlinks=True, dirs_exist_ok=True)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_parser_and_completion_agree(command: str) -> None:
    def long_options(topic: str) -> set[str]:
        return set(re.findall(r"^ *(--[a-z_-]+)", arcprof(command, topic).stdout, re.M))

    completed = arcprof(command, "--help=completion").stdout.split()
    assert {word for word in completed if "=" not in word} == long_options("--help=options")
    assert long_options("--help") <= long_options("--help=options")
    assert max(map(len, arcprof(command, "--help").stdout.splitlines())) <= 100
    # The parser stops at --help, so only a word before it that is no option makes it fail.
    assert "Usage" in arcprof(command, *(word for word in completed if "=" in word),
                              "--help").stdout
    assert f"arcprof {command} --help" in arcprof(command, "--nonsense", "--help", status=2).stderr


def test_gprofs_abbreviations_stay_unambiguous(project: Path) -> None:
    copy_here(project)
    assert (arcprof("--b", "--pr", "--li", "--inl", "--m=2", "--deb", "app").stdout
            == arcprof("-b", "-L", "-l", "--inline-file-names", "-m2", "app").stdout)


PROFILE_WRITERS = ["merge -o {} gmon.out", "rewrite -o {} gmon.out", "merge -o {} app.gcda",
                   "record -o {} touch started"]
REPORT_WRITERS = ["--format=text -o {} app", "--format=pprof -o {} app",
                  "diff --format=text -o {} app gmon.out app gmon.out"]


@pytest.mark.parametrize("command", PROFILE_WRITERS + REPORT_WRITERS)
def test_no_output_replaces_a_file_of_another_kind(project: Path, command: str) -> None:
    copy_here(project)
    shutil.copy("gmon.out", "older.out")
    others = ["notes.txt"] if command in PROFILE_WRITERS else ["older.out", "app.gcda"]
    for name in ["app", "app.o", "lib.so", "lib.a", "app.c", "link", "script", "data.bin", *others]:
        before = Path(name).read_bytes()
        assert f"arcprof: {name}" in arcprof(*command.format(name).split(), status=2).stderr
        assert Path(name).read_bytes() == before
    assert not Path("started").exists()


@pytest.mark.parametrize("command", PROFILE_WRITERS + REPORT_WRITERS)
def test_an_output_replaces_an_empty_file_and_its_own_kind(project: Path, command: str) -> None:
    copy_here(project)
    Path("result").touch()
    for _ in range(2):
        before = Path("result").stat().st_ino
        arcprof(*command.format("result").split())
        assert Path("result").stat().st_ino != before


def test_outputs_with_fixed_names_are_checked_too(project: Path) -> None:
    copy_here(project)
    os.mkdir("counters")
    os.mkdir("merged_profile")
    shutil.copy("app.gcda", "counters")
    for name, command in [("gmon.sum", "-s app"), ("app.c-ann", "-A -y app"),
                          ("merged_profile/app.gcda", "merge counters")]:
        os.symlink(Path("app").resolve(), name)
        said = arcprof(*command.split(), status=2).stderr
        assert name in said and "is an executable" in said
    assert Path("app").read_bytes() == (project / "app").read_bytes()


def test_a_report_replaces_none_of_its_text_inputs(project: Path) -> None:
    copy_here(project)
    Path("listing").write_text(run("nm", "app").stdout, "ascii")
    Path("arguments").write_text("app\n", "ascii")
    for name, words in [("listing", "-S listing app"), ("listing", "-R listing app"),
                        ("arguments", "@arguments")]:
        assert "one of the inputs" in arcprof("-o", name, *words.split(), status=2).stderr


def test_a_profile_without_a_magic_number_may_be_rewritten_in_place() -> None:
    shutil.copy(ROOT / "test" / "samples" / "v1-firmware.log", "console.txt")
    arcprof("rewrite", "-o", "console.txt", "console.txt")
    assert Path("console.txt").read_bytes().startswith(b"gmon")


def test_a_profile_finds_its_executable(project: Path) -> None:
    shutil.copy(project / "gmon.out", ".")
    shutil.copy("gmon.out", "again.out")
    app = project / "app"
    assert arcprof("gmon.out").stdout == arcprof().stdout == arcprof(app).stdout
    assert arcprof("gmon.out", "again.out").stdout == arcprof(app, "gmon.out", "again.out").stdout
    assert run("sh", "-c", '"$0" - <gmon.out', ARCPROF).stdout == arcprof(app).stdout
    assert arcprof("prof", "gmon.out").stdout == arcprof("prof", app).stdout
    assert (arcprof("diff", "gmon.out", "again.out").stdout
            == arcprof("diff", app, "gmon.out", app, "again.out").stdout)


def test_a_profile_alone_needs_the_build_that_wrote_it() -> None:
    run("gcc", "-pg", PROGRAM, *ARCHIVE, "-o", "prog")
    run("./prog")
    build_case(CASES / "control.c")
    assert "build id" in arcprof("gmon.out", status=1).stderr
    os.remove("prog")
    assert "name a copy" in arcprof("gmon.out", status=1).stderr
    run("gcc", "-pg", PROGRAM, "-o", "prog")
    run("./prog")
    assert "name the executable first" in arcprof("gmon.out", status=1).stderr


def test_every_command_finds_the_live_file() -> None:
    run("gcc", "-pg", PROGRAM, *ARCHIVE, "-o", "prog")
    run("./prog", env={"ARCPROF_OUT": "kept%l"})
    (live,) = Path().glob("kept*.live")
    live.rename("gmon.out.12.live")
    for command in ("prog", "", "prof prog", "prof", "dump"):
        result = arcprof(*command.split())
        assert "reading the live file gmon.out.12.live" in result.stderr
        assert result.stdout
