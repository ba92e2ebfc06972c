"""Stateful wrappers that break no rule, judged with no model, as a user's own would be."""

from dataclasses import replace

import numpy as np

from rlconform_reference.normalize import Normalize

from . import backend_with


class SharesStatistics(Normalize):
    """Counts a step's final and first observations of all sub-envs, and then normalises them."""

    def observe(self, env, observation):
        return {path: self.moments[0, path].standardize(x) for path, x in observation.items()}

    def reset(self, envs):
        return self.counted(self.inner.reset(envs))

    def step(self, action, envs):
        return self.counted(self.inner.step(action, envs))

    def counted(self, outcomes):
        for outcome in outcomes:
            for observation in filter(None, (outcome.observation, outcome.first)):
                self.count(0, observation)
        return list(map(self.convert, outcomes))


class AddsGlobalNoise(Normalize):
    def observe(self, env, observation):
        return {path: x + np.random.normal(size=x.shape) for path, x in observation.items()}


class AddsUnseededNoise(Normalize):
    def observe(self, env, observation):
        noise = np.random.default_rng().uniform(0.5, 1)
        return {path: x + np.float64(noise) for path, x in observation.items()}


class DelaysByAStep(Normalize):
    def begin(self, env):
        self.moments.pop(env, None)

    def observe(self, env, observation):
        earlier, self.moments[env] = self.moments.get(env, observation), observation
        return earlier


class PaysLessWithTime(Normalize):
    """A curriculum, which no reset restarts."""

    steps = 0

    def advance(self, step):
        self.steps += 1
        return replace(step, reward=step.reward / self.steps)


SHARES_STATISTICS = backend_with(SharesStatistics, "unknown-*")
ADDS_GLOBAL_NOISE = backend_with(AddsGlobalNoise, "unknown-*")
ADDS_UNSEEDED_NOISE = backend_with(AddsUnseededNoise, "unknown-*")
DELAYS_BY_A_STEP = backend_with(DelaysByAStep, "unknown-*")
PAYS_LESS_WITH_TIME = backend_with(PaysLessWithTime, "unknown-*")
