"""Reads each export with a program that is not ours, and returns what that program saw."""

import html
import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable, Iterable, Sequence

import jsonschema

from support.commands import TOOLS, Word, run

SPEEDSCOPE_SCHEMA = TOOLS / "node_modules/speedscope/dist/release/file-format-schema.json"
ESTIMATED_FRAME = "<estimated from call counts>"


@dataclass
class Figures:
    """Seconds and calls by function name. What a format or its reader lacks stays empty."""
    own: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    total: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    calls: Counter[str] = field(default_factory=Counter)
    is_pruned: bool = False
    counts_sampled_calls: bool = False  # a call that only samples saw stands as one


def quietly(*command: Word) -> str:
    """Runs a reader and checks that it printed no message, because some complain about bad input
    and still exit with 0."""
    result = run(*command)
    assert result.stderr == ""
    return result.stdout


def from_stacks(stacks: Iterable[tuple[Sequence[str], float]]) -> Figures:
    figures = Figures()
    for stack, seconds in stacks:
        figures.own[stack[-1]] += seconds
        for name in set(stack):
            figures.total[name] += seconds
    return figures


def pprof(path: Path, *options: str) -> str:
    return run("go", "tool", "pprof", "-symbolize=none", "-nodefraction=0", "-nodecount=1000000",
               *options, path, env={"GOCACHE": str(Path("go-cache").resolve())}).stdout


def pprof_top(path: Path, *options: str) -> list[tuple[str, float, float]]:
    """Name, flat and cumulative value."""
    rows = re.findall(r"^ *([\d.]+)\w* +\S+% +\S+% +([\d.]+)\w* +\S+%  (.*)$",
                      pprof(path, "-top", *options), re.MULTILINE)
    return [(name, float(flat), float(cumulative)) for flat, cumulative, name in rows]


def read_pprof(path: Path) -> Figures:
    figures = Figures()
    for name, flat, cumulative in pprof_top(path, "-noinlines", "-unit=us"):
        figures.own[name] += flat / 1e6
        figures.total[name] += cumulative / 1e6
    for name, flat, _ in pprof_top(path, "-noinlines", "-sample_index=calls"):
        figures.calls[name] += int(flat)
    return figures


def read_callgrind(path: Path) -> Figures:
    figures, callers_calls = Figures(counts_sampled_calls=True), 0
    text = quietly("callgrind_annotate", "--auto=no", "--threshold=100", "--show-percs=no",
                   "--tree=caller", path)
    for cost, mark, name in re.findall(r"^ *([\d,.]+) +([<*]) +[^:\n]*:(.*?)(?: \[+[^\[\n]*\])?$",
                                       text, re.MULTILINE):
        if mark == "<":
            callers_calls += int(name.rsplit("(", 1)[1].strip("x)").replace(",", ""))
        else:
            figures.own[name] += int(cost.replace(",", "").replace(".", "0")) / 1e6
            figures.calls[name] += callers_calls
            callers_calls = 0
    return figures


def flame_graph(path: Path) -> str:
    script = re.search(r".*/flamegraph\.pl$", run("dpkg", "-L", "libdevel-nytprof-perl").stdout,
                       re.MULTILINE)
    assert script
    return quietly("perl", script[0], "--minwidth=0", path)


def folded_stacks(path: Path) -> list[tuple[list[str], float]]:
    lines = [line.rsplit(" ", 1) for line in path.read_text(encoding="utf-8").split("\n")[:-1]]
    return [(stack.split(";"), int(weight) / 1e6) for stack, weight in lines]


def read_folded(path: Path) -> Figures:
    figures = from_stacks(folded_stacks(path))
    drawn: Counter[str] = Counter()
    for name, weight in re.findall(r"<title>(.*?) \(([\d,]+) samples", flame_graph(path)):
        drawn[html.unescape(name)] += int(weight.replace(",", ""))
    assert drawn.pop("all") == round(1e6 * sum(figures.own.values()))
    brackets = str.maketrans("<>", "()")  # flamegraph.pl does this
    assert drawn.keys() == {name.translate(brackets) for name in figures.total}
    return figures


def read_speedscope(path: Path) -> Figures:
    document = json.loads(path.read_text(encoding="utf-8"))
    jsonschema.validate(document, json.loads(SPEEDSCOPE_SCHEMA.read_text()))
    names = [frame["name"] for frame in document["shared"]["frames"]]
    return from_stacks(
        ([names[frame] for frame in stack], weight) for profile in document["profiles"]
        for stack, weight in zip(profile["samples"], profile["weights"], strict=True))


def json_stacks(document: Any, weight: str = "self") -> list[tuple[list[str], float]]:
    stacks: list[list[str]] = []
    for node in document["paths"]:
        above = [] if node["parent"] is None else stacks[node["parent"]]
        stacks.append([*above, document["functions"][node["function"]]["name"]])
    return [(stack, node[weight]) for stack, node in zip(stacks, document["paths"]) if node[weight]]


def read_json(path: Path) -> Figures:
    figures = Figures()
    for function in json.loads(path.read_text(encoding="utf-8"))["functions"]:
        figures.own[function["name"]] += function["self"]
        figures.total[function["name"]] += function["total"]
        figures.calls[function["name"]] += function["calls"] + function["recursive_calls"]
    return figures


def read_html(path: Path) -> Figures:
    """The page's data. test/page/ covers what a browser makes of it."""
    data = json.loads(
        path.read_text(encoding="utf-8").split('type="application/json">')[1].split("<")[0])
    figures = Figures()
    for name, _, calls, *_ in data["functions"]:
        figures.own[name] = figures.total[name] = 0
        figures.calls[name] += calls
    for metric in data["metrics"]:
        for function, own, total in metric["times"] * (data["time"] in (metric["name"], "wall")):
            figures.own[data["functions"][function][0]] += own
            figures.total[data["functions"][function][0]] += total
    return figures


def laid_out(path: Path) -> Any:
    return json.loads(quietly("dot", "-Tjson", path), strict=False)


def read_dot(path: Path) -> Figures:
    figures = Figures(is_pruned=True)
    for node in laid_out(path).get("objects", []):
        lines = [step["text"] for step in node["_ldraw_"] if step["op"] == "T"]
        match = re.fullmatch(r"(.*)total ([\d.]+) \(.*\)self ([\d.]+) \(.*%\)(?:(\d+) calls?)?",
                             "".join(lines))
        assert match, lines
        figures.total[match[1]] += float(match[2])
        figures.own[match[1]] += float(match[3])
        figures.calls[match[1]] += int(match[4] or 0)
    return figures


READERS: dict[str, Callable[[Path], Figures]] = {
    "html": read_html, "json": read_json, "pprof": read_pprof, "callgrind": read_callgrind,
    "speedscope": read_speedscope, "folded": read_folded, "dot": read_dot,
}
