"""Time whole runs, warm workers against spawned ones, and plain pytest.

Usage: python -m benchmarks.speed [BACKEND ...]
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from tests.harness import Run, pytest_in, suite

MULTI_PROCESS = ("--rl-backend=torchrl", "--rl-rule=COLL-5", "-k", "multisync and chunk-5")


def timed(run: Callable[..., Run], *arguments: object) -> tuple[float, Run]:
    started = time.perf_counter()
    result = run(*arguments)
    return time.perf_counter() - started, result


def whole_runs(folder: Path, backends: list[str]) -> None:
    for backend in backends:
        seconds, run = timed(suite, folder, "--rl-backend", backend)
        print(f"{backend}: {len(run.results)} checks in {seconds:.1f} s")


def warm_against_spawn(folder: Path) -> None:
    warm = suite(folder, *MULTI_PROCESS).results
    spawned = suite(folder, *MULTI_PROCESS, "--rl-start-method=spawn").results
    for fast, slow in zip(warm, spawned, strict=True):
        ratio = slow["seconds"] / fast["seconds"]
        print(
            f"{fast['variant']}: {fast['seconds']} s warm, {slow['seconds']} s spawn, {ratio:.0f}x"
        )


def plain_pytest(folder: Path) -> None:
    (folder / "test_one.py").write_text("def test_one(): pass")
    pairs = [
        (timed(pytest_in, folder)[0], timed(pytest_in, folder, "-p", "no:rlconform")[0])
        for _ in range(15)
    ]
    with_us, without = map(statistics.median, zip(*pairs, strict=True))
    print(f"plain pytest: {with_us:.3f} s with the plugin, {without:.3f} s without")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        chosen = sys.argv[1:] or ["reference", "torchrl", "tianshou"]
        whole_runs(Path(name), chosen)
        if "torchrl" in chosen:
            warm_against_spawn(Path(name))
        plain_pytest(Path(name))
