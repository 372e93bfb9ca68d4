"""The analyzer builds for 32 bits, for musl, and for a processor that has no runtime."""

import json
import shlex
import struct
from pathlib import Path

import pytest

from support.commands import ARCPROF, ROOT, Word, run
from support.compilers import CURRENT_CLANG, I386_SYSROOT, build, configure

SAMPLES = ROOT / "test" / "samples"
I386_LIBRARIES = I386_SYSROOT / "usr" / "lib" / "i386-linux-gnu"
I386_LOADER: list[Word] = [I386_LIBRARIES / "ld-linux.so.2", "--library-path", I386_LIBRARIES]
CLANG = CURRENT_CLANG[0]


def assert_compiles(pattern: str, *flags: str) -> None:
    """Checks the configured sources whose commands hold `pattern`, without making code."""
    entries = json.loads(Path("built/compile_commands.json").read_text("utf-8"))
    (command,) = (entry["command"] for entry in entries if entry["file"].endswith("/preload.c"))
    words = shlex.split(command)
    sources = [entry["file"] for entry in entries
               if pattern in entry["command"] and Path(entry["file"]).exists()]
    assert sources
    run(*words[:words.index("-o")], *flags, "-fsyntax-only", *sources)


@pytest.fixture(scope="module", name="narrow")
def narrow_fixture(tmp_path_factory: pytest.TempPathFactory) -> list[Word]:
    """The command that runs the analyzer as built for i386."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("i386"))
        patch.setenv("PKG_CONFIG_SYSROOT_DIR", str(I386_SYSROOT))
        patch.setenv("PKG_CONFIG_LIBDIR", str(I386_LIBRARIES / "pkgconfig"))
        start_files = Path(run("i686-linux-gnu-gcc", "-print-libgcc-file-name").stdout).parent
        configure([CLANG, "--target=i686-linux-gnu", "-march=i686"], "-DARCPROF_ANALYZER=ON",
                  "-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=i686",
                  f"-DCMAKE_SYSROOT={I386_SYSROOT}", "-DCMAKE_LIBRARY_ARCHITECTURE=i386-linux-gnu",
                  f"-DCMAKE_EXE_LINKER_FLAGS=-B{start_files} -L{start_files} -fuse-ld=lld",
                  "-DCMAKE_BUILD_TYPE=None")
        return [*I386_LOADER, build("arcprof_program") / "arcprof"]


def test_32_bits_give_the_same_reports(narrow: list[Word]) -> None:
    commands: list[list[Word]] = [["dump", sample] for sample in SAMPLES.glob("v*")
                                  if sample.suffix in (".out", ".log", ".bin")]
    for name in ("packed", "recorded", "waits"):
        sample = SAMPLES / f"v2-{name}.out"
        commands += [[sample], ["top", sample], ["--format=json", sample],
                     ["merge", "-w", "1e9/7,0.3", "-o", "-", sample, sample]]
    for command in commands:
        assert run(*narrow, *command).stdout == run(ARCPROF, *command).stdout, command


def test_32_bits_refuse_what_they_cannot_hold_or_do(narrow: list[Word]) -> None:
    with open("big", "wb") as big:
        big.truncate(4 << 30)
    assert "limit of 1024 MiB" in run(*narrow, "dump", "big", status=1).stderr
    # GCC 11 counts a record's length in words, and these are 2^32 + 8 bytes.
    Path("a.gcda").write_bytes(b"adcg*31B" + struct.pack("<6I", 0, 0xa1000000, 2**30 + 2, 1, 1, 0))
    assert "cannot have a length" in run(*narrow, "merge", "-o", "sum", "a.gcda", status=1).stderr
    assert "only on x86-64" in run(*narrow, "record", "--calls", "true", status=1).stderr


def test_the_analyzer_compiles_against_musl() -> None:
    """Debian has no GLib for musl, so nothing can be linked."""
    configure(CURRENT_CLANG)
    assert_compiles("/glib-2.0", "-nostdlibinc", "-isystem/usr/include/x86_64-linux-musl",
                    "-idirafter/usr/include", "-idirafter/usr/include/x86_64-linux-gnu")


def test_a_processor_with_no_runtime_gets_the_analyzer() -> None:
    """Only the recorder and its unwinder depend on the processor."""
    configure(CURRENT_CLANG, "-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=ppc64le",
              "-DARCPROF_ANALYZER=ON")
    assert "arcprof_static" not in run("ninja", "-C", "built", "-t", "targets", "all").stdout
    for folder in ("/analyzer/record/", "/runtime/linux/unwind/"):
        assert_compiles(folder, "--target=powerpc64le-linux-gnu", "-nostdlibinc",
                        "-isystem/usr/powerpc64le-linux-gnu/include", "-idirafter/usr/include")
