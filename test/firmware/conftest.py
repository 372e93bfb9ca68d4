import pytest

from support.boards import Project
from support.firmware_checks import results_on_host
from support.firmware_stacks import project_with_libc


@pytest.fixture(scope="session")
def results(tmp_path_factory: pytest.TempPathFactory) -> dict[str, int]:
    """What the workloads compute without the profiler."""
    return results_on_host(tmp_path_factory.mktemp("host"))


@pytest.fixture(scope="session")
def cortex_m3(tmp_path_factory: pytest.TempPathFactory) -> Project:
    return project_with_libc("cortex-m3.gcc", tmp_path_factory.mktemp("cortex-m3"))
