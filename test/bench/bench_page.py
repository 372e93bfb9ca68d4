"""The HTML page: the cost of writing it beside the text report's, its size, and its opening time.

The recording of cc1plus takes about two minutes of CPU time, and needs perf events.
"""

import re
from pathlib import Path
from typing import Callable

from bench.bench_exports import INPUTS
from bench.timing import measure, print_table
from support.browser import chromium, firefox
from support.commands import ARCPROF, Word, arcprof, run
from support.workloads import DUKTAPE_O2, GMOCK_INCLUDES, GOOGLETEST, JSON_O0, SOURCES, Workload

JAVA = "/usr/lib/jvm/default-java/bin/java"
JAVA_PROGRAM = """
public class Work {
    public static void main(String[] arguments) {
        for (int round = 0; round < 12; round++) {
            java.util.Map<String, Integer> map = new java.util.HashMap<>();
            for (int i = 0; i < 100000; i++)
                map.put("key" + i, i);
        }
    }
}
"""
COMPILED = [GOOGLETEST / "googlemock/test/gmock-actions_test.cc",
            GOOGLETEST / "googletest/src/gtest-all.cc", SOURCES / "json_main.cpp",
            GOOGLETEST / "googlemock/test/gmock-matchers-containers_test.cc"]


def record_workload(workload: Workload, rounds: int) -> None:
    arcprof("record", *workload.command(workload.build("a.out", "-pg"), rounds))


def record_java() -> None:
    Path("Work.java").write_text(JAVA_PROGRAM, encoding="ascii")
    arcprof("record", JAVA, "Work.java")


def record_compiler() -> None:
    run(ARCPROF, "record", "g++", "-O2", "-S", *GMOCK_INCLUDES, *COMPILED,
        env={"ARCPROF_HZ": "10000"}, timeout=1800)


RECORDINGS: dict[str, Callable[[], None]] = {
    "duktape `-O2 -g`": lambda: record_workload(DUKTAPE_O2, 200),
    "nlohmann/json `-O0 -g`": lambda: record_workload(JSON_O0, 50),
    "Java, with libjvm's debug file": record_java,
    "`cc1plus` at 10,000 Hz": record_compiler,
}


def time_writing(work: str) -> list[str]:
    samples = re.search(r"(\d+) samples", arcprof("-bp", "gmon.out").stderr)
    assert samples
    commands: list[list[Word]] = [[ARCPROF, f"--format={kind}", "gmon.out"]
                                  for kind in ("text", "html", "pprof")]
    text, *others = measure(*commands, repeats=3, memory=True)
    return [work, f"{int(samples[1]):,}",
            f"{text.cpu_seconds * 1000:,.1f} ms, {text.peak_kib / 1024:,.0f} MiB",
            *(f"{cost.cpu_seconds / text.cpu_seconds:.1f}x, {cost.peak_kib / 1024:,.0f} MiB"
              for cost in others)]


def time_opening(pages: dict[str, Path]) -> list[list[str]]:
    rows = [[work, f"{page.stat().st_size / 1e6:.1f} MB"] for work, page in pages.items()]
    for start in (chromium, firefox):
        with start() as browser:
            for row, page in zip(rows, pages.values()):
                row.append(f"{min(browser.open(page) for _ in range(3)):.2f} s")
    return rows


def main() -> None:
    rows = []
    pages: dict[str, Path] = {}
    for work, record in RECORDINGS.items():
        record()
        rows.append(time_writing(work))
        pages[work] = Path(f"{len(pages)}.html")
        arcprof("-o", pages[work], "gmon.out")
    print_table("Writing the page, in CPU time against the text report's (target: at most 2x)",
                ["Recording", "Samples", "text", "html", "pprof"], rows)

    for work, write in INPUTS.items():
        if "100,000" in work:
            write()
            pages[work] = Path(f"{len(pages)}.html")
            arcprof("-o", pages[work], "a.out", "gmon.out")
    print_table("Opening the page, in elapsed time (target: under 2 s; 15 MB for `cc1plus`)",
                ["Input", "Size", "Chromium", "Firefox"], time_opening(pages))
