"""How a library presents itself: its variants, their traits and their declared limits."""

import re
from collections import Counter
from collections.abc import Callable, Container, Mapping, Sequence, Set
from dataclasses import dataclass, field
from enum import Enum
from fnmatch import fnmatchcase
from typing import Any


class Role(Enum):
    VECTOR_ENV = "vector_env"
    ASYNC_ENV = "async_env"
    COLLECTOR = "collector"
    BUFFER = "buffer"
    CONTAINER = "container"


class Trait(Enum):
    """A feature or convention of a variant, which decides the checks that fit it."""

    PROCESSES = "starts worker processes"
    TYPICAL = "stands for its siblings in the checks that are too costly to run on all"
    TEAMS = "takes observations that are a stack with one member for each agent"
    STEP_INPUT = "hands the last observation to the env with the action"
    PARTIAL_STEP = "can step some sub-envs only"
    ROLLOUT = "has its own rollout loop"
    IN_PLACE = "lets an env write into preallocated memory"
    INDEPENDENT = "keeps going while a sub-env is held in a step, for any number of sub-envs"
    SEND_WAITS = "waits for a first result in the call that starts steps"
    TIMEOUT = "can give up waiting for results"
    YIELDS = "can hand batches to the caller, who may extend a buffer with them"
    OWNS_BUFFER = "can write batches to a buffer itself"
    STORES_BY_ENV = "naturally stores by sub-env and time, and can store at rank 1 instead"
    STEP_WRITES = "can be told to write each step to its buffer"
    RUNS_AHEAD = "steps envs beyond the batch that was asked for"
    PREFETCHES = "has workers that each collect their next batch before it is asked for"
    BACKGROUND = "can collect in the background"
    RESCALES = "can rescale a policy's actions from between -1 and 1 to the env's bounds"
    RANDOM_ACTIONS = "can take random actions in place of the policy's"
    RECURRENT = "can carry a policy's state"
    TRAJECTORY_IDS = "labels transitions with a trajectory id"
    STATISTICS = "reports the length and return of episodes"
    RESET = "has a reset call"
    RESET_ENVS = "has a second call that resets the envs alone"
    DEVICES = "places the policy, the env and the storage on devices"
    CHECKPOINT = "can be saved and loaded"
    SHARED = "can be shared with another process"
    SPARSE = "stacks members whose keys differ"
    FILLS_MISSING = "fills in zeros for a key that a member lacks"
    DEEP_UPDATE = "merges nested groups in an update, where a dict would replace them"
    RAGGED = "stacks members whose shapes differ"


@dataclass(frozen=True)
class Refusal:
    """An exception with which the library says, on purpose, that it does not do something."""

    raises: type[BaseException] | tuple[type[BaseException], ...]
    match: str
    reason: str

    def covers(self, error: BaseException) -> bool:
        return isinstance(error, self.raises) and re.search(self.match, str(error)) is not None


@dataclass(frozen=True)
class Variant:
    """One way to set up one role: a class of the library, with options."""

    name: str
    role: Role
    build: Callable[..., Any]
    traits: Set[Trait] = frozenset()
    size: int = 1  # sub-envs, or lanes of a buffer
    # What counts as refusing, where a rule says "or refuses".
    refusals: Sequence[Refusal] = ()
    # Checks that must end in a refusal, by a pattern of "RULE/case". Passing one is a failure.
    limits: Mapping[str, Refusal] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w.+-]+", self.name, re.ASCII):
            raise ValueError(f"variant name {self.name!r} may hold only letters, digits and ._+-")

    def limit_for(self, check: str) -> Refusal | None:
        fitting = (limit for pattern, limit in self.limits.items() if fnmatchcase(check, pattern))
        return next(fitting, None)


@dataclass(frozen=True)
class Backend:
    name: str
    variants: Sequence[Variant]
    versions: Mapping[str, str] = field(default_factory=dict)
    # Slow one-off work, such as compiling kernels. It runs before any deadline starts.
    warm_up: Callable[[], None] = lambda: None
    # Asked in a fork of pytest's process. If the library cannot work there, spawn is used.
    survived_fork: Callable[[], bool] = lambda: True
    # Rules that have no meaning for this backend. Others that fit no variant show as unsupported.
    exempt: Container[str] = frozenset()

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w.+-]+", self.name, re.ASCII):
            raise ValueError(f"backend name {self.name!r} may hold only letters, digits and ._+-")
        for name, count in Counter(variant.name for variant in self.variants).items():
            if count > 1:
                raise ValueError(f"backend {self.name} has {count} variants named {name}")
