"""--instructions, on samples that are put on instructions which objdump has found."""

import os
import re
from pathlib import Path

import pytest

from support.commands import ARCPROF, arcprof, run
from support.synthetic import I386, X86_64, Target, histogram_record, write_profile

SOURCE = """volatile int sink;
__attribute__((noinline)) void leaf(void) { sink = 0; }
void work(int n) {
    for (int i = 0; i < n; i++)
        sink += i * n; /* the loop */
    leaf();
""" + "    sink ^= 3;\n" * 12 + "}\n"
MACHINES = {"x86-64": ("", ["-m64"], X86_64), "i386": ("", ["-m32"], I386),
            "thumb": ("arm-none-eabi-", ["-mthumb", "-mcpu=cortex-m3"], I386),
            "riscv": ("riscv64-unknown-elf-", ["-march=rv64gc"], X86_64)}


def build(machine: str, *flags: str) -> list[tuple[int, str]]:
    """Returns the address and the mnemonic of each instruction of work()."""
    prefix, machine_flags, _ = MACHINES[machine]
    Path("work.c").write_text(SOURCE)
    run(f"{prefix}gcc", *machine_flags, "-O1", "-fno-pie", "-static", "-nostdlib", "-ework", *flags,
        "work.c", "-o", "a.out")
    listing = run(f"{prefix}objdump", "--disassemble=work", "--no-show-raw-insn", "a.out").stdout
    return [(int(address, 16), mnemonic)
            for address, mnemonic in re.findall(r"^ +([0-9a-f]+):\t(\S+)", listing, re.M)]


def sample(counts: dict[int, int], target: Target, width: int = 1) -> None:
    low = min(counts)
    bins = [counts.get(low + width * i, 0) for i in range((max(counts) - low) // width + 1)]
    write_profile("gmon.out", histogram_record(low, low + width * len(bins), bins, target),
                  target=target)


def listed(report: str) -> dict[int, tuple[float, str]]:
    return {int(address, 16): (float(percent or 0), text) for percent, address, text in re.findall(
        r"^(?: +([\d.]+) +[\d.]+| {17}) +([0-9a-f]{3,})  (\S.*)", report, re.M)}


@pytest.mark.parametrize("machine", MACHINES)
def test_each_instruction_has_its_time_and_its_line(machine: str) -> None:
    code = build(machine, "-g")
    hot, late = code[5][0], code[-12][0]
    sample({hot: 75, late: 25}, MACHINES[machine][2])
    report = arcprof("--instructions").stdout
    rows = listed(report)
    assert {address: row[0] for address, row in rows.items() if row[0]} == {hot: 75, late: 25}
    assert list(rows) == [address for address, _ in code[:9] + code[-18:-8]]
    assert all(rows[address][1][:2] == mnemonic[:2] for address, mnemonic in code[-18:-8])
    assert "work.c:5  sink += i * n; /* the loop */" in report and "...\n" in report
    assert not listed(arcprof("--line-times").stdout)


def test_instructions_stand_in_for_missing_source() -> None:
    code = build("x86-64")
    call = next(address for address, mnemonic in code if mnemonic == "call")
    sample({call: 10}, X86_64)
    percent, text = listed(arcprof("--line-times").stdout)[call]
    assert percent == 100 and re.fullmatch(r"call 0x[0-9a-f]+ <leaf>", text)
    build("x86-64", "-g")
    os.remove("work.c")
    sample({call: 10}, X86_64)
    assert listed(arcprof("--line-times").stdout)[call][1].endswith("work.c:6")


def test_a_wide_bin_is_shared_and_nothing_is_lost() -> None:
    code = [address for address, _ in build("x86-64")]
    sample({code[0]: 30, code[0] + 16: 70}, X86_64, width=16)
    rows = listed(arcprof("--instructions").stdout)
    first = [address for address in code if address < code[0] + 16]
    assert all(abs(rows[address][0] - 30 / len(first)) < 0.01 for address in first)
    assert sum(percent for percent, _ in rows.values()) == pytest.approx(100, abs=0.1)


def test_objdump_is_not_run_for_each_function() -> None:
    Path("many.s").write_text("".join(f".globl f{i}\nf{i}: mov ${i}, %eax\nret\n"
                                      for i in range(300)))
    run("gcc", "-static", "-nostdlib", "-ef0", "-Wl,-Ttext=0x10000", "many.s")
    starts = range(0x10000, 0x10000 + 6 * 300, 6)
    sample(dict.fromkeys(starts, 1), X86_64)
    Path("counting").write_text('#!/bin/sh\necho >> runs\nexec objdump "$@"\n')
    os.chmod("counting", 0o755)
    rows = listed(run(ARCPROF, "--instructions", env={"OBJDUMP": "./counting"}).stdout)
    assert [rows[start][1].split() for start in starts] == [
        ["mov", f"${i:#x},%eax"] for i in range(300)]
    assert len(Path("runs").read_bytes()) <= 32


def test_code_that_cannot_be_decoded_keeps_its_lines() -> None:
    sample({build("thumb", "-g")[5][0]: 10}, I386)
    result = run(ARCPROF, "--instructions", env={"PATH": "/nowhere"})
    assert "set OBJDUMP" in result.stderr and "100.00" in result.stdout
    assert listed(run(ARCPROF, "--instructions", env={"OBJDUMP": "llvm-objdump"}).stdout)
    arcprof("pack", "-o", "packed", "a.out", "gmon.out")
    os.remove("a.out")
    assert "need the binary" in arcprof("--instructions", "packed").stderr
