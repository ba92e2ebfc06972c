"""Transitions to put in a buffer. A row's reward holds its number, so any sample is identified at
once, and every other value spans its dtype."""

import zlib
from copy import copy
from typing import Any

import numpy as np

from pytest_rlconform.core.actions import CHOICES
from pytest_rlconform.core.forms import Form, Leaf
from pytest_rlconform.core.probe import Episode
from pytest_rlconform.core.rows import Array, Rows, join

PER_LANE = 192
FRACTION = 0.25 + 2**-30  # of each reward; a detour through float32 loses its second part


def _values(leaf: Leaf, name: str, count: int) -> Array:
    generator, shape = np.random.default_rng(zlib.crc32(name.encode())), (count, *leaf.shape)
    if leaf.kind == "text":
        return np.array([f"{n}-" * (1 + n % 3) + str(len(name)) for n in range(count)], object)
    dtype = np.dtype(leaf.dtype)
    if leaf.kind != "box" or dtype.kind == "b":
        choices = CHOICES if "discrete" in leaf.kind else 2
        return generator.integers(choices, size=shape).astype(dtype)
    if dtype.kind == "f":
        return generator.normal(scale=100, size=shape).astype(dtype)
    limits = np.iinfo(dtype)
    return generator.integers(limits.min, limits.max, shape, dtype, endpoint=True)


class Supply:
    """Row `lane * PER_LANE + n` is step `n` of a lane. Lanes start at different episodes."""

    def __init__(self, lanes: int, script: tuple[Episode, ...], form: Form, action: Leaf) -> None:
        steps: list[tuple[int, ...]] = []
        for lane in range(lanes):
            episodes = (script[(lane + n) % len(script)] for n in range(PER_LANE))
            for number, (length, terminated, truncated) in enumerate(episodes):
                for step in range(min(length, (lane + 1) * PER_LANE - len(steps))):
                    last = step == length - 1
                    steps.append((lane * 1_000 + number, step, last * terminated, last * truncated))
        self.size = len(steps)
        self.episode, self.step, *flags = np.array(steps).T
        self.ended: Array = np.any(flags, axis=0)
        columns: dict[str, Any] = {}
        for path, leaf in form.leaves.items():
            first = _values(leaf, f"first {path}", self.size)
            later = np.roll(first, -1, axis=0)
            later[self.ended] = _values(leaf, f"the final {path}", self.size)[self.ended]
            columns |= {join("observation", path): first, join("next_observation", path): later}
        columns["action"] = _values(action, "action", self.size)
        columns["reward"] = np.arange(1, self.size + 1) + FRACTION
        columns["terminated"], columns["truncated"] = np.array(flags, bool)
        columns |= {"trajectory": self.episode, "next_info.tag": self.step + 1}
        self.rows = Rows(columns, (self.size,))

    def name(self, number: int) -> str:
        lane, episode = divmod(int(self.episode[number]), 1_000)
        return f"lane {lane}, episode {episode}, step {self.step[number]}"

    def given(self, numbers: Array, frames: int) -> Rows:
        """With observations as a frame-stacking env gives them, if `frames` is above one."""
        rows = self.rows.at(numbers)
        if frames == 1:
            return rows
        ages = np.minimum(np.arange(frames)[::-1], self.step[numbers, None])
        stacks = self.rows.select("observation").at(numbers[:, None] - ages).columns
        for key, stack in list(stacks.items()):
            newest = rows[f"next_{key}"][:, None]
            stacks[f"next_{key}"] = np.concatenate([stack[:, 1:], newest], axis=1)
        return rows | stacks

    def source_of(self, key: str, value: Any) -> str:
        """Whose value this is, if only one row has it, as the end of a message."""
        for name in dict.fromkeys([key, key.removeprefix("next_"), f"next_{key}"]):
            column = self.rows.columns.get(name)
            if column is not None and column.shape[1:] == np.shape(value):
                equal = np.flatnonzero((column == value).reshape(self.size, -1).all(axis=1))
                if len(equal) == 1:
                    return f": that is the {name} of {self.name(equal[0])}"
        return ""


_MADE: dict[str, Supply] = {}


def supply_for(lanes: int, script: tuple[Episode, ...], form: Form, action: Leaf) -> Supply:
    """The caller may give it other `rows`, but must not write into them."""
    key = repr((lanes, script, form, action))  # a form cannot be hashed
    if key not in _MADE:
        _MADE[key] = Supply(lanes, script, form, action)
    return copy(_MADE[key])
