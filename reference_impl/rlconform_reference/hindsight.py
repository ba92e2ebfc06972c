"""Hindsight relabelling."""

from collections.abc import Callable

import numpy as np

from pytest_rlconform.core.rows import Array, Rows

from .returns import last_steps


class Hindsight:
    """Gives each step a goal that its episode achieved then or later, and the reward for it."""

    def __init__(self, reward: Callable[[Array, Array], Array], seed: int = 0) -> None:
        self.reward_for, self.generator = reward, np.random.default_rng(seed)

    def sources(self, steps: Rows) -> Array:
        """The time of the step whose achieved goal each step gets."""
        return self.generator.integers(np.arange(steps.shape[1]), last_steps(steps), endpoint=True)

    def __call__(self, steps: Rows) -> Rows:
        achieved = steps["next_observation.achieved_goal"]
        goal = achieved[np.arange(steps.shape[0])[:, None], self.sources(steps)]
        return steps | {
            "observation.desired_goal": goal,
            "next_observation.desired_goal": goal,
            "reward": self.reward_for(achieved, goal),
        }
