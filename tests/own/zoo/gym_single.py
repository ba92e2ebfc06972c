from collections import Counter, deque

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Discrete

from . import wrapper


def unbounded(*shape):
    return Box(-np.inf, np.inf, shape, np.float32)


@wrapper()
class Shaping(gym.Wrapper):
    def reset(self, **options):
        obs, info = self.env.reset(**options)
        self.potential = obs[0]
        return obs, info

    def step(self, action):
        obs, reward, terminated, truncated, info = self.env.step(action)
        before, self.potential = self.potential, 0 if terminated else obs[0]
        return obs, reward + 0.99 * self.potential - before, terminated, truncated, info


@wrapper()
class Curiosity(gym.Wrapper):
    def __init__(self, env):
        super().__init__(env)
        self.visits = Counter()

    def step(self, action):
        obs, reward, *rest = self.env.step(action)
        self.visits[cell := tuple(obs // 8)] += 1
        return obs, reward + self.visits[cell] ** -0.5, *rest


@wrapper()
class Noise(gym.ObservationWrapper):
    def observation(self, obs):
        noisy = obs + self.np_random.normal(0, 0.5, obs.shape).astype(obs.dtype)
        return np.clip(noisy, self.observation_space.low, self.observation_space.high)


@wrapper()
class Dropout(gym.ObservationWrapper):
    def __init__(self, env):
        super().__init__(env)
        self.observation_space = unbounded(4)

    def observation(self, obs):
        return obs * (np.random.rand(4) > 0.1)


@wrapper()
class Flicker(Dropout):
    def observation(self, obs):
        return obs * (np.random.default_rng().random() > 0.3)


@wrapper()
class Slips(gym.ActionWrapper):
    def action(self, action):
        return 0 if np.random.default_rng().random() < 0.1 else action


@wrapper(needs={"size": 4})
class Stack(gym.Wrapper):
    def __init__(self, env, size):
        super().__init__(env)
        self.frames, self.observation_space = deque(maxlen=size), unbounded(size, 4)

    def reset(self, **options):
        obs, info = self.env.reset(**options)
        self.frames.extend([obs] * self.frames.maxlen)
        return np.stack(self.frames), info

    def step(self, action):
        obs, *rest = self.env.step(action)
        self.frames.append(obs)
        return np.stack(self.frames), *rest


@wrapper()
class Repeat(gym.Wrapper):
    def step(self, action):
        total = 0
        for _ in range(4):
            obs, reward, terminated, truncated, info = self.env.step(action)
            total += reward
            if self.over(terminated, truncated):
                break
        return obs, total, terminated, truncated, info

    def over(self, terminated, truncated):
        return terminated or truncated


@wrapper(action="continuous")
class LastAction(gym.Wrapper):
    def __init__(self, env):
        super().__init__(env)
        self.observation_space, self.last = unbounded(6), np.zeros(2, np.float32)

    def reset(self, **options):
        obs, info = self.env.reset(**options)
        self.forget()
        return np.append(obs, self.last), info

    def forget(self):
        self.last = np.zeros(2, np.float32)

    def step(self, action):
        obs, *rest = self.env.step(action)
        self.last = action.copy()
        return np.append(obs, action), *rest


@wrapper(observation="dict")
class Flatten(gym.ObservationWrapper):
    def __init__(self, env):
        super().__init__(env)
        self.observation_space = gym.spaces.flatten_space(env.observation_space)

    def observation(self, obs):
        return gym.spaces.flatten(self.env.observation_space, obs)


@wrapper(observation="image")
class ChannelsFirst(gym.ObservationWrapper):
    def __init__(self, env):
        super().__init__(env)
        self.observation_space = Box(0, 1, np.roll(env.observation_space.shape, 1))

    def observation(self, obs):
        return obs.transpose(2, 0, 1).astype(np.float32) / 255


@wrapper(action="continuous")
class Corners(gym.ActionWrapper):
    def __init__(self, env):
        super().__init__(env)
        self.corners, self.action_space = [env.action_space.low, env.action_space.high], Discrete(2)

    def action(self, action):
        return self.corners[action]


@wrapper()
class Hybrid(gym.ActionWrapper):
    def __init__(self, env):
        super().__init__(env)
        self.action_space = gym.spaces.Tuple([env.action_space, Box(0, 1, (2,))])

    def action(self, action):
        return action[0]


@wrapper()
class EndsOutside(gym.Wrapper):
    def step(self, action):
        obs, reward, terminated, truncated, info = self.env.step(action)
        return obs, reward, terminated or bool(obs[0] > 4), truncated, info


@wrapper()
class RandomStart(gym.Wrapper):
    def reset(self, **options):
        obs, info = self.env.reset(**options)
        for _ in range(self.np_random.integers(0, 3)):
            obs, _, terminated, truncated, info = self.env.step(0)
            if terminated or truncated:
                obs, info = self.env.reset()
        return obs, info


@wrapper()
class RunningRange(Dropout):
    low, high = -1.0, 1.0

    def observation(self, obs):
        self.low, self.high = np.minimum(self.low, obs), np.maximum(self.high, obs)
        return np.float32((obs - self.low) / (self.high - self.low))


@wrapper()
class Smoothing(Dropout):
    def reset(self, **options):
        self.mean = None
        return super().reset(**options)

    def observation(self, obs):
        self.mean = obs if self.mean is None else (self.mean + obs) / 2
        return self.mean


@wrapper()
class ClipsNormalized(gym.wrappers.NormalizeObservation):
    def observation(self, obs):
        return np.clip(super().observation(obs), -1, 1)


@wrapper(("WRAP-3", "leftover:observation"), needs={"size": 4})
class StackKeepsFrames(Stack):
    def reset(self, **options):
        obs, info = self.env.reset(**options)
        self.frames.extend([obs] * (1 if self.frames else self.frames.maxlen))
        return np.stack(self.frames), info


@wrapper(("WRAP-3", "leftover:reward"))
class ShapingKeepsPotential(Shaping):
    potential = 0

    def reset(self, **options):
        return self.env.reset(**options)


@wrapper(("RESET-5", "leftover:observation"), action="continuous")
class KeepsLastAction(LastAction):
    def forget(self):
        pass


@wrapper(("END-3", "past-end:step"))
class RepeatsPastTruncation(Repeat):
    def over(self, terminated, truncated):
        return terminated


@wrapper(("END-3", "wrong:terminated"))
class MergesFlags(gym.Wrapper):
    def step(self, action):
        obs, reward, terminated, truncated, info = self.env.step(action)
        return obs, reward, terminated or truncated, truncated, info


@wrapper(("ALIAS-1", "overwritten:observation"))
class ReusesArray(Dropout):
    def observation(self, obs):
        return np.multiply(obs, 2, out=vars(self).setdefault("out", obs.copy()))


@wrapper(("ALIAS-3", "modified:action"), action="continuous")
class ClipsInPlace(gym.ActionWrapper):
    def action(self, action):
        return np.clip(action, -1, 1, out=action)


@wrapper(("ALIAS-5", "shared:observation"), needs={"size": 4})
class SharesFrames(Stack):
    frames = deque(maxlen=4)  # noqa: RUF012

    def __init__(self, env, size):
        super().__init__(env, size)
        del self.frames


@wrapper(("DATA-3", "wrong-dtype"))
class WidensToDouble(Dropout):
    def observation(self, obs):
        return obs + np.random.normal(size=4)


@wrapper(("SEED-1", "lost:seed"))
class DropsTheSeed(gym.Wrapper):
    def reset(self, *, seed=None, options=None):
        return self.env.reset(options=options)


@wrapper(("SEED-1", "lost:seed"))
class TakesZeroForNoSeed(gym.Wrapper):
    def reset(self, *, seed=None, options=None):
        return self.env.reset(seed=seed or None, options=options)
