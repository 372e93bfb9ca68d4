"""A thread that is cancelled while the runtime works in it ends as it would without us."""

import re

import pytest

from support.commands import ARCPROF, BUILD, CASES, Word, run
from support.scenarios import LINKS, PROGRAMS, build_program

SOURCE = PROGRAMS / "cancellation.c"
SCENARIOS = re.findall(r"SCENARIO\((\w+)\)", SOURCE.read_text())
# The functions at which POSIX says that a thread is cancelled, less those for sockets, message
# queues and asynchronous I/O. fcntl() is one only when it waits for a lock.
CANCELLATION_POINTS = """clock_nanosleep close creat fdatasync fsync lockf msync nanosleep open
    openat pause poll pread pselect pthread_cond_timedwait pthread_cond_wait pthread_testcancel
    pwrite read readv select sem_timedwait sem_wait sigsuspend sigtimedwait sigwait sigwaitinfo
    sleep tcdrain wait waitid waitpid write writev""".split()


@pytest.fixture(scope="module", name="commands")
def commands_fixture(tmp_path_factory: pytest.TempPathFactory) -> dict[str, list[Word]]:
    plain = tmp_path_factory.mktemp("alone") / "cancellation"
    run("gcc", "-O2", "-D_GNU_SOURCE", "-pthread", f"-I{CASES}", SOURCE, "-o", plain)
    commands: dict[str, list[Word]] = {"alone": [plain], "recorded": [ARCPROF, "record", plain]}
    for link, runtime in LINKS.items():
        commands[link] = [build_program(tmp_path_factory, "cancellation", runtime=runtime)]
    return commands


@pytest.mark.parametrize("scenario", SCENARIOS)
@pytest.mark.parametrize("way", ["alone", "recorded", *LINKS])
def test_the_thread_ends_as_it_would_alone(commands: dict[str, list[Word]], way: str,
                                           scenario: str) -> None:
    """The build with no profiler shows that the scenario expects what the system really does."""
    run(*commands[way], scenario, timeout=60)


@pytest.mark.parametrize("library", ["libarcprof.so", "libarcprof-calls.so"])
def test_the_runtime_calls_no_cancellation_point(library: str) -> None:
    """A sample may arrive while a request is pending, and its handler leaves that enabled."""
    imports = re.findall(r" U (?:__)?(\w+?)(?:64)?(?:_2|_chk)?@",
                         run("nm", "-Du", BUILD / library).stdout)
    assert "getpid" in imports and not set(imports) & set(CANCELLATION_POINTS)
