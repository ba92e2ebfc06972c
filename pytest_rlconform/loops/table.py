"""A loop's columns, flat, beside what the probe's arithmetic says of each row."""

import math
from collections.abc import Mapping
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from ..core.actions import CHOICES, HIGH, LOW, VECTOR
from ..core.probe import reward_at
from ..core.rows import Array
from ..errors import UsageError
from .arrays import leaves, numbers
from .stamps import (
    NOT_THE_PROBE,
    Observations,
    action_sums,
    at,
    decode,
    same_step,
    script_of,
)

_ROUNDING = 1e-5  # what rescaling an action there and back may do to it


def _sums(action: Array, *, rescaled: bool) -> Array:
    """What each action adds to the digest, for each way that it may have been rounded."""
    if action.shape[1] == CHOICES:  # one-hot
        action = action.argmax(1)[:, None]
    action = np.nan_to_num(action)
    if action.shape[1] == 1:
        return action_sums(action)[None]
    action = action.astype(np.float32)
    action = LOW + (action + 1) * (HIGH - LOW) / 2 if rescaled else action
    nudges = np.array(list(product((-_ROUNDING, _ROUNDING), repeat=VECTOR.size)), np.float32)
    return np.stack([action_sums(np.clip(action + nudge, LOW, HIGH)) for nudge in nudges])


class Table:
    """Rows that `valid` leaves out are gone from every column."""

    def __init__(self, given: Mapping[str, Any], *, stream: bool) -> None:
        observation = leaves(given["observation"], "observation")
        if not all(leaf.size for leaf in observation.values()):
            raise UsageError("there is nothing to audit: observation is empty")
        seen = decode(observation, "observation")
        self.shape, self.stream = seen.shape, stream
        self.columns = {
            name: self._flat(name, numbers(value, name))
            for name, value in given.items()
            if "observation" not in name
        }
        valid = self.columns.pop("valid", None)
        self.kept: Any = slice(None) if valid is None else valid != 0
        self.positions = np.arange(math.prod(self.shape))[self.kept]
        self.size = len(self.positions)
        if not self.size:
            raise UsageError("there is nothing to audit: valid leaves out every row")
        self.columns = {name: column[self.kept] for name, column in self.columns.items()}
        self.observations = {"observation": self._kept(seen, "observation")}
        if (name := "next_observation") in given:
            self.observations[name] = self._kept(decode(leaves(given[name], name), name), name)
        self.start = self.observations["observation"].stamps
        self.script = script_of(self.start)
        self.ends = self.start.step + 1 == self.script.length
        self._require_probe_data()

    def _flat(self, name: str, column: Array) -> Array:
        rank, sizes = len(self.shape), (1, VECTOR.size, CHOICES) if name == "action" else (1,)
        if column.shape[:rank] != self.shape or math.prod(column.shape[rank:]) not in sizes:
            raise UsageError(
                f"{name} has shape {column.shape}, which does not fit {self.shape} rows of a probe"
            )
        return column.reshape(math.prod(self.shape), -1) if name == "action" else column.ravel()

    def _kept(self, seen: Observations, name: str) -> Observations:
        if seen.shape != self.shape:
            raise UsageError(f"{name} has {seen.shape} rows, and observation has {self.shape}")
        stamps = at(seen.stamps, self.kept)
        return Observations(seen.shape, stamps, seen.blank[self.kept], seen.garbled[self.kept])

    def _require_probe_data(self) -> None:
        _, _, blank, garbled = self.observations["observation"]
        if blank.all():
            raise UsageError(f"every observation is zeros: nothing was stored. {NOT_THE_PROBE}")
        if 2 * garbled.sum() > (~blank).sum():
            count = f"{garbled.sum()} of {self.size} observations"
            raise UsageError(
                f"this data is not from the probe: it produced none of {count}. {NOT_THE_PROBE}"
            )

    def place(self, row: int) -> tuple[int, ...]:
        """Where a row lies in the caller's arrays."""
        return tuple(map(int, np.unravel_index(self.positions[row], self.shape or (1,))))

    @cached_property
    def earlier(self) -> Array:
        """For each row, the same sub-env's row before it in the order given, or -1."""
        env = self.start.env
        # By 16 bits at a time, which NumPy sorts in linear time.
        order = np.lexsort((env.astype(np.uint16), (env >> 16).astype(np.uint16)))
        earlier = np.full(self.size, -1)
        earlier[order[1:]] = np.where(env[order[1:]] == env[order[:-1]], order[:-1], -1)
        return earlier

    @cached_property
    def neighbours(self) -> tuple[Array, Array]:
        """Pairs of rows that are next to each other by their stamps, wherever they lie."""
        order = np.lexsort((self.start.step, self.start.episode, self.start.env))
        return order[:-1], order[1:]

    @cached_property
    def reached(self) -> tuple[Array, Array]:
        """The digest after each row's step, and whether the data shows it."""
        if later := self.observations.get("next_observation"):
            return later.stamps.digest, same_step(self.start, later.stamps, later=1)
        digest, known = np.zeros(self.size, np.int64), np.zeros(self.size, bool)
        if self.stream:
            follows = (self.earlier >= 0) & same_step(
                at(self.start, self.earlier), self.start, later=1
            )
            digest[self.earlier[follows]], known[self.earlier[follows]] = (
                self.start.digest[follows],
                True,
            )
        return digest, known

    @cached_property
    def bootstrapped(self) -> Array:
        """Rows whose reward holds a value estimate, as SB3's rollouts have at a time limit.

        The probe's own rewards are whole numbers.
        """
        reward = np.nan_to_num(self.columns["reward"].astype(float))
        return np.asarray(self.ends & ~self.script.terminated & (reward != np.rint(reward)))

    @cached_property
    def rescaled(self) -> bool:
        """Whether actions are stored between -1 and 1, as the first rows that can tell say."""
        action, (digest, known) = self.columns["action"], self.reached
        some = np.flatnonzero(known | ("reward" in self.columns))[:256]

        def fitting(rescaled: bool) -> int:
            due = at(self.start, some).after(_sums(action[some], rescaled=rescaled))
            paid = reward_at(due.digest) == self.columns.get("reward", digest)[some]
            return int(np.where(known[some], due.digest == digest[some], paid).any(0).sum())

        return fitting(True) > max(fitting(False), len(some) // 2)

    @cached_property
    def action_sums(self) -> Array:
        return _sums(self.columns["action"], rescaled=self.rescaled)

    def digests_after(self, rows: Any, acting: Any) -> Array:
        """Where the actions of the rows `acting` would lead from `rows`, for each rounding."""
        digests: Array = at(self.start, rows).after(self.action_sums[:, acting]).digest
        return digests
