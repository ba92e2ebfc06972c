"""Gymnasium envs whose faults show within a single call."""

import math

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from . import fault


class CanalLock(gym.Env):
    """Fill (1) or drain (2) a lock to the level of the next boat, then let it through (3)."""

    def __init__(self):
        self.observation_space = spaces.Dict(
            level=spaces.Discrete(4),
            waiting=spaces.Discrete(7),
            next_boat=spaces.Box(-1.0, 1.0, (1,), np.float32),
        )
        self.action_space = spaces.Discrete(4)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.level, self.minute, self.passed, self.waited = 0, 0, 0, 0
        self.boats = [self._arrival() for _ in range(4)]
        return self._observe(), {}

    def step(self, action):
        self.level = min(3, max(0, self.level + int(action == 1) - int(action == 2)))
        served = bool(action == 3 and self.boats and self.boats[0] == self.level)
        if served:
            self.boats.pop(0)
        self.passed += served
        self.waited = 0 if served or not self.boats else self.waited + 1
        if self.np_random.random() < 0.02 and len(self.boats) < 6:
            self.boats.append(self._arrival())
        self.minute += 1
        closing = self.minute >= 150
        info = self._summary() if closing else {}
        return self._observe(), float(served), self._gave_up(), closing, info

    def _arrival(self):
        return 3 * int(self.np_random.integers(2))

    def _observe(self):
        side = (1.0 if self.boats[0] else -1.0) if self.boats else 0.0
        return {
            "level": self.level,
            "waiting": len(self.boats),
            "next_boat": np.array([side], np.float32),
        }

    def _gave_up(self):
        return self.waited >= 60

    def _summary(self):
        return {"passed": self.passed}


@fault("signature", "contract")
class CanalLockNoSummary(CanalLock):
    """The summary is stored and never returned, so info is None at the time limit."""

    def _summary(self):
        self.summary = {"passed": self.passed}


@fault("obs_layout", "contract")
class CanalLockMissingKey(CanalLock):
    """The next_boat key is left out once the queue has been cleared."""

    def _observe(self):
        obs = super()._observe()
        if not self.boats:
            del obs["next_boat"]
        return obs


@fault("end_flags", "contract")
class CanalLockListFlag(CanalLock):
    """`and` yields its left operand, so terminated is an empty list when nobody waits."""

    def _gave_up(self):
        return self.boats[:1] and self.waited >= 60


class Telescope(gym.Env):
    """Slew a telescope in azimuth and altitude towards a star."""

    def __init__(self):
        self.observation_space = spaces.Box(
            np.array([-180, 0, 0], np.float32), np.array([180, 90, 4], np.float32)
        )
        self.action_space = spaces.Box(-1.0, 1.0, (2,), np.float32)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.azimuth, self.altitude = self.np_random.uniform(-20, 20), 45.0
        self.seeing, self.tick = self._first_seeing(), 0
        return self._observe(), {}

    def step(self, action):
        turn, tilt = self._drive(action)
        self.azimuth = self._wrap(self.azimuth + 3 * float(turn))
        self.altitude = min(90.0, max(0.0, self.altitude + float(tilt)))
        self.seeing = min(4.0, max(0.0, self.seeing + self.np_random.normal(0, 0.05)))
        self.tick += 1
        reward = -abs(self.azimuth - 30) / 180 - 0.1 * self._air_mass()
        return self._observe(), reward, False, self.tick >= 90, {}

    def _first_seeing(self):
        return min(4.0, max(0.0, self.np_random.normal(1.0, 0.6)))

    def _drive(self, action):
        return np.where(np.abs(action) < 0.02, 0, action)

    def _wrap(self, angle):
        return (angle + 180) % 360 - 180

    def _air_mass(self):
        return 1 / max(math.sin(math.radians(self.altitude)), 0.025)

    def _observe(self):
        return np.array([self.azimuth, self.altitude, self.seeing], np.float32)


@fault("obs_bounds", "contract")
class TelescopeNegativeSeeing(Telescope):
    """The start is not clipped, so one first observation in twenty is below its bound."""

    def _first_seeing(self):
        return self.np_random.normal(1.0, 0.6)


@fault("obs_bounds", "contract")
class TelescopeOneWayWrap(Telescope):
    """The azimuth wraps only eastwards, so a long slew west passes -180."""

    def _wrap(self, angle):
        return angle - 360 if angle > 180 else angle


@fault("nonfinite", "contract")
class TelescopeAtHorizon(Telescope):
    """The air mass is infinite once the mount has been driven down to the horizon."""

    def _air_mass(self):
        with np.errstate(divide="ignore"):
            return float(1 / np.sin(np.radians(self.altitude)))


@fault("argument_changed", "convention")
class TelescopeDeadBand(Telescope):
    """The dead band is applied in the caller's array, which shows only for tiny commands."""

    def _drive(self, action):
        action = np.asarray(action)
        action[np.abs(action) < 0.02] = 0
        return action


class Vineyard(gym.Env):
    """Wait (0), water (1) or spray (2) through a season, with a three-day forecast."""

    days = 180

    def __init__(self):
        self.observation_space = spaces.Box(0.0, 1.0, (4,), np.float32)
        self.action_space = spaces.Discrete(3)
        self.diary, self.entries = np.zeros(1024), 0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self._plant()

    def step(self, action):
        self.sprays = self.sprays + 1 if action == 2 else 0
        water = 0.1 * self.rain[self.day] + 0.1 * (action == 1)
        self.soil = min(1.0, 0.85 * self.soil + float(water))
        self.day += 1
        self._record()
        return self._observe(), self._reward(), self.day >= self.days, False, {}

    def _plant(self):
        self.rain = self.np_random.random(self.days + 3)
        self.soil, self.day, self.sprays = self.np_random.random(), 0, 0
        if self.soil < 0.06:
            return self._replant()
        return self._observe(), {}

    def _replant(self):
        return self._plant()

    def _record(self):
        self.diary[self.entries % len(self.diary)] = self.soil
        self.entries += 1

    def _forecast(self):
        return self.rain[self.day : self.day + 3]

    def _observe(self):
        return np.array([self.soil, *self._forecast()], np.float32)

    def _reward(self):
        return -1.0 if self.sprays >= 12 else -abs(self.soil - 0.5)


@fault("obs_layout", "contract")
class VineyardShortForecast(Vineyard):
    """The forecast is cut off at the season's end, so the last observations shrink."""

    def _forecast(self):
        return self.rain[: self.days][self.day : self.day + 3]


@fault("reward_type", "contract")
class VineyardScorched(Vineyard):
    """A stray comma makes the penalty for twelve sprays in a row a tuple."""

    def _reward(self):
        if self.sprays >= 12:
            return (-1.0,)
        return super()._reward()


@fault("raises", "contract")
class VineyardFullDiary(Vineyard):
    """A fixed-size log is never rewound and overflows in an instance's sixth season."""

    def _record(self):
        self.diary[self.entries] = self.soil
        self.entries += 1


@fault("signature", "contract")
class VineyardLostRetry(Vineyard):
    """The retry after a rare barren start drops its result, so reset returns None."""

    def _replant(self):
        self._plant()
