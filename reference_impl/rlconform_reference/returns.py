"""Learning targets from stored steps, which come by lane and time, oldest first."""

import numpy as np

from pytest_rlconform.core.rows import Array, Rows


def ends(steps: Rows) -> Array:
    """The steps that nothing follows: the last of each episode, and the newest."""
    marks = steps["terminated"] | steps["truncated"]
    marks[:, -1] = True
    return marks


def last_steps(steps: Rows) -> Array:
    """For each step, the time of the last one in its episode."""
    times = np.where(ends(steps), np.arange(steps.shape[1]), steps.shape[1])
    return np.minimum.accumulate(times[:, ::-1], axis=1)[:, ::-1]


class NStep:
    """Each step with the rewards, next observation and end flag of a window that starts at it."""

    def __init__(self, horizon: int, gamma: float) -> None:
        if horizon < 1:
            raise ValueError(f"the horizon must be at least 1, not {horizon}")
        self.horizon, self.gamma = horizon, gamma

    def spans(self, steps: Rows) -> Array:
        return np.minimum(last_steps(steps) - np.arange(steps.shape[1]) + 1, self.horizon)

    def __call__(self, steps: Rows) -> Rows:
        spans, (lanes, times) = self.spans(steps), np.indices(steps.shape)
        reward = np.zeros(steps.shape)
        for ahead in range(self.horizon):
            reward += self.gamma**ahead * (ahead < spans) * np.roll(steps["reward"], -ahead, 1)
        last = steps.at((lanes, (times + spans - 1) % steps.shape[1]))
        moved = last.select("next_observation", "terminated", "truncated")
        return steps | moved | {"reward": reward, "discount": self.gamma**spans}


class Advantage:
    """Generalised advantage estimation."""

    def __init__(self, gamma: float, trace: float) -> None:
        self.gamma, self.trace = gamma, trace

    def bootstraps(self, steps: Rows) -> Array:
        return np.asarray(steps["next_value"] * ~steps["terminated"])

    def carries(self, steps: Rows) -> Array:
        """The weight of the next step's advantage in each step's."""
        return self.gamma * self.trace * ~ends(steps)

    def __call__(self, steps: Rows) -> Rows:
        errors = steps["reward"] + self.gamma * self.bootstraps(steps) - steps["value"]
        lanes = []
        for lane, carries in zip(errors.tolist(), self.carries(steps).tolist(), strict=True):
            for time in reversed(range(len(lane) - 1)):
                lane[time] += carries[time] * lane[time + 1]
            lanes.append(lane)
        advantage = np.array(lanes)
        return steps | {"advantage": advantage, "target": advantage + steps["value"]}
