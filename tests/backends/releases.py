"""Old releases of the libraries, each in a folder that goes first on the path."""

import csv
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from ..harness import ROOT

with Path(__file__).with_name("pins.tsv").open() as table:
    PINS = {row["release"]: row["pins"].split() for row in csv.DictReader(table, delimiter="\t")}


def overlay(release):
    return installed(release, PINS[release])


def pinned(pins):
    return installed("+".join(pins).replace("==", "-"), pins)


def installed(release, pins):
    folder = ROOT / ".releases" / sys.implementation.cache_tag / release
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            unfinished = folder.with_name(f"{release}.unfinished")
            install = ["install", "--quiet", "--no-deps", "--upgrade", "--target", str(unfinished)]
            subprocess.run([sys.executable, "-m", "pip", *install, *pins], check=True)
            unfinished.rename(folder)
    return folder
