import multiprocessing
from dataclasses import dataclass

import numpy as np

from pytest_rlconform import flatten
from rlconform_reference import SharedMemoryWorker, VectorEnv
from rlconform_reference.memory import SharedArray
from rlconform_reference.sub_env import SubEnv, observation_layout

from . import mutant


@mutant("STEP-1", "blank:observation", "shared")
class SharesArraysOnly(SubEnv):
    def publish(self, observation):
        return super().publish(observation) if not isinstance(observation, int) else {}


@mutant("STEP-1", "wrong-dtype", "shared")
class SharesSinglePrecision(SharedMemoryWorker):
    def allocate(self, make):
        return {
            path: SharedArray(leaf.astype(np.float32) if leaf.dtype == np.float64 else leaf)
            for path, leaf in observation_layout(make).items()
        }


@mutant("STEP-1", "swapped:observation", "pipe")
class GathersInReverse(VectorEnv):
    def gather(self, envs, key):
        return super().gather(envs[::-1], key)


@mutant("STEP-1", "wrong:terminated", "local")
class FoldsTruncationIntoTermination(SubEnv):
    def step(self, action, state):
        observation, rest = super().step(action, state)
        return observation, rest | {"terminated": rest["terminated"] or rest["truncated"]}


@mutant("STEP-2", "diverged:observation", "local")
class RotatesActions(VectorEnv):
    def dispatch(self, action, envs, state):
        super().dispatch(np.roll(action, 1, axis=0), envs, state)


@mutant("STEP-2", "diverged:observation", "local")
class IgnoresDeclaredState(VectorEnv):
    def dispatch(self, action, envs, state):
        super().dispatch(action, envs, None)


@mutant("STEP-3", "stale:observation", "shared")
class FeedsTheResetObservation(VectorEnv):
    def step(self, action, envs=None, state=None):
        latest = list(self.latest)
        result = super().step(action, envs, state)
        self.latest = latest
        return result


@mutant("STEP-3", "stale:observation", "local")
class FeedsOldInputAfterAPartialReset(VectorEnv):
    def reset(self, envs=None):
        rows = super().reset(envs)
        if envs is None:
            self.first = list(self.latest)
        elif envs:
            self.latest = [
                now if env in envs else first
                for env, (now, first) in enumerate(zip(self.latest, self.first, strict=True))
            ]
        return rows


@mutant("STEP-4", "ahead:observation", "pipe")
class FeedsBackItsOwnOutput(VectorEnv):
    def step(self, action, envs=None, state=None):
        return super().step(action, envs)


@mutant("STEP-5", "blank:observation", "shared")
class HandsOutACopyOfItsBuffers(SubEnv):
    def __init__(self, make, shared):
        super().__init__(make, shared)
        self.env.write_into({path: array.copy() for path, array in flatten(self.out).items()})


@mutant("STEP-6", "ahead:observation", "local")
class StepsEveryone(VectorEnv):
    def step(self, action, envs=None, state=None):
        if others := [env for env in range(len(self)) if env not in self.chosen(envs)]:
            super().step(action[[0] * len(others)], others)
        return super().step(action, envs, state)


@dataclass
class PrivateArray:
    array: np.ndarray

    def view(self):
        return self.array


@mutant("STEP-7", "blank:observation", "shared")
class CountsOnForkToShare(SharedMemoryWorker):
    def allocate(self, make):
        kind = PrivateArray if multiprocessing.get_start_method() == "fork" else SharedArray
        return {path: kind(leaf) for path, leaf in observation_layout(make).items()}


@mutant("STEP-8", "wrong:answer", "local")
class SetsEverySubEnv(VectorEnv):
    def set_attribute(self, name, value, envs):
        super().set_attribute(name, value, None)
