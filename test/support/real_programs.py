"""Runs database servers, a browser and Go tools under `arcprof record`, without privileges.

Each function works in `folder`, which every user must be able to write to, and leaves the recording
there as gmon.out."""

import os
import re
import signal
import socket
import subprocess
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator, Sequence

from support.commands import Word, arcprof, run
from support.recording import UNPRIVILEGED, aliases, copy_arcprof, wait_until
from support.report_text import flat_rows

CHROMIUM_FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                  "--disable-background-networking", "--disable-component-update", "--disable-sync",
                  "--host-resolver-rules=MAP * ~NOTFOUND"]
# The page adds up the numbers below 3 * 10^7, which keeps the sandboxed renderer busy for a while.
PAGE = """<!DOCTYPE html><body><script>
let sum = 0n;
for (let i = 0n; i < 30000000n; i++) sum += i;
document.body.textContent = "The sum is " + sum + ".";
</script>"""
PAGE_RESULT = f"The sum is {30000000 * 29999999 // 2}."


def recorder(folder: Path) -> list[Word]:
    return [*UNPRIVILEGED, copy_arcprof(folder), "record", "--"]


@contextmanager
def process_group(command: Sequence[Word], folder: Path) -> Iterator["subprocess.Popen[str]"]:
    """Starts a command with its messages going to a log. If it outlives the block, it is killed."""
    environment = {**os.environ, "HOME": str(folder), "DBUS_SESSION_BUS_ADDRESS": "disabled:",
                   "DBUS_SYSTEM_BUS_ADDRESS": "disabled:"}
    with open(folder / "log", "w", encoding="utf-8") as log, subprocess.Popen(
            command, cwd=folder, env=environment, text=True, stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE, stderr=log, start_new_session=True) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


class Postgres:
    """A cluster with pgbench's tables. Its server listens only on a Unix socket in `folder`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.programs = max(Path("/usr/lib/postgresql").glob("*/bin/postgres")).parent
        self._run("initdb", "--no-sync", "--username=test", "data")
        with self._server(UNPRIVILEGED):
            self._client("pgbench", "--initialize", "--scale=4", "postgres")

    def _run(self, name: str, *arguments: Word, check: bool = True) -> str:
        return run(*UNPRIVILEGED, self.programs / name, *arguments, cwd=self.folder,
                   status=0 if check else None).stdout

    def _client(self, name: str, *arguments: Word, check: bool = True) -> str:
        return self._run(name, "-h", self.folder, "-p", "5432", "-U", "test", *arguments,
                         check=check)

    @contextmanager
    def _server(self, prefix: Sequence[Word]) -> Iterator[None]:
        command = [*prefix, self.programs / "postgres", "-D", "data", "-k", self.folder,
                   "-p", "5432", "-c", "listen_addresses=", "-c", "log_lock_waits=on"]
        with process_group(command, self.folder) as server:
            wait_until(lambda: "accepting" in self._client("pg_isready", check=False))
            yield
            self._run("pg_ctl", "stop", "-D", "data")
            assert server.wait(timeout=120) == 0, (self.folder / "log").read_text("utf-8")

    def record_benchmark(self, seconds: int, outer: Sequence[Word] = ()) -> None:
        """Records the server under `pgbench -c 4`. `outer` is a command to put before `record`."""
        with self._server([*outer, *recorder(self.folder)]):
            output = self._client("pgbench", "-c", "4", "-T", str(seconds), "postgres")
        assert re.search(r"transactions actually processed: [1-9]", output), output
        log = (self.folder / "log").read_text("utf-8")
        assert not re.search("ERROR|PANIC|terminated by signal", log), log
        assert log.count("arcprof:") == 1, log

    def record_lock_wait(self, seconds: int) -> tuple[int, float]:
        """Records the server while an UPDATE waits for a row lock. Returns its backend's pid, and
        the seconds that it waited by the server's own log. That is longer than `seconds` by
        whatever the holder's commit takes, which depends on the disk."""
        update = "UPDATE pgbench_branches SET bbalance = 1 WHERE bid = 1"
        holder = [*UNPRIVILEGED, self.programs / "psql", "-h", self.folder, "-p", "5432", "-U",
                  "test", "-qAt", "postgres"]
        with self._server(recorder(self.folder)), subprocess.Popen(
                holder, text=True, cwd=self.folder, stdin=subprocess.PIPE,
                stdout=subprocess.PIPE) as first:
            assert first.stdin and first.stdout
            # The wait of the other session shows in pg_locks, and lasts from then for `seconds`.
            print(f"BEGIN; {update}; SELECT 1; DO $$ BEGIN WHILE NOT EXISTS (SELECT FROM pg_locks "
                  f"WHERE NOT granted) LOOP PERFORM pg_sleep(0.01); END LOOP; END $$;"
                  f"SELECT pg_sleep({seconds}); COMMIT;", file=first.stdin, flush=True)
            assert first.stdout.readline() == "1\n"
            self._client("psql", "-qAtc", update, "postgres")
        (pid, milliseconds), = re.findall(r"process (\d+) acquired ShareLock .* after ([\d.]+) ms",
                                          (self.folder / "log").read_text("utf-8"))
        return int(pid), float(milliseconds) / 1000


@contextmanager
def loaded_redis(folder: Path, prefix: Sequence[Word] = ()) -> Iterator[int]:
    """Runs redis-server on a free port of the loopback interface, under redis-benchmark, and gives
    its pid. `prefix` is a command to put before both."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    address = ["-h", "127.0.0.1", "-p", port]
    with process_group([*prefix, *UNPRIVILEGED, "redis-server", "--bind", "127.0.0.1", "--port",
                        port, "--save", "", "--logfile", "redis.log"], folder) as server:
        log = folder / "redis.log"
        wait_until(lambda: log.exists() and "Ready to accept" in log.read_text("utf-8"))
        with process_group([*prefix, "redis-benchmark", *address, "--csv", "-t", "set",
                            "-r", "10000", "-P", "8", "-n", "2000000000"], folder):
            wait_until(lambda: int(run("redis-cli", *address, "dbsize").stdout) > 9900)
            yield server.pid


def perf_shares_by_user_frame(data: Path) -> dict[str, float]:
    """The percentages of a recording by perf. A sample in the kernel counts for its innermost user
    frame, which takes `--call-graph dwarf`."""
    script = run("perf", "script", "-f", "-i", data, "-F", "ip,sym", "--no-inline",
                 "--no-demangle").stdout
    samples = script.split("\n\n" if "\n\n" in script else "\n")
    frames = [re.findall(r"^\s+[0-9a-f]{1,12} ([^.@\s]+)", sample, re.MULTILINE)
              for sample in samples]
    counts = Counter(names[0] for names in frames if names)
    return {name: 100 * count / counts.total() for name, count in counts.items()}


def gaps_from_perf(folder: Path, pid: int, prefix: Sequence[Word],
                   seconds: int = 5) -> dict[str, float]:
    """Attaches perf and arcprof. For each of perf's ten top functions, this gives our share less
    perf's, in points.

    As root the two sample at once, so the process must switch rarely: at each context switch, the
    kernel charges the first sampler for stopping and starting the timer of the second."""
    samples_kernel = os.geteuid() == 0 and not prefix
    event = ["cpu-clock", "--call-graph", "dwarf,64"] if samples_kernel else ["cpu-clock:u"]
    with process_group([*prefix, "perf", "record", "-q", "-N", "-o", "perf.data", "-e", *event,
                        "-F", "1499", "-p", str(pid), "sleep", str(seconds)], folder) as perf:
        if not samples_kernel:
            # Two samplers of user code at once, even two perfs, differ by points in epoll_wait.
            perf.wait()
        run(*prefix, copy_arcprof(folder), "record", f"--duration={seconds}", "-p", str(pid),
            cwd=folder)
        assert perf.wait() == 0, (folder / "log").read_text("utf-8")
    # Where neither may sample the kernel, perf leaves that time out.
    rows = [row for row in flat_rows(arcprof("-bp", "--no-demangle", folder / "gmon.out").stdout)
            if row.name not in ("<kernel>", "<unsampled>")]
    whole = sum(row.percent for row in rows)
    names = aliases(folder / "gmon.out")
    top = Counter(perf_shares_by_user_frame(folder / "perf.data"))
    del top["[unknown]"]  # It stands for all of the static functions of a stripped program.
    return {name: 100 * sum(row.percent for row in rows if row.name in names.get(name, {name}))
            / whole - share for name, share in top.most_common(10)}


def record_chromium(folder: Path) -> None:
    """Checks that headless Chromium, with its sandbox on, runs a local page's script and ends."""
    (folder / "page.html").write_text(PAGE, encoding="ascii")
    offline = ["unshare", "--net"] if os.geteuid() == 0 else []
    command = [*offline, *recorder(folder), "chromium", *CHROMIUM_FLAGS,
               f"--user-data-dir={folder / 'user'}", "--dump-dom", (folder / "page.html").as_uri()]
    with process_group(command, folder) as browser:
        page = browser.communicate(timeout=120)[0]
    log = (folder / "log").read_text("utf-8", errors="replace")
    assert browser.returncode == 0 and PAGE_RESULT in page, log
    assert not re.search("CRASHING|FATAL|Received signal|exited unexpectedly", log), log


def count_harmed_runs(folder: Path, command: Sequence[Word], runs: int) -> int:
    """Records a command again and again. A run is harmed if its status, output or messages differ
    from those without `record`."""
    plain = run(*command, cwd=folder)
    prefix = recorder(folder)
    harmed = 0
    for _ in range(runs):
        result = run(*prefix, *command, cwd=folder, status=None, timeout=60)
        messages = re.sub(r"^arcprof: .*\n", "", result.stderr, flags=re.MULTILINE)
        harmed += (result.returncode, result.stdout, messages) != (0, plain.stdout, plain.stderr)
    return harmed
