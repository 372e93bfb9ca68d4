"""A profile that any release stored opens, whole."""

import gzip
from pathlib import Path

import pytest

from support.commands import ROOT, arcprof
from support.report_text import call_graph, flat_profile

SAMPLES = ROOT / "test" / "samples"
LISTINGS = sorted(SAMPLES.glob("v*.txt"))


@pytest.mark.parametrize("version", [1, 2])
def test_every_form_has_a_sample(version: int) -> None:
    assert {Path(listing.stem).suffix for listing in SAMPLES.glob(f"v{version}-*.txt")} == {
        ".out", ".live", ".bin", ".log"}


@pytest.mark.parametrize("listing", LISTINGS, ids=lambda listing: str(listing.stem))
def test_a_stored_profile_opens_whole(listing: Path) -> None:
    sample, zipped = listing.with_suffix(""), listing.with_suffix(".gz")
    Path("profile").write_bytes(
        gzip.decompress(zipped.read_bytes()) if zipped.exists() else sample.read_bytes())
    assert arcprof("dump", "profile").stdout.split("\n", 1)[1] == listing.read_text("ascii")


def test_stored_waits_make_a_report_with_no_binary() -> None:
    """main() calls wait_for_device() 4 times, which sleeps for 0.2 s."""
    graph = call_graph(arcprof("-b", "--time=wait", SAMPLES / "v2-waits.out").stdout)
    assert graph["wait_for_device"].calls == 4
    assert graph["wait_for_device"].children_seconds == pytest.approx(0.8, abs=0.03)


def test_stored_names_make_a_report_with_no_binary() -> None:
    """In both, main() calls jumper() 50,000 times, which jumps to leaf(), which inlines mix()."""
    for name in ("v2-packed.out", "v2-recorded.out"):
        rows = flat_profile(arcprof("-b", "-p", "--inlines", SAMPLES / name).stdout)
        assert next(iter(rows)).startswith("mix")
    graph = call_graph(arcprof("-b", SAMPLES / "v2-packed.out").stdout)
    assert graph["jumper"].calls == graph["leaf"].calls == 50000
    assert list(graph["leaf"].callers) == ["jumper"]
