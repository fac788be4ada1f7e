#!/usr/bin/env python3
"""Perene's benchmark. It makes its own data, loads only loopback, and checks every reply.

Needs wrk. With BENCH_POSTGRES_URL (and psql) it runs on that server, in databases of its own, and else on SQLite.
"""

import argparse
import os
import subprocess
from pathlib import Path

import addresses
import building
import edits
import growth
import imports
import media
import pages
import reads
import soak
import trees
import typed

ROOT = Path(__file__).resolve().parent.parent
PARTS = {
    "reads": reads.run,
    "edits": edits.run,
    "pages": pages.run,
    "growth": growth.run,
    "addresses": addresses.run,
    "trees": trees.run,
    "types": typed.run,
    "building": building.run,
    "media": media.run,
    "imports": imports.run,
    "soak": soak.run,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"some of: {', '.join(PARTS)} (default: all)")
    parts = parser.parse_args().parts or list(PARTS)
    if unknown := set(parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    if "PERENE_BIN" not in os.environ:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=ROOT, check=True)
        os.environ["PERENE_BIN"] = str(ROOT / "target/release/perene")
    for part in parts:
        PARTS[part]()


if __name__ == "__main__":
    main()
