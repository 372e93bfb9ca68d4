"""The newest and oldest compilers that arcprof is tested with, and building it with them."""

import shlex
import shutil
from pathlib import Path

from support.commands import ROOT, TOOLS, Word, run

I386_SYSROOT = TOOLS / "i386"


def _from_conda(path: str, stand_in: str, *flags: str) -> list[str]:
    """test/install-tools gets these compilers only where there is micromamba."""
    return [str(TOOLS / path), *flags] if shutil.which("micromamba") else [stand_in]


# The flags make a compiler use this system's libraries in place of those that came with it.
CURRENT_GCC = _from_conda("current/bin/x86_64-conda-linux-gnu-gcc", "gcc", "--sysroot=/")
CURRENT_CLANG = _from_conda("current/bin/clang-23", "clang", "--sysroot=/",
                            "--target=x86_64-linux-gnu")
# These flags make its programs run with the glibc that came with it.
_OLDEST_GLIBC = TOOLS / "oldest/x86_64-conda-linux-gnu/sysroot/lib64"
OLDEST_GCC = _from_conda("oldest/bin/x86_64-conda-linux-gnu-gcc", "gcc",
                         f"-Wl,--dynamic-linker={_OLDEST_GLIBC}/ld-linux-x86-64.so.2",
                         f"-Wl,--disable-new-dtags,-rpath,{_OLDEST_GLIBC}")


def configure(compiler: list[str], *options: Word) -> None:
    """Prepares the folder `built`, in which any warning is an error."""
    run("cmake", "-S", ROOT, "-B", "built", "-G", "Ninja", "-DARCPROF_WERROR=ON",
        "-DARCPROF_TESTS=OFF", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
        f"-DCMAKE_C_COMPILER={compiler[0]}", f"-DCMAKE_C_FLAGS={shlex.join(compiler[1:])}",
        *options)


def build(*targets: str) -> Path:
    run("ninja", "-C", "built", "--quiet", *targets, timeout=800)
    return Path("built").resolve()
