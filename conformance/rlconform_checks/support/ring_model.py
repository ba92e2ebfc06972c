"""A plain model of a replay buffer: which rows it holds, by their numbers in a supply, and what a
sample of them must be under the buffer's conventions."""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy, deepcopy

import numpy as np

from pytest_rlconform.core.roles.replay import Conventions
from pytest_rlconform.core.rows import Array, Rows

from .supply import PER_LANE, Supply

Window = tuple[int, ...]


class RingModel:
    def __init__(self, supply: Supply, lanes: int, length: int, conventions: Conventions) -> None:
        self.supply, self.length, self.conventions = supply, length, conventions
        self.lanes: list[list[int]] = [[] for _ in range(lanes)]
        self.cursors = [lane * PER_LANE for lane in range(lanes)]  # the next row of each lane
        self.alpha, self.beta = conventions.alpha, conventions.beta
        self.priorities = np.zeros(supply.size)
        self.clear()

    def clear(self) -> None:
        self.lanes = [[] for _ in self.lanes]
        self.finished: list[int] = []  # the ring that lanes share, under `by_episode`
        self.since_clear: set[int] = set()
        self.highest = 1.0

    def copy(self) -> RingModel:
        supply = copy(self.supply)
        return deepcopy(self, {id(self.supply): supply})

    def take(self, lanes: Iterable[int], steps: int) -> Array:
        """Append this many rows to each lane. Their numbers, lane by lane."""
        numbers = np.array([self.cursors[lane] + np.arange(steps) for lane in lanes])
        self.append(numbers.T.ravel().tolist())
        return numbers.ravel()

    def append(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            if self.conventions.highest == "stored":
                self.highest = max(self.priorities[self.held], default=1.0)
            self.priorities[number] = self.highest
            self.since_clear.add(number)
            self.cursors[number // PER_LANE] = number + 1
            lane = self.lanes[number // PER_LANE]
            lane.append(number)
            if not self.conventions.by_episode:
                del lane[: -self.length]
            elif self.supply.ended[number]:
                self.finished = (self.finished + lane)[-self.length * len(self.lanes) :]
                lane.clear()

    def prioritise(self, numbers: Array, priorities: Array) -> None:
        self.priorities[numbers] = priorities
        self.highest = max(self.highest, *priorities)

    @property
    def held(self) -> list[int]:
        return [number for ring in (self.finished, *self.lanes) for number in ring]

    @property
    def runs(self) -> list[list[int]]:
        """What is held of each episode."""
        runs: dict[int, list[int]] = {}
        for number in self.held:
            runs.setdefault(self.supply.episode[number], []).append(number)
        return list(runs.values())

    @property
    def full_slices(self) -> set[Window]:
        length = self.conventions.slice_length
        return {
            tuple(run[at : at + length]) for run in self.runs for at in range(len(run) - length + 1)
        }

    @property
    def eligible(self) -> set[int]:
        """The rows that a sample may hold."""
        conventions, numbers = self.conventions, set(self.held)
        if conventions.skips_short:
            runs = [run for run in self.runs if len(run) >= conventions.slice_length]
            numbers = {number for run in runs for number in run[conventions.built_frames - 1 :]}
        if conventions.drops_oldest:
            numbers -= {lane[0] for lane in self.lanes if len(lane) == self.length}
        return numbers

    @property
    def starts(self) -> list[int]:
        """The rows whose priorities decide what is sampled."""
        if not self.conventions.slice_length:
            return sorted(self.eligible)
        short = [run[0] for run in self.runs if len(run) < self.conventions.slice_length]
        full = [window[0] for window in self.full_slices]
        return sorted(full if self.conventions.skips_short else full + short)

    def mass(self, numbers: Array | list[int]) -> Array:
        return np.power(self.priorities[numbers] + self.conventions.epsilon, self.alpha)

    def expected(self, numbers: Array) -> Rows:
        conventions, supply = self.conventions, self.supply
        if conventions.built_frames == 1:
            rows = supply.given(numbers, conventions.given_frames)
        else:
            rows = supply.rows.at(numbers) | self._stacks(numbers, "observation")
            if conventions.drops_final:
                later = self._stacks(numbers + self.keeps_next(numbers), "observation")
                rows |= {f"next_{key}": stack for key, stack in later.items()}
            else:
                rows |= self._stacks(numbers, "next_observation")
        if conventions.merges_flags:
            rows |= {"terminated": supply.ended[numbers]}
        return rows

    def keeps_next(self, numbers: Array) -> Array:
        """Whether the layout keeps each row's next observation."""
        lost = self.supply.ended[numbers] & self.conventions.drops_final
        if self.conventions.lags:
            lost |= np.isin(numbers, [lane[-1] for lane in self.lanes if lane])
        return np.logical_not(lost)

    def _stacks(self, numbers: Array, group: str) -> dict[str, Array]:
        earliest = np.zeros(self.supply.size, int)
        for run in self.runs:
            earliest[run] = run[0]
        ages = np.arange(self.conventions.built_frames)[::-1]
        frames = np.maximum(numbers[:, None] - ages, earliest[numbers, None])
        return self.supply.rows.select(group).at(frames).columns
