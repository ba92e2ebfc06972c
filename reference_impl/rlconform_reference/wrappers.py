"""Layers over a vector env. Each passes on one `Outcome` for each sub-env."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Protocol

import numpy as np

from pytest_rlconform.core.roles.wrapper import Bounds, Space
from pytest_rlconform.core.rows import Array, Leaves, under

from .vector_env import VectorEnv


@dataclass
class Outcome:
    """A step, the first observation of an episode, or a last step and then a first observation."""

    env: int
    observation: Leaves | None = None  # after the step
    reward: float = 0.0
    terminated: bool = False
    truncated: bool = False
    info: Leaves = field(default_factory=dict)
    first: Leaves | None = None

    @property
    def ended(self) -> bool:
        return self.terminated or self.truncated


class Envs(Protocol):
    @property
    def autoreset(self) -> Literal["caller", "same-step", "next-step"]: ...

    @property
    def space(self) -> Space: ...

    def seed(self, seed: int) -> None: ...

    def reset(self, envs: Sequence[int]) -> list[Outcome]: ...

    def step(self, action: Array, envs: Sequence[int]) -> list[Outcome]: ...


class Outcomes:
    """A vector env, as the layers see it."""

    autoreset: Literal["caller"] = "caller"

    def __init__(self, env: VectorEnv, space: Space) -> None:
        self.env, self.space = env, space

    def seed(self, seed: int) -> None:
        for env in range(len(self.env)):
            self.env.call("seed", [env], seed + env)

    def reset(self, envs: Sequence[int]) -> list[Outcome]:
        rows = self.env.reset(envs).each()
        return [Outcome(row["env"], first=under(row, "observation")) for row in rows]

    def step(self, action: Array, envs: Sequence[int]) -> list[Outcome]:
        return [
            Outcome(
                row["env"],
                under(row, "next_observation"),
                row["reward"],
                row["terminated"],
                row["truncated"],
                {"info.tag": row["next_info.tag"]},
            )
            for row in self.env.step(action, envs).each()
        ]


class Layer:
    """Changes nothing. A subclass overrides what it needs of `begin`, `advance` and `observe`."""

    def __init__(self, inner: Envs) -> None:
        self.inner, self.autoreset, self.space = inner, inner.autoreset, inner.space

    def seed(self, seed: int) -> None:
        self.inner.seed(seed)

    def reset(self, envs: Sequence[int]) -> list[Outcome]:
        return [self.convert(outcome) for outcome in self.inner.reset(envs)]

    def step(self, action: Array, envs: Sequence[int]) -> list[Outcome]:
        return [self.convert(outcome) for outcome in self.inner.step(action, envs)]

    def convert(self, outcome: Outcome) -> Outcome:
        if outcome.observation is not None:
            seen = self.observe(outcome.env, outcome.observation)
            outcome = replace(self.advance(outcome), observation=seen)
        if outcome.first is not None:
            self.begin(outcome.env)
            outcome = replace(outcome, first=self.observe(outcome.env, outcome.first))
        return outcome

    def begin(self, env: int) -> None:
        pass

    def advance(self, step: Outcome) -> Outcome:
        return step

    def observe(self, env: int, observation: Leaves) -> Leaves:
        return observation


class SameStepAutoreset(Layer):
    def __init__(self, inner: Envs) -> None:
        super().__init__(inner)
        self.autoreset = "same-step"

    def advance(self, step: Outcome) -> Outcome:
        return replace(step, first=self.inner.reset([step.env])[0].first) if step.ended else step


class NextStepAutoreset(Layer):
    def __init__(self, inner: Envs) -> None:
        super().__init__(inner)
        self.autoreset, self.ended = "next-step", set[int]()

    def step(self, action: Array, envs: Sequence[int]) -> list[Outcome]:
        outcomes = []
        for row, env in enumerate(envs):
            due = env in self.ended
            outcomes += self.inner.reset([env]) if due else self.inner.step(action[[row]], [env])
            (self.ended.add if outcomes[-1].ended else self.ended.discard)(env)
        return outcomes

    def begin(self, env: int) -> None:
        self.ended.discard(env)


class StepLimit(Layer):
    """It belongs beneath any autoreset, which must see the ends that it makes."""

    def __init__(self, inner: Envs, limit: int) -> None:
        super().__init__(inner)
        self.limit, self.steps = limit, dict[int, int]()

    def begin(self, env: int) -> None:
        self.steps[env] = 0

    def advance(self, step: Outcome) -> Outcome:
        self.steps[step.env] += 1
        return replace(step, truncated=step.truncated or self.steps[step.env] >= self.limit)


class EpisodeStatistics(Layer):
    def __init__(self, inner: Envs) -> None:
        super().__init__(inner)
        self.rewards: dict[int, list[float]] = {}
        self.finished: list[tuple[float, int]] = []

    def begin(self, env: int) -> None:
        self.rewards[env] = []

    def advance(self, step: Outcome) -> Outcome:
        rewards = self.rewards[step.env]
        rewards.append(step.reward)
        if not step.ended:
            return step
        self.finished.append((sum(rewards), len(rewards)))
        totals = {"episode.return": sum(rewards), "episode.length": len(rewards)}
        return replace(step, info=step.info | totals)


class ClipActions(Layer):
    def __init__(self, inner: Envs, limit: float) -> None:
        super().__init__(inner)
        self.limit = limit

    def step(self, action: Array, envs: Sequence[int]) -> list[Outcome]:
        return super().step(self.clip(action), envs)

    def clip(self, action: Array) -> Array:
        return np.clip(action, -self.limit, self.limit)


class FrameStack(Layer):
    """Stacks the last frames on a new first axis, and pads with the episode's first."""

    def __init__(self, inner: Envs, size: int) -> None:
        super().__init__(inner)
        self.size, self.frames = size, defaultdict[int, list[Leaves]](list)
        self.space = {path: self.stacked_bounds(bounds) for path, bounds in inner.space.items()}

    def stacked_bounds(self, bounds: Bounds) -> Bounds:
        low, high, dtype = bounds
        return Bounds(np.stack([low] * self.size), np.stack([high] * self.size), dtype)

    def begin(self, env: int) -> None:
        self.frames[env] = []

    def observe(self, env: int, observation: Leaves) -> Leaves:
        frames = self.frames[env] = [
            *(self.frames[env] or [observation] * self.size)[1:],
            observation,
        ]
        return {path: np.stack([frame[path] for frame in frames]) for path in observation}
