"""Layers over envs: wrappers, transforms, monitors, normalisers."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from typing import Any, Literal, NamedTuple, Protocol

from ..rows import Array, Leaves, Rows


class Wraps(Enum):
    """The traits of a wrapper variant. Its models add those that they stand for."""

    FINALS_APART = "lies over envs that hand out final observations apart from the others"
    PARTIAL_RESET = "can reset some sub-envs only"
    NEXT_STEP = "starts an episode in the step after the last one ended"
    REWRITES_FLAGS = "is documented to report one end flag as the other"
    FREEZES = "can stop updating its statistics"
    RELOADS = "can hand its statistics on to a new instance"
    LOGS = "keeps a list of finished episodes"
    COLLECTS = "can be run by one of the library's off-policy algorithms"
    NESTED = "takes observations of several leaves"
    PAIR = "is two wrappers"
    MODELLED = "comes with models of all that it does"
    CONVERTS = "converts values, and keeps nothing"
    ACTS = "changes actions"
    COUNTS = "reports the return or length of episodes"
    LEARNS = "keeps running statistics"
    FRAMES = "builds an observation from several"
    LIMITS = "imposes a step limit"


class Bounds(NamedTuple):
    """What a space says of one leaf. The limits are inclusive, and have the leaf's shape."""

    low: Array
    high: Array
    dtype: Any


Space = Mapping[str, Bounds]
# Reads the objects that a call returned, anew each time: a row for each sub-env named.
Reply = Callable[[], Sequence[Leaves]]


class Wrapper(Protocol):
    """Envs with the wrapper in place, built from a list of probes."""

    @property
    def autoreset(self) -> Literal["caller", "same-step", "next-step"]: ...

    def actions(self, count: int) -> Sequence[Any]:
        """Actions that the outermost wrapper takes for one sub-env. Always the same ones."""

    def spaces(self) -> Sequence[Space]:
        """Each declaration that the outermost wrapper makes of a sub-env's observations."""

    def wrapped_space(self) -> Space:
        """What the env beneath the wrapper now declares."""

    def reset(self, envs: Sequence[int] | None = None, seed: int | None = None) -> Reply:
        """Rows of `observation`. `envs` needs PARTIAL_RESET, or autoreset by the caller."""

    def step(self, action: Array, envs: Sequence[int] | None = None) -> Reply:
        """Rows of `next_observation`, `reward` and the end flags. `envs` needs PARTIAL_STEP.

        Under same-step autoreset, a row that ends has `observation` too, the next one to act on.
        Where the library gives them, a row adds `info.tag`, `episode.return`, `episode.length`,
        and each agent group's `group.NAME.done`, `.terminated` and `.truncated`.
        """

    def close(self) -> None: ...


class Learner(Protocol):
    """What a wrapper with running statistics may offer."""

    def freeze(self) -> None:
        """FREEZES."""

    def reload(self) -> None:
        """RELOADS: put a new instance with the saved statistics in its place. A reset follows."""


class Monitor(Protocol):
    def episodes(self) -> Sequence[tuple[float, int]]:
        """LOGS: the return and length of each finished episode, in any order."""


class Collecting(Protocol):
    def collect(self, steps: int) -> Rows:
        """COLLECTS: what the algorithm stores, from a reset, by sub-env and time.

        The columns are `observation`, `next_observation` and `reward`, none of them normalised.
        """
