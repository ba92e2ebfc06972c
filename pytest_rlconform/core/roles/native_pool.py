"""A batch of the library's own envs, which can host no probe."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Protocol

from ..rows import Array, Rows


class PoolTrait(Enum):
    """What a pool variant says of itself and of its env."""

    OWN_SEEDS = "gives sub-env i the stream of a pool of one, whose seed is larger by i"
    SEED_LIST = "takes a seed for each sub-env"
    RESEEDS = "takes a seed in a reset"
    BY_ID = "steps and resets the sub-envs that it is told to"
    ASYNC = "returns the first results that are ready, and is driven by start, send and receive"
    IN_ORDER = "runs calls one after another, so that a call out of order has no race"
    RESETS_IDLE = "can reset some sub-envs while others are in flight"
    ONE_END_FLAG = "does not tell the step limit from the env's own end"

    CARTPOLE = "holds CartPole"
    PENALTY = "rewards CartPole with -1 for a fall, in place of 1 for each step"
    LIVES = "ends an episode at the loss of a life, while the game and its step count go on"
    RANDOM_STARTS = "holds an env whose first observations all differ"
    STEADY = "holds an env that draws random numbers in a reset only"


@dataclass(frozen=True)
class PoolPlan:
    size: int
    seed: int | Sequence[int] = 7  # a sequence needs SEED_LIST
    limit: int | None = None  # of an episode's steps; None leaves the env's own


class NativePool(Protocol):
    """Built from a `PoolPlan`. The step after an episode's end starts the next, and has no reward.

    Results have `observation`, and a step's also `reward`, `terminated` and `truncated`. Where the
    library tells, they have `env`, `elapsed` (steps of the episode), `first` (of an episode) and
    other values under `info`. Under LIVES, one of those is `info.lives`.
    """

    @property
    def action_bounds(self) -> tuple[Array, Array]:
        """The lowest and highest action of one sub-env, in its dtype."""

    def reset(self, envs: Sequence[int] | None = None, seed: int | None = None) -> Rows:
        """`envs` needs BY_ID, and `seed` RESEEDS. Under ASYNC, only for a pool of one."""

    def step(self, action: Array, envs: Sequence[int] | None = None) -> Rows:
        """`envs` needs BY_ID. Under ASYNC, only for a pool of one."""

    def start(self, envs: Sequence[int] | None = None) -> None:
        """ASYNC: begin a reset, whose results `receive` gives. `envs` needs RESETS_IDLE."""

    def send(self, action: Array, envs: Sequence[int]) -> None:
        """ASYNC."""

    def receive(self) -> Rows:
        """ASYNC: two results, or as many as the pool has sub-envs if that is fewer."""

    def close(self) -> None: ...
