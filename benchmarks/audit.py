"""Time `audit` and measure its memory, beside a plain loop that validates the same rows.

Usage: python -m benchmarks.audit
"""

import contextlib
import io
import time
import tracemalloc

import numpy as np

from pytest_rlconform import Mistake, audit
from pytest_rlconform.core.actions import HIGH, LOW
from pytest_rlconform.core.probe import Probe
from pytest_rlconform.core.stamp import Stamp
from pytest_rlconform.loops.stamps import action_sums, reward_at, script_of

ENVS = 250


def true_rows(count, *, continuous):
    """By (time, env)."""
    random, steps = np.random.default_rng(0), []
    stamps = Stamp(*np.broadcast_arrays(*Stamp.first(np.arange(ENVS), 0)))
    for _ in range(count // ENVS):
        action = random.integers(101, size=ENVS)
        if continuous:
            action = random.uniform(LOW, HIGH, (ENVS, 2)).astype(np.float32)
        after, script = stamps.after(action_sums(action.reshape(ENVS, -1))), script_of(stamps)
        ends = after.step == script.length
        now, later = (np.stack(fields, -1).astype(np.float32) for fields in (stamps, after))
        flags = ends & script.terminated, ends & script.truncated
        steps.append((now, action, reward_at(after.digest), later, *flags))
        first = np.broadcast_arrays(*Stamp.first(stamps.env, stamps.episode + 1))
        stamps = Stamp(*np.where(ends, first, after))
    names = ("observation", "action", "reward", "next_observation", "terminated", "truncated")
    return dict(zip(names, map(np.stack, zip(*steps, strict=True)), strict=True))


def plain_loop(rows):
    probe = Probe()
    flat = (column.reshape(-1, *column.shape[2:]).tolist() for column in rows.values())
    for now, action, reward, later, *flags in zip(*flat, strict=True):
        assert probe.effect(Stamp(*map(int, now)), action) == (tuple(later), reward, *flags)


def judge(rows):
    with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(Mistake):
        audit(rows, stream=True)


def seconds(function, rows, repeats):
    def once():
        started = time.perf_counter()
        function(rows)
        return time.perf_counter() - started

    return min(once() for _ in range(repeats))


if __name__ == "__main__":
    print(
        "| Rows | Actions | True rows, s | With a mistake, s | Plain loop, s | Extra memory, MB |"
    )
    print("|---" * 6 + "|")
    for count in (10**4, 10**5, 10**6, 4 * 10**6):
        for actions in ("discrete", "continuous"):
            rows = true_rows(count, continuous=actions == "continuous")
            shifted = rows | {"action": np.roll(rows["action"], 1, 0)}
            cells = [f"{seconds(judge, some, 3):.3f}" for some in (rows, shifted)]
            cells.append(f"{seconds(plain_loop, rows, 1):.2f}" if count <= 10**6 else "")
            tracemalloc.start()
            with contextlib.redirect_stdout(io.StringIO()):
                audit(rows, stream=True)
            peak = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
            print("", f"{count:,}", actions, *cells, f"{peak:.0f}", "", sep=" | ", flush=True)
