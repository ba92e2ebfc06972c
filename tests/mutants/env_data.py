"""ALIAS, DATA and SEED faults of vector envs."""

import multiprocessing

import numpy as np

from pytest_rlconform import flatten
from rlconform_reference import SharedMemoryWorker, VectorEnv
from rlconform_reference.memory import SharedArray
from rlconform_reference.sub_env import SubEnv, observation_layout

from . import mutant


@mutant("ALIAS-1", "overwritten:result", "local")
class ReusesItsRewards(VectorEnv):
    def step(self, action, envs=None, state=None):
        result = super().step(action, envs, state)
        rewards = vars(self).setdefault("rewards", result["reward"])
        rewards[:] = result["reward"]
        return result | {"reward": rewards}


@mutant("ALIAS-1", "overwritten:observation", "local")
class ReusesItsObservations(VectorEnv):
    def step(self, action, envs=None, state=None):
        result = super().step(action, envs, state)
        kept = vars(self).setdefault("kept", result.select("next_observation"))
        for key, column in kept.columns.items():
            column[...] = result[key]
        return result | kept


@mutant("ALIAS-2", "overwritten:observation", "local")
class ResetsBeforeItCopies(SubEnv):
    def step(self, action, state):
        observation, reward, terminated, truncated, _ = self.env.step(action)
        if terminated or truncated:
            self.env.reset()
        rest = {"reward": reward, "terminated": terminated, "truncated": truncated}
        return flatten(observation), rest


@mutant("ALIAS-3", "modified:argument", "local")
class ClearsItsActions(VectorEnv):
    def step(self, action, envs=None, state=None):
        result = super().step(action, envs, state)
        action[...] = 0
        return result


@mutant("ALIAS-5", "changed:setting", "local")
class DeclaresOnTheClass(VectorEnv):
    shared: dict = {}  # noqa: RUF012

    def declare(self):
        self.shared.update(super().declare())
        return self.shared


@mutant("ALIAS-5", "restarted:observation", "local")
class SharesWorkersBetweenInstances(VectorEnv):
    pool = None

    def __init__(self, makers, worker):
        super().__init__(makers, worker)
        self.workers = type(self).pool = self.pool or self.workers


@mutant("DATA-1", "wrong-dtype", "shared")
class WidensHalfPrecision(SharedMemoryWorker):
    def allocate(self, make):
        return {
            path: SharedArray(leaf.astype(np.float32) if leaf.dtype == np.float16 else leaf)
            for path, leaf in observation_layout(make).items()
        }


@mutant("DATA-1", "garbled:observation", "local")
class TakesADetourThroughFloats(SubEnv):
    def publish(self, observation):
        leaves = super().publish(observation)
        return {path: (leaf // 2 * 1.0).astype(leaf.dtype) * 2 for path, leaf in leaves.items()}


@mutant("DATA-1", "wrong:action", "local")
class NarrowsActions(VectorEnv):
    def dispatch(self, action, envs, state):
        super().dispatch(action.astype(np.float32), envs, state)


@mutant("DATA-4", "wrong-shape", "local")
class SqueezesObservations(SubEnv):
    def publish(self, observation):
        return {path: leaf.squeeze() for path, leaf in super().publish(observation).items()}


@mutant("DATA-6", "wrong:bounds", "local")
class TakesBoundsFromTheFirst(VectorEnv):
    def bounds(self, of):
        return [side.at([0] * len(self)) for side in super().bounds(of)]


@mutant("SEED-1", "unrepeatable", "local")
class TakesZeroForNoSeed(VectorEnv):
    def seeded_reset(self, seed):
        return super().seeded_reset(seed) if seed else self.reset()


@mutant("SEED-1", "wrong:seed", "local")
class CountsSeedsDown(VectorEnv):
    def seeded_reset(self, seed):
        return super().seeded_reset([100 + np.min(seed) - env for env in range(len(self))])


@mutant("SEED-2", "shared-stream", "local")
class GivesAllOneSeed(VectorEnv):
    def seeded_reset(self, seed):
        return super().seeded_reset([seed] * len(self))


@mutant("SEED-3", "seed-ignored", "local")
class LeavesActionsUnseeded(VectorEnv):
    def random_actions(self, seed, count):
        return super().random_actions(0, count)


@mutant("SEED-4", "hash-seed", "local")
class HashesTheSeed(VectorEnv):
    def seeded_reset(self, seed):
        return super().seeded_reset(hash(str(seed)) % 2**32)


@mutant("SEED-4", "start-method", "shared")
class SeedsOtherwiseUnderFork(VectorEnv):
    def seeded_reset(self, seed):
        return super().seeded_reset(seed + 50 * (multiprocessing.get_start_method() == "fork"))


@mutant("SEED-5", "restarted:stream", "local")
class KeepsItsSeed(SubEnv):
    seed = None

    def reset(self, seed=None):
        self.seed = self.seed if seed is None else seed
        return super().reset(seed=self.seed)
