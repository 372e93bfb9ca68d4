"""A symspec may be a short name or a pattern, if no name is exactly that."""

import json

import pytest

from support.commands import arcprof, build_case, run
from support.export_inputs import made_up
from support.synthetic_run import Thread, write_run

NAMES = {"_ZN4json5lexerIcE11scan_stringEv": "json::lexer<char>::scan_string()",
         "_ZN4json5lexerIiE11scan_stringEv": "json::lexer<int>::scan_string()",
         "_ZN4json5lexerIcE4scanEv": "json::lexer<char>::scan()",
         "_ZN4json6parser4pushEP5Token": "json::parser::push(Token*)",
         "_ZN6StringmlEi": "String::operator*(int)", "_ZN6StringplEi": "String::operator+(int)",
         "scan": "scan"}


def selected(*arguments: str) -> set[str]:
    document = json.loads(arcprof("--format=json", *arguments).stdout)
    return {function["name"] for function in document["functions"] if function["self"] > 0}


@pytest.mark.parametrize("symspec, expected", [
    ("scan_string", [0, 1]), ("lexer::scan_string", [0, 1]), ("lexer<int>::scan_string", [1]),
    ("scan", [6]), ("lexer::scan", [2]), ("push(Token*)", [3]), ("operator*", [4]),
    ("scan*", [0, 1, 2, 6]), ("lexer::*", [0, 1, 2]), ("json::*", [0, 1, 2, 3]), ("p?sh", [3]),
    ("*String*", [4, 5]), ("*Token*", [3])])
def test_the_strictest_match_wins(symspec: str, expected: list[int]) -> None:
    made_up("prog", dict.fromkeys(NAMES, 10))
    names = {list(NAMES.values())[index] for index in expected}
    for option in "-p", "-f", "-n":
        assert selected(option + symspec, "prog", "prog.out") == names
    assert selected("-N" + symspec, "prog", "prog.out") == set(NAMES.values()) - names


def test_every_name_of_a_report_selects_just_that_function() -> None:
    names = {"_Z4nameB5cxx11v": "name[abi:cxx11]()", "_Z4sorti": "sort(int)",
             "_ZZ4sortiENKUlvE_clEv": "sort(int)::{lambda()#1}::operator()() const",
             "JS:run app.js:3:17": "JS:run app.js:3:17", "2to3": "2to3"}
    made_up("prog", dict.fromkeys(names, 10))
    for name in names.values():
        assert selected("-p" + name, "prog", "prog.out") == {name}
    assert selected("-psort", "prog", "prog.out") == {"sort(int)"}
    assert selected("-pJS:run*", "prog", "prog.out") == {"JS:run app.js:3:17"}


def test_a_file_may_be_a_pattern() -> None:
    run(build_case("control.c"))
    assert selected("-pcont*.c", "prog") == selected("-pcontrol.c", "prog") >= {"major"}
    assert selected("-p*.c:maj*", "prog") == {"major"}
    assert "matches no function" in arcprof("-pother*.c", "prog", status=1).stderr


def test_threads_processes_and_modules_take_them_too() -> None:
    start = "_ZN4pool6Worker3runEPv"
    write_run({"prog": ["main", start, "a", "b"], "libx.so": ["x"], "liby.so": ["y"]},
              Thread({"main x": 1, "main y": 1}),
              *(Thread({f"{start} {leaf}": 1}, start=start, name=name)
                for name, leaf in [("worker-2", "a"), ("worker-3", "b")]))
    for option in "--thread=worker-*", "--thread=Worker::run", "--thread=pool::*":
        assert selected(option, "gmon.out") == {"a", "b"}
    assert selected("--module=lib?.so", "gmon.out") == {"x", "y"}
    assert selected("--process=pr*", "gmon.out") == {"a", "b", "x", "y"}
    assert "has no thread" in arcprof("--thread=other*", "gmon.out", status=1).stderr


@pytest.mark.parametrize("option", ["-p", "--thread=", "--module=", "--process="])
def test_a_pattern_may_have_bytes_that_are_not_utf8(option: str) -> None:
    write_run({"prog": ["main"]}, Thread({"main": 1}))
    assert arcprof(f"{option}m*i\udcf5\udc94", "gmon.out", status=1).stderr
