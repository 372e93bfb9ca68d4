"""Each job, outside the checkout, in each way that arcprof is delivered."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.commands import ARCPROF, BUILD, CASES, ROOT, Word, run
from support.report_text import call_counts, call_graph, flat_rows

EXAMPLE = ROOT / "docs" / "examples" / "primes.c"
FREERTOS_HOOKS = ROOT / "test" / "programs" / "freertos" / "hooks.c"
# Any other name that the libraries export must be one that they take over from the C library.
OWN_SYMBOLS = {"arcprof_start", "arcprof_stop", "arcprof_reset", "arcprof_dump", "monitor",
               "mcount_internal", "__mcount_internal", "__moncontrol"}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """An installed tree that was then moved to an awkward path."""
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "où ça")


def assert_profiles(program: str, analyzer: Path) -> None:
    run(program)
    assert call_counts(run(analyzer, program).stdout)["is_prime"] == 500500


def assert_records(analyzer: Path) -> None:
    run("gcc", "-O2", EXAMPLE, "-o", "plain")
    run(analyzer, "record", "-o", "recorded.out", "--", "./plain")
    assert flat_rows(run(analyzer, "plain", "recorded.out").stdout)[0].name == "is_prime"
    run("gcc", "-O1", "-fno-inline", EXAMPLE, "-o", "counted")
    run(analyzer, "record", "--calls", "-o", "counted.out", "--", "./counted",
        env={"XDG_CACHE_HOME": str(Path("cache").resolve())})
    assert call_counts(run(analyzer, "counted.out").stdout)["is_prime"] == 500500


def assert_reads_recordings(analyzer: Path) -> None:
    """It needs the files that assert_records() leaves."""
    assert "is_prime" in run(analyzer, "top", "counted.out").stdout
    assert "is_prime" in run(analyzer, "diff", "counted.out", "counted.out",
                             "--vs", "recorded.out", "recorded.out").stdout
    run(analyzer, "-o", "page.html", "counted.out")
    assert "</script>" in Path("page.html").read_text("utf-8")


def assert_packs(program: str, analyzer: Path) -> None:
    run(analyzer, "pack", "-o", "packed.out", program, "gmon.out")
    Path(program).unlink()
    assert call_counts(run(analyzer, "packed.out").stdout)["is_prime"] == 500500


def assert_sees_waits(analyzer: Path) -> None:
    run(analyzer, "record", "-o", "slept.out", "sleep", "0.3")
    assert "<sleep>" in run(analyzer, "top", "--tree", "--time=wall", "slept.out").stdout


def assert_attaches(analyzer: Path) -> None:
    run("gcc", "-O2", f"-I{CASES}", CASES / "control.c", "-o", "running")
    with subprocess.Popen(["./running"]) as process:
        run(analyzer, "record", "-o", "attached.out", "-p", str(process.pid), "--duration=0.3")
        process.kill()
    assert "major" in call_graph(run(analyzer, "-b", "attached.out").stdout)


def assert_does_every_job(program: str, analyzer: Path) -> None:
    """`program` is the example, linked with the runtime."""
    assert_profiles(program, analyzer)
    assert_packs(program, analyzer)
    assert_records(analyzer)
    assert_reads_recordings(analyzer)
    assert_sees_waits(analyzer)
    assert_attaches(analyzer)


def assert_profiles_firmware(obtain: str, examples: Path, toolchains: Path, analyzer: Path,
                             *options: Word) -> None:
    """The example has stacks, tasks, a timed function and the deferred transport."""
    shutil.copytree(examples / "firmware", "board")
    project = Path("board/CMakeLists.txt")
    project.write_text(project.read_text("utf-8").replace("find_package(arcprof REQUIRED)", obtain)
                       + f'add_library(hooks OBJECT "{FREERTOS_HOOKS}")\narcprof_profile(hooks)\n',
                       "utf-8")
    run("cmake", "-S", "board", "-B", "demo", "--toolchain", toolchains / "cortex-m3.cmake",
        *options, env={"PATH": f"{analyzer.parent}:{os.environ['PATH']}"})
    run("cmake", "--build", "demo", "--target", "tasks", "hooks")
    run("qemu-system-arm", "-M", "mps2-an385", "-display", "none", "-serial", "file:console.log",
        "-no-reboot", "-icount", "shift=5", "-kernel", "demo/tasks.elf")
    assert re.search(r"(?m)^ +1000 .* control_step$",
                     run(analyzer, "-b", "demo/tasks.elf", "console.log").stdout.partition(
                         "Worst cases")[2])
    stacks = run(analyzer, "--format=folded", "--thread=logger", "demo/tasks.elf", "console.log")
    assert "main;log_step;filter " in stacks.stdout


def build_project(obtain: str, *options: str) -> None:
    Path("CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.21)
        project(user C)
        {obtain}
        add_executable(primes "{EXAMPLE}")
        arcprof_profile(primes)
        add_executable(bystander "{EXAMPLE}")
    """, "utf-8")
    run("cmake", "-B", "out", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *options)
    run("cmake", "--build", "out")


def symbols(library: Path, option: str) -> set[str]:
    listing = run("nm", option, "--defined-only", library).stdout
    return set(re.findall(r"^[0-9a-f]+ \w (\w+)", listing, re.M))


def test_pkg_config_and_the_gprof_link(prefix: Path) -> None:
    script = f'eval gcc -O2 -pg "{EXAMPLE}" "$(pkg-config --cflags --libs arcprof)" -o primes'
    run("sh", "-c", script, env={"PKG_CONFIG_PATH": str(prefix / "lib" / "pkgconfig")})
    assert "libarcprof.so.0" in run("readelf", "-d", "primes").stdout
    run("./primes", env={"LD_LIBRARY_PATH": str(prefix / "lib")})
    report = run(prefix / "bin" / "arcprof-gprof", "-b", "primes").stdout
    assert call_counts(report)["is_prime"] == 500500
    assert not (prefix / "bin" / "gprof").exists()


def test_find_package(prefix: Path) -> None:
    build_project("find_package(arcprof 0.1 REQUIRED)", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert_does_every_job("out/primes", prefix / "bin" / "arcprof")


def test_find_package_for_firmware(prefix: Path) -> None:
    assert_profiles_firmware(
        "find_package(arcprof REQUIRED)", prefix / "share/doc/arcprof/docs/examples",
        prefix / "share/arcprof/cmake/toolchains", prefix / "bin" / "arcprof",
        f"-Darcprof_DIR={prefix}/lib/cmake/arcprof")


@pytest.fixture(scope="module")
def fetch(tmp_path_factory: pytest.TempPathFactory) -> str:
    """The CMake commands that fetch a copy of the sources."""
    origin = tmp_path_factory.mktemp("fetched") / "origin"
    shutil.copytree(ROOT, origin, ignore=shutil.ignore_patterns("build*", ".*"))
    for step in (["init", "-q", "-b", "main"], ["add", "."], ["commit", "-qm", "arcprof"]):
        run("git", "-C", origin, "-c", "user.name=t", "-c", "user.email=t@example.org", *step)
    return f"""
        include(FetchContent)
        FetchContent_Declare(arcprof GIT_REPOSITORY {origin.as_uri()} GIT_TAG main)
        FetchContent_MakeAvailable(arcprof)
    """


def test_fetch_content_for_firmware(fetch: str) -> None:
    assert_profiles_firmware(fetch, ROOT / "docs/examples", ROOT / "cmake/toolchains", ARCPROF)


def test_fetch_content_leaves_the_parent_alone(fetch: str) -> None:
    build_project(fetch)
    assert_profiles("out/primes", ARCPROF)
    commands = Path("out/compile_commands.json").read_text("utf-8")
    assert re.search(r'"command": "\S+ +-o CMakeFiles/bystander', commands), "it has a flag"
    assert "_test.c" not in commands
    assert "CMAKE_BUILD_TYPE:STRING=\n" in Path("out/CMakeCache.txt").read_text("utf-8")


def test_debian_package() -> None:
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", Path.cwd())
    (package,) = Path().glob("arcprof_*.deb")
    assert "libdw1" in run("dpkg-deb", "--field", package, "Depends").stdout
    run("dpkg-deb", "--extract", package, "root")
    usr = Path("root/usr").resolve()
    run("gcc", "-O2", "-pg", EXAMPLE, usr / "lib" / "libarcprof.a", "-o", "primes")
    assert_does_every_job("./primes", usr / "bin" / "arcprof")


@pytest.mark.parametrize("library, option", [("libarcprof.so.0", "-D"), ("libarcprof.a", "-g")])
def test_libraries_have_only_public_symbols(prefix: Path, library: str, option: str) -> None:
    libc = run("gcc", "-print-file-name=libc.so.6").stdout.strip()
    assert symbols(prefix / "lib" / library, option) - symbols(Path(libc), "-D") == OWN_SYMBOLS


@pytest.mark.parametrize("page, phrase", [("man1/arcprof.1", "--fail-above"),
                                          ("man1/arcprof-gprof.1", "--demangle"),
                                          ("man3/arcprof.3", "ARCPROF_HZ")])
def test_man_pages(prefix: Path, page: str, phrase: str) -> None:
    result = run("groff", "-man", "-Tascii", "-P-cbou", "-ww", prefix / "share" / "man" / page)
    assert phrase in result.stdout
    assert result.stderr == ""


@pytest.mark.parametrize("words, expected", [("arcprof over", "overlap"),
                                             ("arcprof diff --fail-a", "--fail-above"),
                                             ("arcprof diff --format = fo", "folded"),
                                             ("arcprof --by = th", "thread"),
                                             ("arcprof merge --keep", "--keep-processes"),
                                             ("arcprof-gprof --bri", "--brief")])
def test_bash_completion(prefix: Path, words: str, expected: str) -> None:
    script = (f'source "$0"; COMP_WORDS=({words}); COMP_CWORD={words.count(" ")}; '
              'PATH="$1:$PATH"; _arcprof "${COMP_WORDS[0]}"; echo "${COMPREPLY[@]}"')
    completion = prefix / "share" / "bash-completion" / "completions" / words.split()[0]
    assert run("bash", "-c", script, completion, prefix / "bin").stdout.split() == [expected]
