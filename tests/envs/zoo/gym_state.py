"""Gymnasium envs whose faults show only when two runs, or two moments, are compared."""

import functools
import random
import zlib
from typing import ClassVar

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from . import fault


class Balloon(gym.Env):
    """Vent (0), drift (1) or burn (2) to stay near a height; gusts begin in the afternoon."""

    def __init__(self):
        self.observation_space = spaces.Box(0.0, 1.0, (2,), np.float32)
        self.action_space = spaces.Discrete(3)

    def reset(self, *, seed=None, options=None):
        self._seed(seed)
        self.height, self.tick = self.np_random.uniform(0.3, 0.7), 0
        self.weather = self._weather()
        return self._observe(), {}

    def step(self, action):
        if self.np_random.random() < 0.02:
            action = self._fumble()
        gust = self.weather.normal(0, 0.02) if self.tick >= 70 else 0.0
        self.height = min(1.0, max(0.0, self.height + 0.01 * (int(action) - 1) + gust))
        self.tick += 1
        return self._observe(), -abs(self.height - 0.5), False, self.tick >= 100, {}

    def _seed(self, seed):
        super().reset(seed=seed)

    def _weather(self):
        return np.random.default_rng([self.np_random.integers(2**32), self._stream("gusts")])

    def _stream(self, name):
        return zlib.crc32(name.encode())

    def _fumble(self):
        return self.np_random.integers(3)

    def _observe(self):
        return np.array([self.height, self.tick / 100], np.float32)


@fault("seed", "contract")
class BalloonWildWeather(Balloon):
    """The gusts have a generator that is never seeded, so replays part after 70 steps."""

    def _weather(self):
        return np.random.default_rng()


@fault("seed", "contract")
class BalloonSeededOnce(Balloon):
    """Only an instance's first seed is applied, so a used env cannot be reseeded."""

    def _seed(self, seed):
        if self._np_random is None:
            super()._seed(seed)


@fault("hash_seed", "contract")
class BalloonHashedStream(Balloon):
    """The gust stream is named by hash(), so late steps differ from process to process."""

    def _stream(self, name):
        return hash(name) % 2**32


@fault("unseeded_reset", "contract")
class BalloonFreshEntropy(Balloon):
    """Every reset builds a generator, so one without a seed abandons the seeded stream."""

    def _seed(self, seed):
        self.np_random = np.random.default_rng(seed)


@fault("unseeded_reset", "contract")
class BalloonSameDay(Balloon):
    """A reset without a seed applies the last seed again, so every episode is the same."""

    last_seed = None

    def _seed(self, seed):
        self.last_seed = self.last_seed if seed is None else seed
        super()._seed(self.last_seed)


@fault("global_rng", "contract")
class BalloonGlobalFumble(Balloon):
    """The rare fumbled command is drawn from the standard library's global generator."""

    def _fumble(self):
        return random.randrange(3)


@fault("copy", "convention")
class BalloonForgetfulCopy(Balloon):
    """Copying drops the gust generator and makes a new one, so a copy drifts off late."""

    def __setstate__(self, state):
        self.__dict__.update(state, weather=np.random.default_rng(0))


class Smithy(gym.Env):
    """Pump the bellows (0), hammer (1) or quench (2); a tired arm strikes less hard."""

    metadata: ClassVar = {"render_modes": ["ansi"], "render_fps": 4}

    def __init__(self, render_mode="ansi"):
        self.render_mode = render_mode
        self.observation_space = spaces.Box(0.0, 1.0, (2,), np.float32)
        self.action_space = spaces.Discrete(3)
        self.fatigue, self.finished = 0.0, 0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self._rest()
        self.heat, self.shape = self.np_random.uniform(0.4, 0.8), 0.0
        self.tick, self.cracks = 0, []
        return self._observe(), {}

    def step(self, action):
        before = self.shape
        self.heat = min(1.0, max(0.0, self.heat + (0.15, -0.03, -0.1)[action]))
        if action == 1:
            self.shape = min(1.0, self.shape + 0.02 * self.heat / (1 + self.fatigue))
            self.fatigue += 0.05
            if self.heat < 0.3:
                self.cracks.append(self.tick)
        self.tick += 1
        reward, over = self.shape - before, self.tick >= 40
        if over:
            reward += self._price() - 0.1 * len(self.cracks)
            self.fatigue = 0.0
            self.finished += 1
        return self._observe(), reward, over, False, {}

    def render(self):
        return f"heat {self.heat:.2f}, cracked at {self._news()}"

    def _news(self):
        return self.cracks[-3:]

    def _rest(self):
        self.fatigue = 0.0

    def _price(self):
        return self.shape

    def _observe(self):
        return np.array([self.heat, self.shape], np.float32)


@fault("state_leak", "contract")
class SmithyTiredArm(Smithy):
    """Fatigue is cleared only when an episode ends, so it survives a mid-episode reset."""

    def _rest(self):
        pass


@fault("state_leak", "contract")
class SmithyCurriculum(Smithy):
    """A hidden curriculum halves the final reward from an instance's fifth episode on."""

    def _price(self):
        return self.shape if self.finished < 4 else self.shape / 2


@fault("render", "convention")
class SmithyDrainedNews(Smithy):
    """Rendering drains the list of cracks, from which the final reward is worked out."""

    def _news(self):
        news, self.cracks = self.cracks, []
        return news


@functools.cache
def _rock_face(width):
    return np.linspace(0.2, 1.0, width, dtype=np.float32)


class Quarry(gym.Env):
    """Walk left (0) or right (1) along a rock face and cut stone (2)."""

    def __init__(self):
        self.observation_space = spaces.Dict(
            at=spaces.Discrete(6), face=spaces.Box(0.0, 1.0, (6,), np.float32)
        )
        self.action_space = spaces.Discrete(3)
        self.face = self._allocate()

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.face[:] = np.linspace(0.2, 1.0, 6)
        self.at, self.tick = int(self.np_random.integers(6)), 0
        return self._observe(), {}

    def step(self, action):
        cut = 0.0
        if action == 2:
            cut = float(self.face[self.at]) * self.np_random.uniform(0.1, 0.3)
            self.face[self.at] -= cut
        else:
            self.at = min(5, max(0, self.at + 2 * int(action) - 1))
        self.tick += 1
        over = self.tick >= 50
        return self._survey() if over else self._observe(), cut, False, over, {}

    def _allocate(self):
        return _rock_face(6).copy()

    def _observe(self):
        return {"at": self.at, "face": self.face.copy()}

    def _survey(self):
        return self._observe()


@fault("shared_state", "contract")
class QuarryCachedFace(Quarry):
    """The cached array is cut in place, so all live instances dig the same rock."""

    def _allocate(self):
        return _rock_face(6)


@fault("returned_changes", "contract")
class QuarryLastView(Quarry):
    """Only the last observation is not copied, and the next reset overwrites it."""

    def _survey(self):
        return {"at": self.at, "face": self.face}


@fault("returned_changes", "contract")
class QuarryRingBuffer(Quarry):
    """Observations come from a ring of 16 buffers, so each changes 16 steps later."""

    def _allocate(self):
        self.ring, self.served = np.zeros((16, 6), np.float32), 0
        return super()._allocate()

    def _observe(self):
        self.served += 1
        slot = self.ring[self.served % 16]
        slot[:] = self.face
        return {"at": self.at, "face": slot}
