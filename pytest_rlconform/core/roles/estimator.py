"""What turns stored steps into learning targets."""

from __future__ import annotations

from copy import deepcopy
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Protocol, TypeVar

import numpy as np

from ..forms import Form, Leaf
from ..probe import Probe
from ..rows import Array, Rows

Argument = TypeVar("Argument")

GOAL_FORM = Form("goal", {"observation": Leaf(), "achieved_goal": Leaf(), "desired_goal": Leaf()})


class Makes(Enum):
    """What `targets` returns. A variant declares one of these."""

    # `observation`, `action`, the summed `reward`, `next_observation`, `terminated` and, if the
    # library gives it, the `discount` of the next observation's value.
    WINDOWS = "n-step rows"
    WINDOWS_OR_REFUSAL = "n-step rows, from settings that the library is free to refuse"
    # `target` and, if the library gives it, `advantage`: by lane and time, or else with each row's
    # `observation`. A column `valid` marks the rows that the library did not mask out.
    ADVANTAGES = "value targets and advantages"
    GOALS = "transitions in GOAL_FORM, some of them with another goal and its reward"


class Formula(Enum):
    """A variant that makes ADVANTAGES declares one of these."""

    TRACE = "GAE, whose value target is the TD(lambda) return"
    ONE_STEP = "TD(0)"
    FULL_RETURN = "TD(1)"
    REWARD_TO_GO = "the discounted sum of rewards, with no values"
    V_TRACE = "V-trace, which weighs steps by `log_ratio`"


class Goal(Enum):
    """Where a new goal was achieved. A variant that makes GOALS declares one of these."""

    FUTURE = "after this step or a later one of its episode"
    FINAL = "after the episode's last stored step"
    EPISODE = "after any step of the episode"
    ANYWHERE = "after any step"


class Habit(Enum):
    """A feature or convention of an estimator."""

    RING = "keeps the newest `length` steps of each lane, over any number of calls"
    KEEPS_ROWS = "returns observations and actions with the targets"
    ARRAYS = "takes observations of any numeric space"
    DICTS = "takes dict observations"
    SAMPLED = "returns random draws, so that a row may come several times"
    MINIBATCHES = "returns each row once in an epoch of shuffled minibatches"
    ADDS_TOGETHER = "has a call that adds several steps of a lane"
    ADDS_SINGLY = "also has a call that adds one step"
    HOLDS_BACK = "may keep a lane's newest `horizon` steps until their windows are whole"
    FLAGS_STAY = "leaves each step's end flags in place, where others move them to the window's end"
    NO_TERMINAL_OBSERVATION = "leaves the next observation unset in a window that terminates"
    DROPS_FINAL = "stores no next observation, so that an episode's last one is lost"
    ONE_FLAG = "knows one end flag, and never bootstraps at it"
    OWN_VALUE = "bootstraps a truncation from the value of the step's own observation"
    STEP_DISCOUNTS = "discounts each step by gamma to the power of its `span`"
    READS_INFO = "hands the step's info to the reward function"
    VECTORISED = "is quick on tens of thousands of steps"
    CLEARS = "can be emptied"
    CUTS = "can be loaded for a run that begins with new episodes"


@dataclass(frozen=True)
class EstimatorPlan:
    probe: Probe  # for the spaces alone
    length: int  # steps in each lane; the variant's size is the number of lanes
    horizon: int = 3
    gamma: float = 0.875
    trace: float = 0.75  # lambda
    rho_limit: float = 1.25  # V-trace's two thresholds
    c_limit: float = 0.75

    def draws(self, lanes: int) -> int:
        """So many uniform draws miss a given row with a chance below e**-25."""
        return 25 * lanes * self.length


def goal_reward(achieved: Array, desired: Array, tag: Array | int = 0) -> Array:
    """Changes when its arguments are swapped, or are those of another step."""
    return np.asarray(achieved[..., 3] % 89 - 2 * (desired[..., 3] % 83) + tag % 7, np.float32)


@dataclass
class Handed:
    """The dicts and arrays that an adapter made for the library, each with how it was."""

    arguments: list[tuple[str, Any, Any]] = field(default_factory=list)

    def __call__(self, name: str, argument: Argument) -> Argument:
        self.arguments.append((name, argument, deepcopy(argument)))
        return argument


class Estimator(Protocol):
    """Built from an `EstimatorPlan`.

    Steps are transitions by lane and time, with the further columns `value`, `next_value`, `span`,
    `log_ratio` (of the learner's policy to the one that acted) and `next_info.tag`. Without RING,
    one call to `extend` brings all `length` of them.
    """

    @property
    def handed(self) -> Handed: ...

    def extend(self, steps: Rows) -> None: ...

    def add(self, step: Rows) -> None:
        """ADDS_SINGLY: one step of each lane."""

    def targets(self) -> Rows: ...

    def clear(self) -> None:
        """CLEARS."""

    def reload(self, *, cut: bool) -> None:
        """CHECKPOINT: save, and go on with a new object loaded from that. `cut` needs CUTS."""
