import numpy as np
from tianshou.env import VectorEnvNormObs, VectorEnvWrapper

from . import wrapper


@wrapper()
class Signs(VectorEnvWrapper):
    def step(self, action, id=None):
        obs, reward, *rest = self.venv.step(action, id)
        return obs, np.sign(reward), *rest


@wrapper()
class Averages(VectorEnvWrapper):
    def __init__(self, venv):
        super().__init__(venv)
        self.last = np.zeros((len(venv), 4), np.float32)

    def reset(self, env_id=None, **options):
        obs, info = self.venv.reset(env_id, **options)
        self.restart(slice(None) if env_id is None else env_id, obs)
        return obs, info

    def restart(self, envs, obs):
        self.last[envs] = obs

    def step(self, action, id=None):
        obs, *rest = self.venv.step(action, id)
        envs = slice(None) if id is None else id
        mean, self.last[envs] = (self.last[envs] + obs) / 2, obs
        return mean, *rest


@wrapper()
class PlainNormObs(VectorEnvNormObs):
    pass


@wrapper(("RESET-3", "disturbed:observation"))
class AveragesRestartAll(Averages):
    def restart(self, envs, obs):
        self.last[:] = 12
        self.last[envs] = obs


@wrapper(("WRAP-3", "leftover:observation"))
class AveragesNeverRestart(Averages):
    def restart(self, envs, obs):
        pass
