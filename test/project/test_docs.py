"""The manual's commands work and print what it shows, and its links lead somewhere."""

import os
import re
from pathlib import Path

import pytest

from support.commands import BUILD, ROOT, run

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
# What varies from run to run: shares, bars, times, and the hottest line of a function.
TIMING = re.compile(r"[\d.]+%|[\u2588-\u258f]+|~?[\d.]+ [nµm]?s\b|-?\d+\.\d{3}~?|\S+\.c:\d+")


def blocks(page: Path, kind: str) -> str:
    return "".join(re.findall(rf"^```{kind}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S))


def commands(page: Path) -> str:
    return blocks(page, "sh")


def is_printed(shown: str, output: str) -> bool:
    """Whether some line of the output has the words of a line of the manual, in their order."""
    wanted = TIMING.sub("", shown).split()
    return any(all(word in words for word in wanted)
               for words in (iter(line.split()) for line in output.splitlines()))


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)],
                         ids=lambda page: str(page.name))
def test_the_commands_of_a_page_run(page: Path) -> None:
    for entry in ROOT.iterdir():
        if not entry.name.startswith(("build", ".")):
            Path(entry.name).symlink_to(entry)
    Path("build").mkdir()
    for product in [BUILD / "arcprof", *BUILD.glob("libarcprof*")]:
        Path("build", product.name).symlink_to(product)
    as_installed = {"PATH": f"{BUILD}:{os.environ['PATH']}", "CPATH": str(ROOT / "include"),
                    "LIBRARY_PATH": str(BUILD), "LD_LIBRARY_PATH": str(BUILD), "LC_ALL": "C.UTF-8"}
    output = run("sh", "-exc", commands(page), env=as_installed).stdout
    shown = blocks(page, "text output").splitlines()
    assert [line for line in shown if not is_printed(line, output)] == [], output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.name))
def test_links_lead_to_files(page: Path) -> None:
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readme_lists_every_page() -> None:
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in PAGES[2:] if f"(docs/{page.name})" not in readme] == []


def test_troubleshooting_quotes_real_messages() -> None:
    sources = "".join(path.read_text("utf-8") for folder in ("analyzer", "gmon", "runtime")
                      for path in (ROOT / folder).rglob("*.[ch]"))
    strings = re.sub(r'"[\s\\]+"', "", sources)  # joins the lines of each long literal
    page = (ROOT / "docs" / "troubleshooting.md").read_text("utf-8")
    messages = re.findall(r"^\| `([^`]+)` \|", page, re.M)
    assert len(messages) > 20 and [text for text in messages if text not in strings] == []
