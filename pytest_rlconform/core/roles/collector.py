"""A loop that runs a policy on envs."""

from __future__ import annotations

from collections.abc import Sequence, Set
from dataclasses import dataclass
from enum import Enum
from typing import Any, Literal, NamedTuple, Protocol

from ..policy import Policy
from ..probe import Probe
from ..rows import Array, Rows

STEP_LIMIT = 4
GAMMA, TRACE = 0.875, 0.75


def value_of(observation: Any) -> Any:
    """The critic of a collector that has CRITIC, for an array or a tensor of box observations."""
    return observation[..., 3] % 61 + 20


class Option(Enum):
    """Something to turn on in a collector. A plan names it only if the variant declares it."""

    CUTS = "marks the last step of each batch as truncated; adds the column `done` if it has one"
    STEP_LIMIT = "truncates episodes after STEP_LIMIT steps"
    RESTARTS = "resets the envs for each batch"
    EPISODES = "counts a batch in whole episodes, `steps` of them in all"
    INTERRUPTED = "is told to stop in the middle of its first batch"
    POSTPROC = "calls a function on each batch, which doubles the rewards"
    WARM_UP = "takes random actions for the first batch"
    NOISE = "adds noise to the policy's actions"
    SEEDED = "seeds its envs with `seed`, which is documented to cover random actions too"
    CLIPS = "normalises and clips what the policy sees, and stores the originals"
    CRITIC = "adds `advantage` and `target`, by GAE from `value_of`, GAMMA and TRACE"
    NOTES = "keeps a further output of the policy, its input's digest, in the column `note`"
    RESETS_SOME = "can reset some sub-envs only"
    LENDS_ENVS = "can be closed without closing the envs"
    # Layouts of a batch.
    PADDED = "gives each trajectory a padded row of its own"
    JOINED_FIRST = "joins its workers' batches along the first dimension"
    JOINED_LAST = "joins its workers' batches along time"
    UNBUFFERED = "builds each batch in new memory"
    # Ways to bring new weights to the workers.
    SENDS_MODULE = "is given another policy that has the new weights"
    SENDS_TENSORS = "is given the new weights in the library's container"
    SENDS_STATE_DICT = "is given the new weights in a dict"
    PULLS_WEIGHTS = "fetches the policy's weights for each batch, unasked"
    PIPES_WEIGHTS = "sends weights through pipes, not shared memory"
    POLICY_FACTORY = "builds a policy of its own in each worker"


class Lacks(Enum):
    INFO = "never shows the policy an env's info"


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
    options: Set[Option] = frozenset()
    seed: int = 0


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

    def reset_some(self, envs: Sequence[int]) -> None:
        """RESETS_SOME."""

    def seed(self, seed: int) -> None:
        """TRAJECTORY_IDS."""

    def episodes(self) -> list[EpisodeStatistic]:
        """STATISTICS: what the library has reported of finished episodes."""

    def start(self) -> None:
        """BACKGROUND."""

    def stop(self) -> None:
        """BACKGROUND. The buffer stays readable."""

    def close(self) -> None:
        """Under LENDS_ENVS, the envs stay open."""
