"""Runs a database server, a browser and Go tools under `arcprof record`, without privileges.

Each function works in `folder`, which every user must be able to write to, and leaves the recording
there as gmon.out."""

import os
import re
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator, Sequence

from support.commands import Word, run
from support.recording import UNPRIVILEGED, copy_arcprof, wait_until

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
                   "-p", "5432", "-c", "listen_addresses="]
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
