"""Repeat each backend's run in shuffled orders on a busy machine, and print what changes.

Usage: python -m benchmarks.flakes [BACKEND ...]

One more run goes on at a time than there are cores. Each is compared with the recorded outcomes.
"""

import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

from pytest_rlconform.registry import LIBRARIES
from tests.backends.expected import read_expected
from tests.harness import environment, suite

from .measuring import headings, row

REPEATS = dict.fromkeys(["reference", *LIBRARIES], 10) | {"torchrl": 3, "tianshou": 3}


def changes(backend, seed):
    env = environment(ORDER_SEED=str(seed), PYTHONHASHSEED=str(seed), CUDA_VISIBLE_DEVICES="")
    with tempfile.TemporaryDirectory() as folder:
        got = suite(
            folder, "-p", "benchmarks.shuffling", "--rl-backend", backend, env=env
        ).verdicts()
    due = dict.fromkeys(got, ("pass", "")) if backend == "reference" else read_expected(backend)
    return [
        f"{' '.join(key)}, order {seed}: {due.get(key)} became {got.get(key)}"
        for key in due | got
        if due.get(key) != got.get(key)
    ]


if __name__ == "__main__":
    with ThreadPoolExecutor(os.cpu_count() + 1) as pool:
        runs = {
            backend: [pool.submit(changes, backend, seed + 1) for seed in range(REPEATS[backend])]
            for backend in sys.argv[1:] or REPEATS
        }
        headings("Backend", "Runs", "Changes", "Which")
        flakes = 0
        for backend, repeats in runs.items():
            found = [change for run in repeats for change in run.result()]
            row(backend, len(repeats), len(found), "; ".join(found))
            flakes += len(found)
    sys.exit(bool(flakes))
