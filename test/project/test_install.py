"""The main job, outside the checkout, in each way that arcprof is delivered."""

import re
import shutil
from pathlib import Path

import pytest

from support.commands import ARCPROF, BUILD, ROOT, run
from support.report_text import call_counts, flat_rows

EXAMPLE = ROOT / "docs" / "examples" / "primes.c"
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
    assert_profiles("out/primes", prefix / "bin" / "arcprof")
    assert_records(prefix / "bin" / "arcprof")


def test_find_package_compiles_the_firmware_sources(prefix: Path) -> None:
    Path("CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.21)
        project(user C)
        find_package(arcprof REQUIRED)
    """, "utf-8")
    run("cmake", "-B", "out", f"-Darcprof_DIR={prefix}/lib/cmake/arcprof", "--toolchain",
        prefix / "share" / "arcprof" / "cmake" / "toolchains" / "cortex-m3.cmake")
    run("cmake", "--build", "out")
    (library,) = Path("out").rglob("libarcprof.a")
    assert "__gnu_mcount_nc" in symbols(library, "-g")


def test_fetch_content_leaves_the_parent_alone() -> None:
    shutil.copytree(ROOT, "origin", ignore=shutil.ignore_patterns("build*", ".*"))
    for step in (["init", "-q", "-b", "main"], ["add", "."], ["commit", "-qm", "arcprof"]):
        run("git", "-C", "origin", "-c", "user.name=t", "-c", "user.email=t@example.org", *step)
    build_project(f"""
        include(FetchContent)
        FetchContent_Declare(arcprof GIT_REPOSITORY {Path("origin").resolve().as_uri()}
                             GIT_TAG main)
        FetchContent_MakeAvailable(arcprof)
    """)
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
    assert_profiles("./primes", usr / "bin" / "arcprof")
    assert_records(usr / "bin" / "arcprof")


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
