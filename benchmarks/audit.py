"""Time `audit` and measure its memory, beside a plain loop that validates the same rows."""

import contextlib
import io
import tracemalloc
from functools import partial

import numpy as np

from pytest_rlconform import Mistake, audit
from pytest_rlconform.core.actions import HIGH, LOW
from pytest_rlconform.core.probe import Probe, reward_at
from pytest_rlconform.core.stamp import Stamp
from pytest_rlconform.loops.stamps import action_sums, script_of

from .measuring import headings, medians, row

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


def against_the_loop(_):
    headings("Rows", "Actions", "True rows, s", "With a mistake, s", "Plain loop, s", "Memory, MB")
    for count in (10**4, 10**6, 4 * 10**6):
        for actions in ("discrete", "continuous"):
            rows = true_rows(count, continuous=actions == "continuous")
            shifted = rows | {"action": np.roll(rows["action"], 1, 0)}
            ours = medians(3, partial(judge, rows), partial(judge, shifted))
            loop = medians(1, partial(plain_loop, rows)) if count <= 10**6 else [""]
            tracemalloc.start()
            with contextlib.redirect_stdout(io.StringIO()):
                audit(rows, stream=True)  # raises if the true rows are refused
            peak = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
            row(f"{count:,}", actions, *ours, *loop, round(peak))
