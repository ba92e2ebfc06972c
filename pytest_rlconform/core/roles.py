"""The roles that a library can play. An adapter translates each call and repairs nothing.

Transitions use these columns: `observation`, `action`, `reward`, `next_observation`, `terminated`
and `truncated`, and, where the library keeps them, `info.tag`, `next_info.tag` and `trajectory`.
A method whose docstring names a trait is called only on variants that declare it. Any method may
raise `Unsupported` when this release of the library lacks the call.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

from .forms import BOX, Form
from .policy import Policy
from .probe import Probe
from .rows import Array, Leaves, Rows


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


@dataclass(frozen=True)
class BufferPlan:
    length: int = 24  # rows in each lane; the variant's size is the number of lanes
    form: Form = BOX


class Sample(NamedTuple):
    rows: Rows
    index: Any  # exactly as the library returned it


class Buffer(Protocol):
    """Built from a `BufferPlan`. An index is an int, slice, list, NumPy array or tuple of those,
    or a sample's own."""

    @property
    def keyed_write(self) -> str:
        """How users spell `write_key`, for advice in messages."""

    def extend(self, rows: Rows) -> None:
        """Append flat rows. With several lanes, each gets an equal consecutive share."""

    def contents(self) -> Rows:
        """All that an index can address, laid out so that NumPy's indexing is the library's."""

    def read(self, index: Any) -> Rows: ...

    def sample(self, count: int) -> Sample: ...

    def write(self, index: Any, rows: Rows) -> None: ...

    def write_key(self, key: str, index: Any, values: Array) -> None: ...

    def assign_column(self, key: str, values: Array) -> None:
        """`buffer[key] = values`."""

    def update_columns(self, rows: Rows) -> None:
        """The library's method for overwriting whole columns."""

    def write_index_then_key(self, index: Any, key: str, values: Array, *, in_place: bool) -> None:
        """`buffer[index][key] = values`, or with `in_place` a write into what that reads."""

    def write_key_then_index(self, key: str, index: Any, values: Array) -> None:
        """`buffer[key][index] = values`."""

    def restored(self) -> Buffer:
        """CHECKPOINT: save, and load into a new buffer."""

    def share(self) -> None:
        """SHARED: make ready to be an argument of a new process."""

    def close(self) -> None: ...


class Stack(Protocol):
    """A batch of members, each a set of leaves. Operations that return a stack leave this one."""

    def members(self) -> list[Leaves]:
        """The library's own unbinding. An entry that the library marks as absent is left out."""

    def get(self, key: str) -> list[Any]: ...

    def set(self, key: str, values: Array) -> None: ...

    def update(self, other: Any) -> None:
        """With a stack of the same class."""

    def select(self, keys: Sequence[str]) -> Stack: ...

    def exclude(self, keys: Sequence[str]) -> Stack: ...

    def member(self, position: int) -> Leaves: ...

    def take(self, index: slice | list[int] | Array) -> Stack: ...

    def concatenate(self, other: Any) -> Stack: ...

    def pad(self, count: int) -> Stack:
        """With `count` blank members at the end."""

    def densify(self) -> Stack: ...


class Container(Protocol):
    def stack(self, members: Sequence[Leaves]) -> Stack: ...
