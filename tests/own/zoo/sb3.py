import numpy as np
from gymnasium.spaces import Box
from stable_baselines3.common import vec_env
from stable_baselines3.common.running_mean_std import RunningMeanStd

from . import wrapper


class Passes(vec_env.VecEnvWrapper):
    def reset(self):
        return self.venv.reset()

    def step_wait(self):
        return self.venv.step_wait()


class Scales(vec_env.VecEnvWrapper):
    def __init__(self, venv, factor=1, size=4):
        super().__init__(venv, Box(-np.inf, np.inf, (size,)))
        self.factor = factor

    def convert(self, obs):
        return obs * self.factor

    def reset(self):
        return self.convert(self.venv.reset())

    def step_wait(self):
        obs, rewards, dones, infos = self.venv.step_wait()
        self.learn(obs)
        for env in np.flatnonzero(dones):
            self.finish(infos[env])
        return self.convert(obs), rewards, dones, infos

    def learn(self, obs):
        pass

    def finish(self, info):
        info["terminal_observation"] = self.convert(info["terminal_observation"])


@wrapper()
class Noise(Scales):
    def convert(self, obs):
        return obs + np.random.default_rng().normal(0, 0.3, obs.shape).astype(np.float32)


@wrapper()
class Dropout(Scales):
    def convert(self, obs):
        return obs * (np.random.default_rng().random(obs.shape) > 0.1)


@wrapper()
class Standardizes(Scales):
    def __init__(self, venv):
        super().__init__(venv)
        self.moments = RunningMeanStd(shape=(4,))

    def learn(self, obs):
        self.moments.update(obs)

    def convert(self, obs):
        return np.float32(np.clip((obs - self.moments.mean) / self.moments.var**0.5, -5, 5))


@wrapper(observation={"position": "flat", "goal": "flat"}, needs={"size": 8})
class Joins(Scales):
    def convert(self, obs):
        return np.concatenate([obs["position"], obs["goal"]], -1)


@wrapper()
class Clock(vec_env.VecEnvWrapper):
    def __init__(self, venv):
        super().__init__(venv, Box(-np.inf, np.inf, (5,)))

    def reset(self):
        self.time = np.zeros((self.num_envs, 1), np.float32)
        return np.hstack([self.venv.reset(), self.time])

    def step_wait(self):
        obs, rewards, dones, infos = self.venv.step_wait()
        self.time += 1
        for env in np.flatnonzero(dones):
            last = infos[env]["terminal_observation"]
            infos[env]["terminal_observation"] = np.hstack([last, self.time[env]])
            self.restart(env)
        return np.hstack([obs, self.time]), rewards, dones, infos

    def restart(self, env):
        self.time[env] = 0


@wrapper()
class Progress(Passes):
    def reset(self):
        self.before = (obs := self.venv.reset())[:, 0].copy()
        return obs

    def step_wait(self):
        obs, rewards, dones, infos = self.venv.step_wait()
        reached = [
            info.get("terminal_observation", o)[0] for info, o in zip(infos, obs, strict=True)
        ]
        gain, self.before = reached - self.before, obs[:, 0].copy()
        return obs, rewards + gain, dones, infos


@wrapper(action="continuous")
class DelaysActions(Passes):
    def reset(self):
        self.due = np.zeros((self.num_envs, 2), np.float32)
        return self.venv.reset()

    def step_async(self, actions):
        self.venv.step_async(self.due)
        self.due = actions.copy()

    def step_wait(self):
        obs, rewards, dones, infos = self.venv.step_wait()
        self.due[dones] = 0
        return obs, rewards, dones, infos


@wrapper()
class SquashesNormalized(vec_env.VecNormalize):
    def _normalize_obs(self, obs, moments):
        return np.tanh(super()._normalize_obs(obs, moments))


@wrapper(needs={"n_stack": 4})
class PlainStack(vec_env.VecFrameStack):
    pass


@wrapper()
class PlainTranspose(vec_env.VecTransposeImage):
    pass


@wrapper(modelled=True)
class PlainMonitor(vec_env.VecMonitor):
    pass


@wrapper(("WRAP-2", "wrong:observation"), modelled=True)
class NormalizesWithNoMean(vec_env.VecNormalize):
    def _normalize_obs(self, obs, moments):
        return super()._normalize_obs(obs + moments.mean, moments)


@wrapper(("END-1", "lost:final-observation"))
class DropsInfos(Passes):
    def step_wait(self):
        obs, rewards, dones, infos = self.venv.step_wait()
        return obs, rewards, dones, [{} for _ in infos]


@wrapper(("END-2", "untransformed:final-observation"))
class NoiseSparesTerminal(Noise):
    def finish(self, info):
        pass


@wrapper(("END-2", "wrong:final-observation"), needs={"factor": 0.5})
class ScalesTerminalTwice(Scales):
    def finish(self, info):
        super().finish(info)
        super().finish(info)


@wrapper(("RESET-3", "disturbed:observation"))
class ClockRestartsAll(Clock):
    def restart(self, env):
        self.time[:] = 0


@wrapper(("RESET-5", "leftover:observation"))
class ClockNeverRestarts(Clock):
    def restart(self, env):
        pass
