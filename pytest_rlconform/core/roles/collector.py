"""A loop that runs a policy on envs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from ..policy import Policy
from ..probe import Probe
from ..rows import Array, Rows


class Devices(NamedTuple):
    policy: str
    env: str
    storage: str


@dataclass(frozen=True)
class CollectorPlan:
    probes: Sequence[Probe]
    policy: Policy
    random: bool = False  # ask for the library's random actions in place of the policy's
    steps: int = 4  # for each sub-env in one batch
    # Who writes to a buffer: nobody, the caller with each batch, or the collector, by batch or by
    # step. A collector that cannot work without a buffer takes "none" as "batch".
    writes: Literal["none", "hand", "batch", "step"] = "none"
    rank: int | None = None  # of the storage; None is the library's natural choice
    capacity: int = 1_200
    devices: Devices | None = None


class EpisodeStatistic(NamedTuple):
    length: int
    total_reward: float


class Collector(Protocol):
    """Built from a `CollectorPlan`, ready to collect."""

    @property
    def batch_size(self) -> int:
        """The number of transitions that one `collect` asks the library for."""

    @property
    def overshoot(self) -> int:
        """How many more than that the library says that it may deliver."""

    def collect(self) -> Rows | None:
        """One batch of transitions, or None if it went to the buffer."""

    def stored(self) -> Rows:
        """The buffer's transitions, in an order that keeps each sub-env's oldest first."""

    def env_action(self, stored: Array) -> Array:
        """The library's own map from stored actions to those that the env receives."""

    def set_weights(self, weights: int) -> None:
        """Change the policy's weights, and tell the collector as its library prescribes."""

    def reset(self) -> None:
        """RESET: the collector's full reset. The buffer keeps its rows."""

    def reset_envs(self) -> None:
        """RESET_ENVS: a second call, which resets the envs alone."""

    def seed(self, seed: int) -> None:
        """TRAJECTORY_IDS."""

    def episodes(self) -> list[EpisodeStatistic]:
        """STATISTICS: what the library has reported of finished episodes."""

    def start(self) -> None:
        """BACKGROUND."""

    def stop(self) -> None:
        """BACKGROUND. The buffer stays readable."""

    def close(self) -> None: ...
