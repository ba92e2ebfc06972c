"""Batches of envs: stepped together, or at their own pace."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from typing import Any, Literal, Protocol

from ..policy import Policy
from ..rows import Array, Leaves, Rows

# Is shown an "argument" before a call, and an "observation" or any other "result" after it.
Watch = Callable[[Literal["argument", "observation", "result"], Any], None]


class EnvTrait(Enum):
    """What a vector env or async env offers beyond stepping, and its conventions."""

    MISHAPS = "stands for its class where workers fail, since each case may take a time limit"
    HASH_SEEDS = "stands for its library in the checks that start fresh interpreters"
    ALL_SPACES = "takes every space that Gymnasium has"
    UNEVEN = "takes sub-envs whose observations differ in shape"
    NO_SCALARS = "declares and returns a scalar `Box` as a vector of one"
    CALLER_RESETS = "leaves it to the caller to reset a sub-env that has ended"
    REFUSES_FINISHED = "belongs to a library that refuses to step a sub-env that has ended"
    PARTIAL_RESET = "can reset some sub-envs only"
    MASKED_RESET = "returns a row for every sub-env from a partial reset"
    ZEROS_UNTOUCHED = "returns zeros for the other sub-envs, if a reset is given only a mask"
    SEEDS = "can seed its sub-envs"
    CONSECUTIVE_SEEDS = "gives sub-env i the seed plus i"
    SEEDS_ACTIONS = "documents a way to make random actions repeatable"
    OPTIONS = "passes options to a reset"
    INFOS = "passes on any info"
    ATTRIBUTES = "reaches its sub-envs' attributes"
    BOUNDS = "declares spaces for the whole batch"
    OWN_BOUNDS = "takes sub-envs whose observation bounds differ"
    WATCHED = "shows the library's own objects to `watch`"
    REUSES_MEMORY = "returns observations that its next call overwrites"
    CLOSES = "closes its sub-envs when it is closed"
    WRAPS = "can be put in a wrapper"
    DESCRIBES = "declares its settings"
    WHOLE_BATCH = "starts and returns the steps of all sub-envs together"


class VectorEnv(Protocol):
    """Built from a list of probes. Results have one row for each sub-env named, in that order."""

    # Who starts the next episode: the caller, the step that ended the last one, or the step after.
    @property
    def autoreset(self) -> Literal["caller", "same-step", "next-step"]: ...

    def reset(self, envs: Sequence[int] | None = None) -> Rows:
        """Returns `observation`."""

    def step(
        self, action: Array, envs: Sequence[int] | None = None, state: Rows | None = None
    ) -> Rows:
        """Returns `next_observation`, `reward` and the end flags.

        Under same-step autoreset it adds `observation`, the one to act on next. `envs` needs
        PARTIAL_STEP. `state` needs STEP_INPUT, and replaces the `observation` in the step's input.
        """

    def rollout(self, policy: Policy, steps: int, *, stop_at_end: bool) -> Rows:
        """ROLLOUT: the library's own loop, from a reset. Transitions by sub-env and time."""

    def close(self) -> None: ...


class FullVectorEnv(VectorEnv, Protocol):
    """The optional calls of a vector env. Each needs the `EnvTrait` that it names."""

    watch: Watch  # WATCHED: a check replaces it

    def masked_reset(self, envs: Sequence[int], *, mask_only: bool) -> list[Leaves]:
        """MASKED_RESET: every sub-env's `observation`. `mask_only` needs ZEROS_UNTOUCHED."""

    def seeded_reset(self, seed: int | list[int]) -> Rows:
        """SEEDS: seed the batch, or each sub-env from a list, and reset."""

    def reset_with(self, options: dict[str, Any] | list[dict[str, Any]]) -> Rows:
        """OPTIONS: the same for all sub-envs, or a list with some for each."""

    def random_actions(self, seed: int, count: int) -> list[Any]:
        """SEEDS_ACTIONS: seed as documented, and draw so many batches of actions."""

    def info(self, env: int, of: Literal["reset", "step"]) -> Leaves:
        """INFOS: what the sub-env reported when the last call reset or stepped it."""

    def get_attribute(self, name: str, envs: Sequence[int] | None) -> Sequence[Any]:
        """ATTRIBUTES"""

    def set_attribute(self, name: str, value: Any, envs: Sequence[int] | None) -> None:
        """ATTRIBUTES: a list has a value for each sub-env, and comes without `envs`."""

    def call(
        self, name: str, envs: Sequence[int] | None, *arguments: Any, **keywords: Any
    ) -> Sequence[Any]:
        """ATTRIBUTES"""

    def bounds(self, of: Literal["observation", "action"]) -> list[Rows]:
        """BOUNDS: the least and the greatest batch in the space."""

    def wrapped(self) -> VectorEnv:
        """WRAPS: the same sub-envs, in a wrapper of the library's that changes nothing."""

    def describe(self) -> Mapping[str, str]:
        """DESCRIBES: what the env declares of itself, with its mode under `autoreset`."""

    def sibling(self) -> VectorEnv:
        """DESCRIBES: a new instance of the class, over the same kind of env, set up otherwise."""


class AsyncEnv(Protocol):
    """Built from a list of probes. Results name their sub-env in the column `env`.

    Under WHOLE_BATCH, every call names all the sub-envs, in order.
    """

    def reset(self, envs: Sequence[int] | None = None) -> Rows: ...

    def force_reset(self) -> Rows:
        """The one call that comes nearest to resetting every sub-env, whatever is in flight."""

    def send(self, action: Array, envs: Sequence[int]) -> Rows:
        """Start steps. Returns no rows, or under SEND_WAITS the first results."""

    def receive(self, timeout: float | None = None) -> Rows:
        """At least one result. `timeout` needs TIMEOUT, and raises `TimeoutError` when it ends."""

    def close(self) -> None: ...
