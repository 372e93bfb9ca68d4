"""What the scenarios of the test firmware must report."""

import re
from pathlib import Path

from support.boards import PROGRAMS, Firmware, Outcome, printed_values
from support.commands import Word, arcprof, run
from support.report_text import call_counts, call_graph, flat_profile

ROUNDS, LEAVES = 20, 64
SMALL_CALLS = {"small_workload": 1, "heavy": ROUNDS, "light": ROUNDS, "depth": ROUNDS}
WIDE_CALLS = {
    **SMALL_CALLS, "wide_workload": 1,
    **dict.fromkeys(("ten_words", "long_words", "variadic", "floats"), ROUNDS),
    **{f"leaf_{i:02o}": min(ROUNDS, LEAVES - i) for i in range(LEAVES)},
}


def results_on_host(directory: Path) -> dict[str, int]:
    sources = [PROGRAMS / name for name in ("on_host.c", "workload.c", "leaves.c")]
    run("gcc", *sources, "-o", directory / "on_host")
    return printed_values(run(directory / "on_host").stdout)


def leaf_calls(report: str) -> dict[str, int]:
    return {name: calls for name, calls in call_counts(report).items() if name.startswith("leaf_")}


def lost_calls(notices: str) -> int:
    found = re.search(r"(\d+) calls? lost", notices)
    return int(found[1]) if found else 0


def check_shares(report: str) -> None:
    rows = flat_profile(report)
    whole = sum(row.percent for row in rows.values())
    assert whole > 95
    for name, share in (("heavy", 75), ("light", 25)):
        assert abs(100 * rows[name].percent / whole - share) <= 3, report


def check_report(firmware: Firmware, profile: Word, calls: dict[str, int]) -> None:
    result = arcprof("-b", firmware.elf, profile)
    assert call_counts(result.stdout) == calls
    assert lost_calls(result.stderr) == 0
    graph = call_graph(result.stdout)
    assert graph["depth"].recursive_calls == 4 * ROUNDS
    assert list(graph["light"].callers) == ["small_workload"]
    assert list(graph["small_workload"].callers) == ["main"]
    check_shares(result.stdout)


def check_wide_scenario(firmware: Firmware, outcome: Outcome, results: dict[str, int]) -> None:
    assert outcome.values.items() >= results.items()
    check_report(firmware, outcome.profile, WIDE_CALLS)
