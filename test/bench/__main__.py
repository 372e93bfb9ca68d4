"""Runs main() of each bench_GROUP.py, in an empty directory."""

import argparse
import importlib
import os
import tempfile
from pathlib import Path


def main() -> None:
    known = sorted(path.stem.removeprefix("bench_")
                   for path in Path(__file__).parent.glob("bench_*.py"))
    parser = argparse.ArgumentParser(prog="test/bench/run")
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(known))
    groups = parser.parse_args().groups or known
    if unknown := set(groups) - set(known):
        parser.error(f"no group named {', '.join(sorted(unknown))}")
    os.environ["LC_ALL"] = "C"
    for module in [importlib.import_module(f"bench.bench_{group}") for group in groups]:
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            module.main()
            os.chdir("/")


main()
