"""Calls, preemption, stacks and TrustZone on the ARM processors that test_boards.py leaves out."""

import pytest

from support.boards import Project, Scenario, WayOut
from support.commands import arcprof
from support.firmware_checks import check_wide_scenario, leaf_calls, lost_calls
from support.firmware_stacks import check_stacks, project_with_libc, share, stacks_of
from support.report_text import flat_profile

STACK_BUILDS = {"cortex-m7.gcc": "Os", "cortex-m33.gcc": "O0", "cortex-m55.gcc": "pg",
                "cortex-r5.gcc": "Os", "cortex-a7.gcc": "pg", "aarch64.gcc": "Os",
                "aarch64.clang": "O0"}
CRAMPED = 1536


@pytest.fixture(scope="module", params=STACK_BUILDS)
def project(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Project:
    return project_with_libc(request.param, tmp_path_factory.mktemp("build"))


def check_preemption(project: Project) -> None:
    firmware = project.build("scenarios")
    outcome = firmware.run(WayOut.CONSOLE_UNDRAINED, 8192, Scenario.PREEMPTION)
    assert outcome.values["nested_ticks"] > 50 and outcome.values["switches"] > 300
    result = arcprof("-b", firmware.elf, outcome.profile)
    assert sum(leaf_calls(result.stdout).values()) == outcome.values["calls"]
    assert lost_calls(result.stderr) == 0


def check_other_security_state(project: Project) -> None:
    firmware = project.build("trustzone")
    other = "<secure>" if project.board.non_secure else "<non-secure>"
    for with_stacks in (False, True):
        for way_out in (WayOut.SEMIHOSTING, WayOut.DEFERRED):
            profile = firmware.run(way_out, 4096, with_stacks).profile
            arcprof("pack", "-o", "packed", firmware.elf, profile)
            for report in (arcprof("-b", firmware.elf, profile), arcprof("-b", "packed")):
                rows = flat_profile(report.stdout)
                assert rows[other].percent == pytest.approx(30, abs=1)
                assert rows["own_spin"].percent == pytest.approx(70, abs=1)
    stacks = stacks_of("packed")
    assert share(stacks, "main", within="own_spin") == 100 and share(stacks, "<cut stack>") == 0


def test_core(project: Project, results: dict[str, int], request: pytest.FixtureRequest) -> None:
    firmware = project.build("scenarios")
    check_wide_scenario(firmware, firmware.run(WayOut.CONSOLE, CRAMPED, Scenario.WIDE), results)
    check_preemption(project)
    check_stacks(project.build("shares_" + STACK_BUILDS[request.node.callspec.params["project"]]))
    if project.board.name in ("cortex-m33", "cortex-m55"):
        check_other_security_state(project)
