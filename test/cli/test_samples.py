"""A profile that any release stored opens, whole."""

import gzip
from pathlib import Path

import pytest

from support.commands import ROOT, arcprof

LISTINGS = sorted((ROOT / "test" / "samples").glob("v*.txt"))


def test_every_form_has_a_sample() -> None:
    assert {Path(listing.stem).suffix for listing in LISTINGS} == {".out", ".live", ".bin", ".log"}


@pytest.mark.parametrize("listing", LISTINGS, ids=lambda listing: str(listing.stem))
def test_a_stored_profile_opens_whole(listing: Path) -> None:
    sample, packed = listing.with_suffix(""), listing.with_suffix(".gz")
    Path("profile").write_bytes(
        gzip.decompress(packed.read_bytes()) if packed.exists() else sample.read_bytes())
    assert arcprof("dump", "profile").stdout.split("\n", 1)[1] == listing.read_text("ascii")
