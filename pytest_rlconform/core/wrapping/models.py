"""Models of wrappers. Each turns what happened beneath a wrapper into what must come out of it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, Literal

import numpy as np

from ..outcomes import require
from ..roles.wrapper import Wraps
from ..rows import Array, Leaves, prefixed


@dataclass(frozen=True)
class Event:
    """A reset or a step of one sub-env."""

    call: int
    env: int
    observation: Leaves
    action: Any = None  # none in a reset
    reward: float = 0.0
    terminated: bool = False
    truncated: bool = False
    extras: Leaves = field(default_factory=dict)
    asked: bool = False  # a reset that the caller asked for
    apart: bool = False  # a last step, whose observation is handed out apart from the others
    frozen: bool = False  # statistics were frozen by then

    @property
    def starts(self) -> bool:
        return self.action is None

    @property
    def ends(self) -> bool:
        return self.terminated or self.truncated

    @property
    def columns(self) -> Leaves:
        signals = {key: getattr(self, key) for key in ("reward", "terminated", "truncated")}
        more = {} if self.starts else signals | self.extras
        return prefixed(self.observation, "observation") | more


Episode = Sequence[Event]  # from its reset to the present


class Model:
    trait = Wraps.CONVERTS

    def __call__(self, events: Sequence[Event]) -> Iterator[Event]:
        episodes: dict[int, list[Event]] = defaultdict(list)
        for event in events:
            episodes[event.env] = [event] if event.starts else [*episodes[event.env], event]
            yield self.latest(episodes[event.env])

    def latest(self, episode: Episode) -> Event:
        return episode[-1]

    def actions(self, given: Any, last: Any) -> Sequence[Any]:
        """What may be passed on for an action. `last` is the episode's previous one, or None."""
        return [given]

    def readings(self) -> Sequence[Model]:
        """The wrapper must follow one of these, where its documentation leaves a choice."""
        return [self]


@dataclass
class Observes(Model):
    """The observation is a function of the episode so far."""

    function: Callable[[Episode], Leaves]
    trait: Wraps = Wraps.CONVERTS

    def latest(self, episode: Episode) -> Event:
        return replace(episode[-1], observation=self.function(episode))


def converts(function: Callable[[Any], Any], *paths: str) -> Model:
    """Applies a function to these leaves, or to all."""

    def observe(episode: Episode) -> Leaves:
        leaves = episode[-1].observation
        return leaves | {path: function(leaves[path]) for path in paths or leaves}

    return Observes(observe)


def adds(path: str, function: Callable[[Episode], Any], trait: Wraps = Wraps.COUNTS) -> Model:
    return Observes(lambda episode: episode[-1].observation | {path: function(episode)}, trait)


def combines(
    count: int,
    join: Callable[[list[Array]], Array],
    padding: float | Literal["first"],
    *paths: str,
) -> Model:
    """Joins the last `count` values of these leaves, or of all, with the oldest first."""

    def observe(episode: Episode) -> Leaves:
        leaves = dict(episode[-1].observation)
        for path in paths or list(leaves):
            frames = [event.observation[path] for event in episode]
            pad = frames[0] if padding == "first" else np.full_like(frames[0], padding)
            leaves[path] = join(([pad] * count + frames)[-count:])
        return leaves

    return Observes(observe, Wraps.FRAMES)


def episode_return(episode: Episode) -> float:
    return sum(event.reward for event in episode)


def episode_length(episode: Episode) -> int:
    return len(episode) - 1


@dataclass
class Rewards(Model):
    function: Callable[[float], Any]

    def latest(self, episode: Episode) -> Event:
        event = episode[-1]
        return event if event.starts else replace(event, reward=float(self.function(event.reward)))


@dataclass
class Acts(Model):
    function: Callable[[Any], Any]
    trait = Wraps.ACTS

    def actions(self, given: Any, last: Any) -> Sequence[Any]:
        return [self.function(given)]


@dataclass
class Sticks(Model):
    """May repeat the episode's last action, or at its start take `first`."""

    first: Any = None
    trait = Wraps.ACTS

    def actions(self, given: Any, last: Any) -> Sequence[Any]:
        repeated = self.first if last is None else last
        return [given] if repeated is None else [given, repeated]


class Reports(Model):
    """Gives the return and the length with an episode's last step."""

    trait = Wraps.COUNTS

    def latest(self, episode: Episode) -> Event:
        event = episode[-1]
        totals = {"return": episode_return(episode), "length": episode_length(episode)}
        return replace(
            event, extras=event.extras | prefixed(totals if event.ends else {}, "episode")
        )


@dataclass
class Limits(Model):
    steps: int
    trait = Wraps.LIMITS

    def latest(self, episode: Episode) -> Event:
        event = episode[-1]
        return replace(event, truncated=event.truncated or episode_length(episode) >= self.steps)


class EndsAsTerminated(Model):
    trait = Wraps.REWRITES_FLAGS

    def latest(self, episode: Episode) -> Event:
        return replace(episode[-1], terminated=episode[-1].ends)


@dataclass
class Skips(Model):
    """Takes several steps for one, or fewer if the episode ends, and sums their rewards."""

    steps: int

    def __call__(self, events: Sequence[Event]) -> Iterator[Event]:
        for (call, env, starts), group in groupby(events, lambda e: (e.call, e.env, e.starts)):
            run = list(group)
            due = next((count for count, event in enumerate(run, 1) if event.ends), self.steps)
            message = f"call {call}: sub-env {env} took {len(run)} steps, expected {due}"
            require(starts or len(run) == due, "wrong:steps", message)
            yield replace(run[-1], reward=episode_return(run))
