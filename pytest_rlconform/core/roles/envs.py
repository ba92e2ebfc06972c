"""Batches of envs: stepped together, or at their own pace."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, Protocol

from ..policy import Policy
from ..rows import Array, Rows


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


class AsyncEnv(Protocol):
    """Built from a list of probes. Results name their sub-env in the column `env`."""

    def reset(self, envs: Sequence[int] | None = None) -> Rows: ...

    def force_reset(self) -> Rows:
        """The one call that comes nearest to resetting every sub-env, whatever is in flight."""

    def send(self, action: Array, envs: Sequence[int]) -> Rows:
        """Start steps. Returns no rows, or under SEND_WAITS the first results."""

    def receive(self, timeout: float | None = None) -> Rows:
        """At least one result. `timeout` needs TIMEOUT, and raises `TimeoutError` when it ends."""

    def close(self) -> None: ...
