import numpy as np
from gymnasium import vector
from gymnasium.spaces import Box
from gymnasium.vector.utils import batch_space

from . import wrapper


class Observing(vector.VectorWrapper):
    def __init__(self, env, size=4):
        super().__init__(env)
        self.single_observation_space = Box(-np.inf, np.inf, (size,))
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.mode = env.metadata["autoreset_mode"].value


class Halves(Observing):
    def convert(self, obs):
        return obs / 2

    def reset(self, **options):
        obs, infos = self.env.reset(**options)
        return self.convert(obs), infos

    def step(self, actions):
        obs, *signals, infos = self.env.step(actions)
        for env in np.flatnonzero(infos.get("_final_obs", [])):
            infos["final_obs"][env] = self.convert(infos["final_obs"][env])
        return self.convert(obs), *signals, infos


@wrapper()
class VectorNoise(Halves):
    def convert(self, obs):
        return obs + np.random.normal(0, 0.1, obs.shape).astype(np.float32)


@wrapper()
class Signs(vector.VectorRewardWrapper):
    def rewards(self, rewards):
        return np.sign(rewards)


@wrapper(action="continuous")
class ClipsActions(vector.VectorActionWrapper):
    def actions(self, actions):
        return np.clip(actions, -1, 1)


@wrapper()
class VectorStack(Observing):
    def __init__(self, env):
        super().__init__(env, 8)
        self.last = np.zeros((self.num_envs, 4), np.float32)
        self.ended = np.zeros(self.num_envs, bool)

    def reset(self, *, seed=None, options=None):
        mask = (options or {}).get("reset_mask", slice(None))
        obs, infos = self.env.reset(seed=seed, options=options)
        self.last[mask], self.ended[mask] = obs[mask], False
        return np.hstack([self.last, obs]), infos

    def step(self, actions):
        obs, rewards, terminated, truncated, infos = self.env.step(actions)
        for env in np.flatnonzero(infos.get("_final_obs", [])):
            infos["final_obs"][env] = np.hstack([self.last[env], infos["final_obs"][env]])
        ended = terminated | truncated
        self.restart(ended if self.mode == "SameStep" else self.ended, obs)
        stacked, self.last, self.ended = np.hstack([self.last, obs]), obs.copy(), ended
        return stacked, rewards, terminated, truncated, infos

    def restart(self, fresh, obs):
        self.last[fresh] = obs[fresh]


@wrapper()
class Totals(vector.VectorWrapper):
    def __init__(self, env):
        super().__init__(env)
        if env.metadata["autoreset_mode"] != vector.AutoresetMode.NEXT_STEP:
            raise ValueError("only next-step autoreset is supported")

    def reset(self, *, seed=None, options=None):
        if options:
            raise NotImplementedError("no partial resets")
        self.r, self.l, self.ended = np.zeros((3, self.num_envs))
        return self.env.reset(seed=seed)

    def step(self, actions):
        obs, rewards, terminated, truncated, infos = self.env.step(actions)
        self.count(rewards, 1 - self.ended)
        self.ended = terminated | truncated
        infos |= {"episode": {"r": self.r, "l": self.l}, "_episode": self.ended}
        return obs, rewards, terminated, truncated, infos

    def count(self, rewards, real):
        self.r, self.l = (self.r + rewards) * real, (self.l + 1) * real


@wrapper(("WRAP-1", "wrong:episode"))
class CountsFillerStep(Totals):
    def count(self, rewards, real):
        self.r, self.l = self.r * real + rewards, self.l * real + 1


@wrapper(("WRAP-3", "leftover:observation"))
class VectorStackNeverRestarts(VectorStack):
    def restart(self, fresh, obs):
        pass


@wrapper(("RESET-3", "disturbed:observation"))
class VectorStackRestartsAll(VectorStack):
    def restart(self, fresh, obs):
        if fresh.any():
            self.last[:] = obs
