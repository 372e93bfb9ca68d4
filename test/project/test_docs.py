"""The manual's commands work with an installed copy and print what the manual shows.

A block marked `sh` is run. A block marked `text output` shows lines that the `sh` block before it
prints. Commands that cannot run here, such as those for a serial port, are in plain `text` blocks.
"""

import os
import re
import shutil
from pathlib import Path

import pytest

from support.commands import BUILD, ROOT, run

MANUAL = sorted(path.relative_to(ROOT) for path in (ROOT / "docs").glob("*.md"))
PAGES = [Path("README.md"), Path("CHANGELOG.md"), *MANUAL]
# Each of these pages goes on with the firmware that the first one built.
FIRMWARE_PAGES = [Path("docs", name) for name in (
    "firmware.md", "firmware-stacks.md", "firmware-output.md", "worst-cases.md")]
DEFAULT_PREFIX = "/usr/local"
END_OF_BLOCK = "=== the end of a block ==="
# What varies with the run, the compiler or the C library, and so is not compared.
VARIABLE = re.compile(r"""
    [\u2500-\u258f]+                                 # bars, and the branches of a tree
  | \S+\.c:\d+ | 0x\w+ | \b__\w+                   # hottest lines, addresses, internal names
  | [\[(]\d+[\])] | \#\S+ | \S*s/call                # numbers of rows and threads, a unit of time
  | (?<!\S)~?\d[\d.]*(%|\ ([nµm]?s|samples|of|bytes)\b)   # shares, times and sizes
  | (?<!\S)[~+-]?[\d.-]*\d\.\d+~?(?!\S)              # other numbers with a fraction
""", re.VERBOSE)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BUILD, "--prefix", folder)
    return folder


def text_of(page: Path) -> str:
    return (ROOT / page).read_text("utf-8")


def blocks(page: Path) -> list[tuple[str, str]]:
    """Returns the kind and the text of each fenced block."""
    return re.findall(r"^```(.*?)\n(.*?)^```", text_of(page), re.M | re.S)


def examples(pages: list[Path]) -> list[tuple[str, list[str]]]:
    """Returns each block of commands, with the lines that are shown as its output."""
    found: list[tuple[str, list[str]]] = []
    for kind, text in (block for page in pages for block in blocks(page)):
        if kind == "sh":
            found.append((text, []))
        elif kind == "text output":
            found[-1][1].extend(text.splitlines())
    return found


def fixed_words(line: str) -> list[str]:
    unfortified = line.replace("__printf_chk", "printf")  # as compilers on Ubuntu call it
    return VARIABLE.sub("", unfortified).replace(";", " ;").split()  # a clause may follow


def has_words(line: str, wanted: list[str]) -> bool:
    words = iter(fixed_words(line))
    return all(word in words for word in wanted)


def is_printed(shown: str, output: str) -> bool:
    """True if some line of the output has the fixed words of the shown line, in their order. The
    steps of a path are looked for one by one, since their times decide which share a line."""
    return all(any(has_words(line, fixed_words(step)) for line in output.splitlines())
               for step in shown.split(" > "))


WALKS = [FIRMWARE_PAGES, *([page] for page in PAGES if page not in FIRMWARE_PAGES)]


@pytest.mark.parametrize("pages", [pages for pages in WALKS if examples(pages)],
                         ids=lambda pages: str(pages[0].name))
def test_the_commands_print_what_is_shown(pages: list[Path], prefix: Path) -> None:
    shutil.copytree(prefix / "share/doc/arcprof/docs/examples", "docs/examples")
    (library,) = prefix.rglob("libarcprof.so")
    environment = {"PATH": f"{prefix}/bin:{os.environ['PATH']}", "CPATH": f"{prefix}/include",
                   "LIBRARY_PATH": str(library.parent), "LD_LIBRARY_PATH": str(library.parent),
                   "XDG_CACHE_HOME": str(Path("cache").resolve()), "LC_ALL": "C.UTF-8"}
    script = "".join(f"{commands}echo {END_OF_BLOCK}\n" for commands, _ in examples(pages))
    printed = run("sh", "-ec", "exec 2>&1\n" + script.replace(DEFAULT_PREFIX, str(prefix)),
                  env=environment).stdout
    for (_, shown), output in zip(examples(pages), printed.split(END_OF_BLOCK)):
        assert [line for line in shown if not is_printed(line, output)] == [], output


def test_a_wrong_count_or_name_is_noticed() -> None:
    printed = " 9.8% █▏  98.4%   300k    800 ns  count_word  words.c:35"
    assert is_printed("12.0% █▍  100%  300k  1.1 µs  count_word  words.c:36", printed)
    assert not is_printed(printed.replace("300k", "301k"), printed)
    assert not is_printed(printed.replace("count_word", "count"), printed)
    assert not is_printed("44.6M same_word", "44.7M same_word")
    assert is_printed("in 1 thread", "in 1 thread; the profiler's share is 0.1%")
    assert not is_printed("in 1 thread", "in 2 threads; the profiler's share is 0.1%")


def test_no_report_is_shown_unchecked() -> None:
    like_a_report = re.compile(r"^arcprof: |\d%|\d\.\d\d ", re.M)
    assert [text for page in PAGES for kind, text in blocks(page)
            if kind in ("", "text") and like_a_report.search(text)] == []


def anchors(page: Path) -> set[str]:
    """Returns the names that GitHub gives to the headings of a page."""
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_work_in_the_installed_manual(prefix: Path) -> None:
    broken = []
    for page in PAGES:
        installed = prefix / "share/doc/arcprof" / page
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
            target = installed.parent / path if path else installed
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page}: {path}#{anchor}")
    assert broken == []


def test_the_readme_lists_every_page() -> None:
    assert [page for page in MANUAL if f"({page})" not in text_of(Path("README.md"))] == []


def test_troubleshooting_quotes_real_messages() -> None:
    sources = "".join(path.read_text("utf-8") for folder in ("analyzer", "gmon", "runtime")
                      for path in (ROOT / folder).rglob("*.[ch]"))
    strings = re.sub(r'"[\s\\]+"', "", sources)  # joins the lines of each long literal
    messages = re.findall(r"^\| `([^`]+)` \|", text_of(Path("docs/troubleshooting.md")), re.M)
    assert len(messages) > 20 and [text for text in messages if text not in strings] == []
