"""Run the suite on each pinned release, and print the rules that are red on it.

Usage: python -m benchmarks.history [RELEASE ...], where a release is named like torchrl-0.8.1.
Each full report is kept beside its release, under .releases.
"""

import sys
import tempfile
from collections import Counter

from tests.backends.releases import PINS, overlay
from tests.harness import environment, suite

from .measuring import headings, row

if __name__ == "__main__":
    headings("Release", "Pass", "Fail", "Warn", "Unsupported", "Error", "Rules that fail")
    for release in sys.argv[1:] or PINS:
        backend, path = release.partition("-")[0], overlay(release)
        with tempfile.TemporaryDirectory() as folder:
            options = ("--rl-backend", backend, f"--rl-report={path}.json")
            run = suite(folder, *options, env=environment(path))
        counts = Counter(result["outcome"] for result in run.results)
        failing = dict.fromkeys(result["rule"] for result in run.where(outcome="fail"))
        cells = [counts[outcome] for outcome in ("pass", "fail", "warn", "unsupported", "error")]
        row(release, *cells, " ".join(failing))
