"""arcprof top, on made-up profiles whose every figure is known and on a compiled program."""

import random
import re
from pathlib import Path

import pytest

from support.commands import ARCPROF, CASES, arcprof, build_case, run
from support.export_inputs import (HOSTILE_NAMES, PIPELINE, hostile_inputs, made_up,
                                   pipeline_line, profile_pipeline)
from support.report_text import flat_profile
from support.synthetic import Symbol, random_program, tile
from support.synthetic_run import Thread, write_run
from support.terminal import STYLE, columns, on_terminal, table_rows

START = "_start __libc_start_main __libc_start_call_main "
LIBC = ["__libc_start_main", "__libc_start_call_main", "clone3", "start_thread", "malloc"]
MODULES = {"prog": "_start main run parse lex emit log worker solve mix a b".split(),
           "libc.so.6": LIBC}
VIEWS = ["--sort=self", "--sort=total", "--tree", "--callers=*", "--by=thread"]


@pytest.fixture(autouse=True)
def without_a_screen(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv("COLUMNS", raising=False)
    monkeypatch.delenv("LINES", raising=False)


def top(*arguments: str) -> list[str]:
    return table_rows(arcprof("top", *arguments).stdout)


def write_compiler(profile: str = "gmon.out") -> None:
    stacks = {"main run parse": 100, "main run parse lex": 400, "main run parse malloc": 200,
              "main run emit": 195, "main run emit malloc": 100, "main run log": 5}
    calls = {"main run": 1, "run parse": 20, "parse lex": 50_000_000, "run emit": 2950,
             "run log": 7, "parse malloc": 1000, "emit malloc": 12345, "log malloc": 3}
    write_run(MODULES, Thread({START + stack: count for stack, count in stacks.items()}, calls),
              profile=profile)


def test_each_row_has_shares_calls_and_a_unit_of_its_own() -> None:
    write_compiler()
    assert top() == ["40.0% 40.0% 50.0M 80 ns lex", "30.0% 30.0% 13.3k 220 us malloc libc.so.6",
                     "19.5% 29.5% 2950 1.0 ms emit", "10.0% 70.0% 20 350 ms parse",
                     "0.5% 0.5% 7 ~7 ms log", "100% 1 10 s run", "100% main"]
    screen = arcprof("top", "--rows=2").stdout.splitlines()
    assert screen[0] == "prog: 10.0 s of CPU time; 70% in these 2 of 7 functions"
    assert [line.count("#") for line in screen[2:]] == [10, 8]
    assert [row.split()[-1] for row in top("--sort=total", "--rows=3")] == ["run", "main", "parse"]
    assert top("--sort=calls", "--rows=1")[0].endswith("lex")
    assert top("--by=module") == ["70.0% 100% 50.0M 200 ns prog",
                                  "30.0% 100% 13.3k 750 us libc.so.6"]


def test_the_shares_are_those_of_the_flat_profile() -> None:
    random_program(300, 900).write()
    flat = flat_profile(arcprof("-bp").stdout)
    rows = [row.split() for row in top("--rows=0")]
    shares = {row[-1]: float(row[0].strip("<%")) for row in rows[:50]}
    assert len(shares) == 50 and list(shares.values()) == sorted(shares.values(), reverse=True)
    assert all(abs(share - flat[name].percent) <= 0.06 for name, share in shares.items())
    assert {row[-1] for row in rows} >= flat.keys() and len(top()) == 20
    assert "totals estimated" in arcprof("top").stdout
    assert "estimated from call counts" in arcprof("top", "--tree").stdout


def test_the_tree_starts_at_main_and_keeps_the_heaviest_paths() -> None:
    write_compiler()
    assert top("--tree") == [
        "100% main > run", "70.0% 10.0% + parse", "40.0% 40.0% | + lex", "20.0% 20.0% | ` malloc",
        "29.5% 19.5% + emit", "10.0% 10.0% | ` malloc", "0.5% 0.5% ` log"]
    assert top("--tree", "--rows=4") == [
        "100% main > run", "70.0% 10.0% + parse", "40.0% 40.0% | ` lex", "29.5% 19.5% ` emit"]


def test_a_long_path_keeps_its_ends_and_the_last_of_the_users_code() -> None:
    inner = [f"library_function_{i}" for i in range(4)]
    write_run({**MODULES, "libx.so": inner}, Thread({" ".join(["main run parse lex", *inner]): 9}))
    assert top("--tree", "-w62") == ["100% 100% main > .. > lex > .. > library_function_3"]


def test_a_recursion_goes_round_once_and_loses_no_time() -> None:
    stacks = {"main" + " a b" * depth + " lex": 10 for depth in range(1, 9)}
    write_run(MODULES, Thread({**stacks, "main a a a": 20}),
              Thread({"clone3 start_thread worker": 25}, start="worker"))
    assert top("--tree")[:-1] == ["80.0% 16.0% main > a @", "64.0% 64.0% ` b > lex @",
                                  "20.0% 20.0% worker"]


def test_a_programs_own_function_is_not_taken_for_start_up_code() -> None:
    write_run({"prog": ["main", "start_thread", "thread_start", "a", "b"], "libc.so.6": LIBC},
              Thread({"main start_thread a": 25}),
              Thread({"clone3 libc.so.6:start_thread thread_start b": 75}, start="thread_start"))
    assert top("--tree") == ["75.0% 75.0% thread_start > b", "25.0% 25.0% main > start_thread > a"]
    assert sorted(row.split()[-1] for row in top()) == [
        "a", "b", "main", "start_thread", "thread_start"]


def test_start_up_code_is_left_out_without_the_c_librarys_debug_file() -> None:
    libc = run("gcc", "-print-file-name=libc.so.6").stdout.strip()
    run("objcopy", "-R", ".note.gnu.build-id", "-R", ".gnu_debuglink", libc, "libc.so.6")
    run(build_case("waiting.c"), env={"LD_LIBRARY_PATH": str(Path.cwd())})
    assert "libc.so.6+0x" in arcprof("-b", "prog").stdout
    rows = top("prog")
    assert "main" in "".join(rows)
    # A row that starts with two shares has time of its own.
    assert [row for row in rows if "libc.so.6+0x" in row and row.count("%") < 2] == []


def test_callers_get_their_time_and_their_calls() -> None:
    write_compiler()
    assert top("--callers=malloc") == [
        "30.0% 13.3k 220 us malloc", "20.0% 1000 2.0 ms + parse < run < main",
        "10.0% 12.3k 81 us + emit < run < main", "3 ` log"]
    assert "did you mean 'malloc'" in arcprof("top", "--callers=maloc", status=1).stderr
    assert "no samples" in arcprof("top", "--callers=solve", status=1).stderr


def test_a_sample_in_a_recursion_blames_one_caller() -> None:
    write_run(MODULES, Thread({"main a": 10, "main a a lex": 20, "main a b a": 70}))
    assert top("--callers=a") == ["100% a", "70.0% + b < a < main", "30.0% ` main"]


def test_threads_stand_side_by_side_and_only_real_imbalance_is_unmarked() -> None:
    workers = [Thread({"worker solve": solve, "worker mix": mix}, start="worker", number=number)
               for number, solve, mix in [(2, 100, 52), (3, 400, 48), (4, 100, 50)]]
    write_run(MODULES, Thread({"main parse": 250}, number=1), *workers)
    assert top("--by=thread") == [
        "2.50 s 1.52 s 4.48 s 1.50 s 1.8 <all>", "60.0% - 1.00 s 4.00 s 1.00 s 2.0 solve",
        "25.0% 2.50 s - - - parse", "15.0% - 520 ms 480 ms 500 ms ~1.0 mix",
        "#1 main #2-4 worker", "~ marks an imbalance within sampling error"]


def test_many_ranks_get_a_strip_and_name_the_busiest() -> None:
    for rank in range(16):
        write_run(MODULES, Thread({"main solve": {5: 800, 9: 0}.get(rank, 400), "main mix": 100},
                                  rank=rank, number=1), profile=f"rank{rank:02}.out")
    rows = top("--by=process", "-w100", *sorted(map(str, Path().glob("rank*"))))
    assert rows[1:3] == ["80.0% 444448444.444444 0 4.00 s 8.00 s #6 2.0 solve",
                         "20.0% 8888888888888888 1.00 s 1.00 s 1.00 s #1 ~1.0 mix"]
    assert any("#6 prog (rank 5" in row for row in rows[3:])
    assert "does not record" in arcprof("top", "--by=process", *made_up("plain", {"f": 1}),
                                        status=1).stderr


def test_only_notices_that_bear_on_the_screen_take_its_rows() -> None:
    run(build_case("folded_twins.c"))
    assert "also stands for" in arcprof("top").stderr
    write_run(MODULES, Thread({"main parse": 40}))
    assert "no calls were counted" in arcprof("top", "--sort=calls").stderr
    assert "no calls were counted" not in arcprof("top").stderr


@pytest.mark.parametrize("samples, calls, is_named", [(40, 1, True), (0, 40, True), (1, 1, False)])
def test_folded_twins_are_named_if_their_time_or_their_calls_matter(samples: int, calls: int,
                                                                    is_named: bool) -> None:
    functions = tile(["main", "other", "parse_count"])
    twin = Symbol("parse_price", functions[-1].address, functions[-1].size)
    write_run({"prog": [*functions, twin]},
              Thread({"main other": 1000, "main parse_price": samples},
                     {"main other": 1000, "main parse_price": calls}))
    assert ("also stands for" in arcprof("top").stderr) == is_named
    assert "also stands for" in arcprof("-bp").stderr


def test_every_kind_of_time_has_a_screen() -> None:
    write_run(MODULES, Thread({"main parse": 40, "main run <lock>": 160}), elapsed=2, watched=True)
    assert top("--time=wall")[:2] == ["80.0% 80.0% <lock wait>", "20.0% 20.0% parse"]
    assert top("--time=wait", "--callers=<lock wait>") == ["100% <lock wait>", "100% ` run < main"]
    assert arcprof("top", "--time=wait").stdout.startswith("prog: 1.60 s of waiting")


def write_long_names() -> None:
    rng = random.Random(1)
    names = [f"{'long_start_' * rng.randrange(6)}{i}{'_長い' * rng.randrange(9)}" for i in range(80)]
    threads = [Thread({" ".join(rng.choices(names, k=rng.randrange(1, 40))): rng.randrange(1, 99)
                       for _ in range(300)}, {f"{a} {b}": 10**9 for a, b in zip(names, names[1:])},
                      start=names[number], number=number + 1) for number in range(6)]
    write_run({"prog": names}, *threads)


@pytest.mark.parametrize("view", VIEWS)
def test_a_screen_fits_its_terminal(view: str) -> None:
    write_long_names()
    for width, height in (40, 24), (61, 18), (80, 24), (120, 50):
        lines = on_terminal(ARCPROF, "top", view, width=width, height=height).splitlines()
        assert max(columns(line) for line in lines if not line.startswith("arcprof:")) <= width
        assert height - 5 <= sum(-(-columns(line) // width) for line in lines) <= height - 2


def test_names_stay_distinct_however_narrow() -> None:
    names = [f"{'x' * 30}{middle}{'y' * 30}" for middle in "ab"] + ["a" + "z" * 60, "b" + "z" * 60]
    names += ["_ZN1n1VIiE4pushEi", "_ZN1n1VIcE4pushEc", "_ZN1TD0Ev", "_ZN1TD1Ev"]
    inputs = made_up("prog", {name: 9 - i for i, name in enumerate(names)})
    for width in 30, 60, 200:
        rows = table_rows(arcprof("top", f"-w{width}", *inputs).stdout)
        shown = [re.sub(r"^([\d.]+% )+", "", row) for row in rows]
        assert len(set(shown)) == 8
        assert shown[4:] == ["V<int>::push", "V<char>::push", "T::~T #1", "T::~T #2"]


def test_colour_is_only_for_a_terminal_that_wants_it() -> None:
    write_compiler()
    coloured = on_terminal(ARCPROF, "top")
    assert "\x1b[31m40.0%" in coloured and "█" in coloured
    for setting in {"NO_COLOR": "1"}, {"TERM": "dumb"}:
        assert on_terminal(ARCPROF, "top", env=setting) == STYLE.sub("", coloured)
    assert on_terminal(ARCPROF, "top", env={"LC_ALL": "C"}).isascii()
    assert "\x1b" not in run(ARCPROF, "top", env={"TERM": "xterm"}).stdout


@pytest.mark.parametrize("view", VIEWS[:4])
def test_hostile_names_stay_text(view: str) -> None:
    screen = arcprof("top", view, "--rows=0", *hostile_inputs()).stdout
    assert screen.replace("\n", "").isprintable() and "\\x1b[2J" in screen
    assert screen.count("\n") >= len(HOSTILE_NAMES)
    assert "\x9b" not in arcprof("top", view, *made_up("prog", {"a\x9b2J": 1})).stdout


def test_a_compiled_program_has_inlined_rows_and_lines() -> None:
    profile_pipeline(Path.cwd())
    rows = "\n".join(top("-w200"))
    assert re.search(r" 7 \d+ ms compute pipeline.c:\d+ SPIN_MS\(milliseconds\)", rows)
    assert f"inlined checksum pipeline.c:{pipeline_line('hot line of checksum')} " in rows
    assert "checksum" not in "".join(top("--no-inlines"))
    assert top("--callers=compute")[1].endswith(f"main pipeline.c:{pipeline_line('costly call')}")
    run("gcc", "-O2", "-g", "-pthread", f"-I{CASES}", PIPELINE, "-o", "plain")
    arcprof("record", "--calls", "./plain")
    result = arcprof("top")
    assert re.search(r" >\d+ .*strlen", result.stdout) and "> marks a count" in result.stdout
    assert "incomplete" not in result.stderr and "of them" not in result.stderr
    # A filter makes it read the binaries and all callers, which it otherwise spares itself.
    assert top("--rows=0") == top("--rows=0", "-N:no_such_function")
    tree = top("--tree")
    assert tree[0].endswith("% main") and not re.search("start|clone", "".join(tree))


@pytest.mark.parametrize("options", ["--tree --callers=lex", "--tree --by=thread", "--rows=x",
                                     "--watch=0", "--watch=x", "--tree --sort=calls"])
def test_bad_usage(options: str) -> None:
    write_compiler()
    assert arcprof("top", *options.split(), status=2).stdout == ""
