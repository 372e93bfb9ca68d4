"""Made-up profiles with threads, libraries and stacks, in the layout of a live file."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Mapping, Optional, Sequence, Union

from support.synthetic import X86_64, Symbol, tile, write_executable

RUN, MODULE, THREAD, ARCS, FRAMES = 1, 2, 3, 4, 5
EXECUTABLE_FLAG = MAIN_THREAD_FLAG = 2
SANDBOXED_FLAG = 4
MARKS = {"<cut>": 1, "<unsampled>": 2, "<profiler>": 3, "<sandboxed>": 7, "<static>": 9}
WAITS = {"<lock>": 19, "<sleep>": 20, "<poll>": 23, "<hidden>": 29, "<untraced>": 30, "<ready>": 31}
MARKS.update(WAITS)
UNSAMPLED_MARKS = ["<unsampled>", "<sandboxed>", "<static>"]
MODULE_SPACING = 1 << 32


@dataclass
class Thread:
    """`stacks` maps names, outermost first and joined by spaces, to samples; `calls` maps
    "CALLER CALLEE" to a count. A thread with no start function is a main thread."""
    stacks: Mapping[str, int]
    calls: Mapping[str, int] = field(default_factory=dict)
    start: str = ""
    name: str = ""
    process: int = 0
    rate: int = 100
    missed_samples: int = 0
    number: int = 0
    count: int = 1  # of the threads that it stands for
    rank: Optional[int] = None
    in_step_samples: int = 0
    busy_start_samples: int = 0


def _block(kind: int, flags: int, body: bytes) -> bytes:
    body += bytes(-len(body) % 8)
    return X86_64.pack("IHH", 8 + len(body), kind, flags) + body


def _table(kind: int, owner: int, entries: Sequence[bytes]) -> bytes:
    return _block(kind, 0, X86_64.pack("BBBBII12x", 8, 8, 24, 0, owner, 1) + b"".join(entries))


def _frames(stacks: Mapping[str, int], addresses: Mapping[str, int]) -> list[bytes]:
    numbers: dict[tuple[int, int], int] = {}
    weights: dict[int, int] = {}
    for stack, samples in stacks.items():
        parent = 0
        for name in stack.split():
            address = MARKS.get(name) or addresses[name] + 7
            parent = numbers.setdefault((parent, address), len(numbers) + 1)
        weights[parent] = weights.get(parent, 0) + samples
    return [X86_64.pack("QQII", address, weights.get(number, 0), parent, 0)
            for (parent, address), number in numbers.items()]


def _thread(number: int, thread: Thread, addresses: Mapping[str, int]) -> bytes:
    weight = sum(samples for stack, samples in thread.stacks.items()
                 if stack.split()[-1] not in WAITS)
    samples = weight - sum(thread.stacks.get(mark, 0) for mark in UNSAMPLED_MARKS)
    head = X86_64.pack("IIIIQQQQI12x16s", number, 0, thread.process, 5000 + thread.process,
                       addresses[thread.start] + 4 if thread.start else 0, thread.count,
                       (weight + thread.missed_samples) * 10**9 // thread.rate, samples,
                       thread.rate, thread.name.encode())
    head += X86_64.pack("IIQQ", thread.number, 0 if thread.rank is None else thread.rank + 1,
                        thread.in_step_samples, thread.busy_start_samples)
    flags = (0 if thread.start else MAIN_THREAD_FLAG) | (
        SANDBOXED_FLAG if "<sandboxed>" in thread.stacks else 0)
    arcs = [X86_64.pack("QQQ", addresses[caller] + 8, addresses[callee], count)
            for (caller, callee), count in zip(map(str.split, thread.calls), thread.calls.values())]
    return b"".join([_block(THREAD, flags, head),
                     _table(ARCS, number, arcs),
                     _table(FRAMES, number, _frames(thread.stacks, addresses))])


def write_run(modules: Mapping[str, Sequence[Union[str, Symbol]]], *threads: Thread,
              profile: Union[str, Path] = "gmon.out", build_id: bytes = b"",
              elapsed: float = 0, watched: bool = False) -> None:
    """Writes each module's file, the first of them the executable, and the profile.
    `build_id` is recorded for the executable, for a test that then replaces it with a real one.
    A function is known by its name, or by "MODULE:NAME". "MODULE:?" is code with no symbol,
    and "<jit>" is code in no module.
    `watched` says that the recorder watched the waits for all of the `elapsed` seconds."""
    elapsed_ns = int(elapsed * 1e9)
    blocks = [_block(RUN, 0, X86_64.pack("32xQ40xQ", elapsed_ns, elapsed_ns * watched))]
    addresses = {"<jit>": 1000 * MODULE_SPACING}
    for number, (path, functions) in enumerate(modules.items()):
        symbols = tile([name for name in functions if isinstance(name, str)])
        symbols += [symbol for symbol in functions if isinstance(symbol, Symbol)]
        start, end = symbols[0].address, max(symbol.address + symbol.size for symbol in symbols)
        write_executable(path, symbols, code=bytes(end + 64 - start))
        bias = number * MODULE_SPACING
        for name, address in [(symbol.name, symbol.address) for symbol in symbols] + [("?", end)]:
            addresses.setdefault(name, bias + address)
            addresses[f"{path}:{name}"] = bias + address
        full_path = bytes(Path(path).resolve())
        own_id = b"" if number else build_id
        blocks.append(_block(MODULE, 0 if number else EXECUTABLE_FLAG, X86_64.pack(
            "HHIQQQ", len(own_id), len(full_path), 0, bias + start, bias + end + 64, bias)
            + own_id + full_path))
    blocks += [_thread(i + 1, thread, addresses) for i, thread in enumerate(threads)]
    Path(profile).write_bytes(b"\177ARCPROF\2\10\0\0\0\0\0\0" + b"".join(blocks))
