"""Gymnasium envs that are unusual and entirely legal."""

import itertools
import os
import random
import time
import uuid
from typing import ClassVar

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec


def _unit(*shape):
    return spaces.Box(0.0, 1.0, shape, np.float32)


class _Strict(gym.Env):
    """Refuses a step outside an episode, as many simulators do."""

    horizon = 30
    running = False

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.tick, self.running = 0, True
        self._begin()
        return self._observe(), self._info()

    def step(self, action):
        if not self.running:
            raise gym.error.ResetNeeded("no episode is running")
        reward, terminated = self._act(action)
        self.tick += 1
        truncated = self.tick >= self.horizon
        self.running = not (terminated or truncated)
        return self._observe(), reward, terminated, truncated, self._info()

    def _info(self):
        return {}


class Hanoi(_Strict):
    """The mask is in info alone, and a masked move raises."""

    moves = tuple(itertools.permutations(range(3), 2))

    def __init__(self):
        self.observation_space = spaces.MultiDiscrete([3, 3, 3])
        self.action_space = spaces.Discrete(6)

    def _begin(self):
        self.pegs = self.np_random.integers(2, size=3).tolist()

    def _top(self, peg):
        return self.pegs.index(peg) if peg in self.pegs else 3

    def _mask(self):
        return np.array([self._top(a) < self._top(b) for a, b in self.moves], np.int8)

    def _act(self, action):
        source, target = self.moves[action]
        if self._top(source) >= self._top(target):
            raise ValueError("illegal move")
        self.pegs[self._top(source)] = target
        return -1, self.pegs == [2, 2, 2]

    def _observe(self):
        return np.array(self.pegs)

    def _info(self):
        return {"action_mask": self._mask()}


class SeatingPlan(_Strict):
    """The mask is a list from action_masks() alone, and is all false at the end."""

    def __init__(self):
        self.observation_space = spaces.MultiBinary(9)
        self.action_space = spaces.Discrete(9)

    def action_masks(self):
        return [not any(self.taken[max(0, i - 1) : i + 2]) for i in range(9)]

    def _begin(self):
        self.taken = [False] * 9
        self.taken[self.np_random.integers(9)] = True

    def _act(self, action):
        if not self.action_masks()[action]:
            raise ValueError("too close to another guest")
        self.taken[action] = True
        return 1.0, not any(self.action_masks())

    def _observe(self):
        return np.array(self.taken, np.int8)


class Gearbox(_Strict):
    """The mask is nested in the observation, and covers actions that start at -1."""

    def __init__(self):
        lever = spaces.Dict(action_mask=spaces.MultiBinary(6), gear=spaces.Discrete(6, start=-1))
        self.observation_space = spaces.Dict(lever=lever, slope=_unit(1))
        self.action_space = spaces.Discrete(6, start=-1)

    def _begin(self):
        self.gear, self.slope = 0, self.np_random.random()

    def _act(self, action):
        if abs(action - self.gear) > 1:
            raise ValueError("gears cannot be skipped")
        self.gear = int(action)
        return -abs(self.gear - 4 * (1 - self.slope)), False

    def _observe(self):
        mask = (np.abs(np.arange(-1, 5) - self.gear) <= 1).astype(np.int8)
        lever = {"action_mask": mask, "gear": self.gear}
        return {"lever": lever, "slope": np.array([self.slope], np.float32)}


class _Roster(_Strict):
    """Pair one of three nurses with one of four wards; one of each is unavailable."""

    def __init__(self):
        self.observation_space = spaces.MultiDiscrete([3, 4])
        self.action_space = spaces.MultiDiscrete([3, 4])

    def _begin(self):
        self.away = self.np_random.integers([3, 4])

    def _masks(self):
        return np.arange(3) != self.away[0], np.arange(4) != self.away[1]

    def _act(self, action):
        if (action == self.away).any():
            raise ValueError("unavailable")
        self._begin()
        return float(action[0] == action[1]), False

    def _observe(self):
        return self.away.copy()


class RosterFlatMask(_Roster):
    """A MultiDiscrete mask with its parts concatenated, as MaskablePPO takes it."""

    def action_masks(self):
        return np.concatenate(self._masks())


class RosterTupleMask(_Roster):
    """A MultiDiscrete mask in info as a tuple, as Space.sample takes it."""

    def _info(self):
        return {"action_mask": tuple(mask.astype(np.int8) for mask in self._masks())}


class Inbox(_Strict):
    """Sequence observations, plain and stacked, that vary in length and can be empty."""

    def __init__(self):
        self.observation_space = spaces.Dict(
            senders=spaces.Sequence(spaces.Discrete(5)),
            features=spaces.Sequence(_unit(2), stack=True),
        )
        self.action_space = spaces.Discrete(2)

    def _begin(self):
        self.senders = self.np_random.integers(5, size=2).tolist()

    def _act(self, action):
        if self.np_random.random() < 0.4:
            self.senders.append(int(self.np_random.integers(5)))
        return (self.senders.pop(0) if action and self.senders else 0), False

    def _observe(self):
        features = np.array([[s / 4, s % 2] for s in self.senders], np.float32).reshape(-1, 2)
        return {"senders": tuple(self.senders), "features": features}


class CoralReef(_Strict):
    """A Graph observation that grows, and starts with no edges."""

    horizon = 12

    def __init__(self):
        self.observation_space = spaces.Graph(_unit(1), spaces.Discrete(2))
        self.action_space = spaces.Discrete(2)

    def _begin(self):
        self.sizes, self.links = [self.np_random.random()], []

    def _act(self, action):
        if action:
            self.links.append((self.np_random.integers(len(self.sizes)), len(self.sizes)))
            self.sizes.append(self.np_random.random())
        return self.sizes[-1], False

    def _observe(self):
        nodes = np.array(self.sizes, np.float32)[:, None]
        if not self.links:
            return spaces.GraphInstance(nodes, None, None)
        links = np.array(self.links, np.int32)
        return spaces.GraphInstance(nodes, links[:, 0].astype(np.int64) % 2, links)


class Telegraph(_Strict):
    """Text actions and observations, the empty string included."""

    def __init__(self):
        self.observation_space = spaces.Text(8, min_length=0, charset=".-")
        self.action_space = spaces.Text(3, min_length=0, charset=".-")

    def _begin(self):
        self.tape = "".join(".-"[i] for i in self.np_random.integers(2, size=8))

    def _act(self, action):
        if not self.tape.startswith(action):
            return -1.0, False
        self.tape = self.tape[len(action) :]
        return float(len(action)), not self.tape

    def _observe(self):
        return self.tape


class Multimeter(_Strict):
    """OneOf actions and observations, so the layout changes from step to step."""

    def __init__(self):
        self.observation_space = spaces.OneOf((spaces.Discrete(2), _unit(2)))
        self.action_space = spaces.OneOf((spaces.Discrete(3), _unit(1)))

    def _begin(self):
        self.mode, self.volts = 0, self.np_random.random()

    def _act(self, action):
        self.mode, setting = int(action[0]), action[1]
        return -abs(self.volts - float(setting[0] if self.mode else setting / 2)), False

    def _observe(self):
        if self.mode:
            return np.int64(1), np.array([self.volts, self.volts**2], np.float32)
        return np.int64(0), np.int64(self.volts > 0.5)


class Loom(_Strict):
    """Nested Dict and Tuple actions, with a matrix of bits and a MultiDiscrete that starts low."""

    def __init__(self):
        self.observation_space = spaces.Tuple((spaces.MultiBinary((2, 3)), _unit(1)))
        shuttle = spaces.Tuple((spaces.MultiDiscrete([3, 2], start=[-1, 1]), _unit(1)))
        self.action_space = spaces.Dict(heddles=spaces.MultiBinary((2, 3)), shuttle=shuttle)

    def _begin(self):
        self.cloth = self.np_random.integers(2, size=(2, 3), dtype=np.int8)
        self.tension = 0.5

    def _act(self, action):
        (shift, passes), tension = action["shuttle"]
        self.cloth = np.roll(self.cloth, shift) ^ np.asarray(action["heddles"], np.int8)
        self.tension = float(tension[0])
        return float(passes * self.cloth.sum()), False

    def _observe(self):
        return self.cloth.copy(), np.array([self.tension], np.float32)


class Abacus(_Strict):
    """Integer Box actions used as indices, a bool Box observation and NumPy scalars."""

    def __init__(self):
        self.observation_space = spaces.Box(0, 1, (5,), np.bool_)
        self.action_space = spaces.Box(0, 4, (2,), np.int16)

    def _begin(self):
        self.beads = self.np_random.random(5) < 0.5

    def _act(self, action):
        self.beads[action] ^= True
        return self.beads.sum(), self.beads.all()

    def _observe(self):
        return self.beads.copy()


class Dimmer(_Strict):
    """Boxes of shape (), with observations that sit exactly on bounds float32 cannot hold."""

    def __init__(self):
        self.observation_space = spaces.Box(0.1, 0.7, (), np.float32)
        self.action_space = spaces.Box(-0.3, 0.3, (), np.float32)

    def _begin(self):
        self.light = self.np_random.uniform(0.1, 0.7)

    def _act(self, action):
        self.light = min(0.7, max(0.1, self.light + float(action)))
        return np.float32(-abs(self.light - 0.4)), False

    def _observe(self):
        return np.array(self.light, np.float32)


class Rudder(_Strict):
    """Unbounded and half-bounded actions, and rewards that are huge but finite."""

    def __init__(self):
        self.observation_space = spaces.Box(-np.inf, np.inf, (1,), np.float64)
        self.action_space = spaces.Box(np.array([-np.inf, 0], np.float32), np.inf)

    def _begin(self):
        self.heading = self.np_random.normal(0, 1e9)

    def _act(self, action):
        helm, throttle = np.tanh(action).tolist()
        self.heading += 1e8 * helm * throttle
        return -(self.heading**2), False

    def _observe(self):
        return np.array([self.heading])


class _Kite(_Strict):
    """Reel a kite in (0) or out (1) in a gusty wind."""

    def __init__(self):
        self.observation_space = _unit(1)
        self.action_space = spaces.Discrete(2)

    def _begin(self):
        self.height = self.np_random.uniform(0.3, 0.7)

    def _gust(self):
        return self.np_random.normal(0, 0.03)

    def _act(self, action):
        self.height = min(1.0, max(0.0, self.height + 0.1 * int(action) - 0.05 + self._gust()))
        return self.height, self.height == 0

    def _observe(self):
        return np.array([self.height], np.float32)


class KiteTwoObjectives(_Kite):
    """Vector rewards in a declared reward space."""

    def __init__(self):
        super().__init__()
        self.reward_space, self.reward_dim = spaces.Box(-1.0, 1.0, (2,), np.float32), 2

    def _act(self, action):
        height, crashed = super()._act(action)
        return np.array([height, -float(action)], np.float32), crashed


class KiteOutdoors(_Kite):
    """No seed fixes the wind, and the spec says so."""

    def __init__(self):
        super().__init__()
        entry_point = f"{__name__}:KiteOutdoors"
        self.spec = EnvSpec("KiteOutdoors-v0", entry_point, nondeterministic=True)

    def _gust(self):
        return (os.urandom(1)[0] - 127.5) / 2500


class KiteTelemetry(_Kite):
    """Info holds a clock, a process id, a random id, a NaN and None."""

    def _info(self):
        run = {"pid": os.getpid(), "id": uuid.uuid4().hex}
        return {"time": time.time(), "run": run, "best": float("nan"), "error": None}


class KiteIdleDraws(_Kite):
    """Draws from both global generators, and counts across instances, to no effect."""

    flights = 0

    def _begin(self):
        KiteIdleDraws.flights += 1
        self.paint = np.random.rand(3)
        super()._begin()

    def _act(self, action):
        self.log_this_step = random.random() < 0.01
        return super()._act(action)


class KiteCalmDay(_Kite):
    """Nearly every seed gives the same episode."""

    def _begin(self):
        self.height = 0.6 if self.np_random.random() < 0.03 else 0.5

    def _gust(self):
        return 0.0


class KiteOwnGenerator(_Kite):
    """Draws from a private random.Random, and never from np_random."""

    def __init__(self):
        super().__init__()
        self.rng = random.Random()

    def reset(self, *, seed=None, options=None):
        if seed is not None:
            self.rng.seed(int(seed))
        return super().reset(seed=seed)

    def _begin(self):
        self.height = self.rng.uniform(0.3, 0.7)

    def _gust(self):
        return self.rng.gauss(0, 0.03)


class KiteWrapped(gym.Wrapper):
    """Stock wrappers that stack frames, cut episodes short and put a clock in the last info."""

    def __init__(self):
        env = gym.wrappers.TimeLimit(_Kite(), 20)
        env = gym.wrappers.FrameStackObservation(env, 3)
        super().__init__(gym.wrappers.RecordEpisodeStatistics(env))


class SeatingPlanWrapped(gym.Wrapper):
    """action_masks() is found only through get_wrapper_attr."""

    def __init__(self):
        super().__init__(gym.wrappers.OrderEnforcing(SeatingPlan()))


class TideTable(_Strict):
    """Reads from read-only tables that are built lazily and cached on the class."""

    tables: ClassVar = {}

    def __init__(self):
        self.observation_space = spaces.Box(-1.0, 1.0, (4,), np.float32)
        self.action_space = spaces.Discrete(2)

    def _table(self):
        if self.port not in self.tables:
            table = np.sin(0.3 * np.arange(40, dtype=np.float32) + self.port)
            table.setflags(write=False)
            self.tables[self.port] = table
        return self.tables[self.port]

    def _begin(self):
        self.port = int(self.np_random.integers(20))

    def _act(self, action):
        return float(action * self._table()[self.tick]), False

    def _observe(self):
        return self._table()[self.tick : self.tick + 4].copy()


class Firefly(_Strict):
    """Image observations that are not contiguous; frames twinkle from a generator of their own."""

    metadata: ClassVar = {"render_modes": ["rgb_array"], "render_fps": 10}

    def __init__(self, render_mode="rgb_array"):
        self.render_mode = render_mode
        self.observation_space = spaces.Box(0, 255, (48, 64, 3), np.uint8)
        self.action_space = spaces.Discrete(2)

    def render(self):
        frame = self._observe().copy()
        frame[0, self.twinkle.integers(64)] = 255
        return frame

    def _begin(self):
        self.x, self.y = self.np_random.integers(48, size=2).tolist()
        self.twinkle = np.random.default_rng(self.x)

    def _act(self, action):
        self.x = (self.x + 2 * int(action) - 1) % 64
        return float(self.x == 32), False

    def _observe(self):
        image = np.zeros((64, 48, 3), np.uint8)
        image[self.x, self.y] = 255, 220, 0
        return image.transpose(1, 0, 2)
