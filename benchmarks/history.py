"""Run the suite on each pinned release, and print the rules that are red on it.

Usage: python -m benchmarks.history [RELEASE ...], where a release is named like torchrl-0.8.1
"""

import sys
import tempfile
from collections import Counter

from tests.backends.releases import PINS, overlay
from tests.harness import environment, suite

if __name__ == "__main__":
    print("| Release | Pass | Fail | Warn | Unsupported | Error | Rules that fail |")
    print("|---" * 7 + "|")
    for release in sys.argv[1:] or PINS:
        with tempfile.TemporaryDirectory() as folder:
            backend = release.partition("-")[0]
            run = suite(folder, "--rl-backend", backend, env=environment(overlay(release)))
        counts = Counter(result["outcome"] for result in run.results)
        failing = dict.fromkeys(result["rule"] for result in run.where(outcome="fail"))
        cells = [counts[outcome] for outcome in ("pass", "fail", "warn", "unsupported", "error")]
        print("", release, *cells, " ".join(failing), "", sep=" | ", flush=True)
