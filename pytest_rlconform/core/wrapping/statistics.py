"""Models of normalisers. They keep every sample, and take its moments afresh each time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, product
from typing import Any

import numpy as np

from ..roles.wrapper import Wraps
from .models import Event, Model


@dataclass
class _Normalizer(Model):
    shared: bool = True  # by all sub-envs, which then update it together
    prior: float = 1e-4  # the weight with which it starts from mean 0 and variance 1
    deviation: Callable[[Any], Any] = lambda variance: np.sqrt(variance + 1e-8)
    clip: float = np.inf
    trait = Wraps.LEARNS

    def updates(self, events: Sequence[Event]) -> Iterator[tuple[int, list[Event]]]:
        """The events that are counted together, and whose statistics they belong to."""
        if not self.shared:
            return ((event.env, [event]) for event in events)
        return ((0, list(group)) for _, group in groupby(events, lambda event: event.call))

    def scaled(self, value: Any, samples: Sequence[Any], *, centred: bool) -> Any:
        data = np.array(samples, float)
        weight = len(data) + self.prior
        mean = data.sum(0) / weight
        variance = (((data - mean) ** 2).sum(0) + self.prior * (1 + mean**2)) / weight
        return np.clip((value - mean * centred) / self.deviation(variance), -self.clip, self.clip)


@dataclass
class NormalizesObservations(_Normalizer):
    """Shared statistics count the batch, so not a final observation that comes apart from it."""

    paths: Sequence[str] = ()  # or all

    def __call__(self, events: Sequence[Event]) -> Iterator[Event]:
        seen: dict[int, list[Event]] = defaultdict(list)
        for owner, group in self.updates(events):
            seen[owner] += [e for e in group if not e.frozen and not (self.shared and e.apart)]
            for event in group:
                leaves = dict(event.observation)
                for path in self.paths or list(leaves):
                    samples = [earlier.observation[path] for earlier in seen[owner]]
                    leaves[path] = self.scaled(leaves[path], samples, centred=True)
                yield replace(event, observation=leaves)


@dataclass
class ScalesRewards(_Normalizer):
    """Divides rewards by the deviation of a discounted sum of them."""

    gamma: float = 0.99
    # Whether that sum restarts before a terminal reward, after any end, and at a reset call.
    # None if the library does not say.
    restarts: tuple[bool, ...] | None = (False, True, True)

    def readings(self) -> Sequence[Model]:
        choices = [self.restarts] if self.restarts else product((True, False), repeat=3)
        return [replace(self, restarts=choice) for choice in choices]

    def __call__(self, events: Sequence[Event]) -> Iterator[Event]:
        assert self.restarts
        before_terminal, after_end, when_asked = self.restarts
        sums: dict[int, float] = defaultdict(float)
        seen: dict[int, list[float]] = defaultdict(list)
        for owner, group in self.updates(events):
            for event in group:
                if (when_asked and event.asked) or (before_terminal and event.terminated):
                    sums[event.env] = 0
                if not event.starts:
                    sums[event.env] = sums[event.env] * self.gamma + event.reward
                    seen[owner] += [] if event.frozen else [sums[event.env]]
                if after_end and event.ends:
                    sums[event.env] = 0
            for event in group:
                reward = self.scaled(event.reward, seen[owner], centred=False)
                yield replace(event, reward=float(reward))
