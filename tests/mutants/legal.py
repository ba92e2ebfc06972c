"""Designs that differ from the reference and break no rule."""

from dataclasses import replace

import numpy as np

from pytest_rlconform import Rows, prefixed, under
from pytest_rlconform.core.roles.envs import EnvTrait
from rlconform_reference import AsyncEnv, RingBuffer, VectorEnv
from rlconform_reference.sub_env import SubEnv

from . import backend_with


def _resetting_itself(subclass):
    backend = backend_with(subclass, "local")
    variants = [replace(v, traits=v.traits - {EnvTrait.CALLER_RESETS}) for v in backend.variants]
    return replace(backend, variants=variants)


SIGNALS = ("reward", "terminated", "truncated")


def _ended(result):
    return result["env"][result["terminated"] | result["truncated"]].tolist()


class SameStepAutoreset(VectorEnv):
    autoreset = "same-step"

    def step(self, action, envs=None, state=None):
        result = super().step(action, envs, state)
        self.reset(_ended(result))
        return result | Rows.of(
            [prefixed(self.latest[env], "observation") for env in result["env"]]
        )


class NextStepAutoreset(VectorEnv):
    autoreset = "next-step"
    ended = frozenset()

    def restart(self, arguments):
        self.ended = self.ended - set(arguments)
        return super().restart(arguments)

    def step(self, action, envs=None, state=None):
        if len(action) != len(self.chosen(envs)):
            raise ValueError("there must be one action for each sub-env")
        rows = []
        for row, env in enumerate(self.chosen(envs)):
            if env in self.ended:
                (first,) = self.reset([env]).each()
                filler = {"env": env, "reward": 0.0, "terminated": False, "truncated": False}
                rows.append(filler | prefixed(under(first, "observation"), "next_observation"))
            else:
                result = super().step(action[[row]], [env], state and state.at([row]))
                self.ended = self.ended | set(_ended(result))
                rows += result.select("env", "next_observation", *SIGNALS).each()
        return Rows.of(rows)


class HiddenResets(SubEnv):
    def reset(self, **arguments):
        self.env.reset()
        return super().reset(**arguments)


class ResetDrains(AsyncEnv):
    def reset(self, envs=None):
        while envs is None and self.in_flight:
            self.receive()
        return super().reset(envs)


class ChainedWritesRaise(RingBuffer):
    def __getitem__(self, index):
        raise ValueError("use read() and write()")


class NoMasks(RingBuffer):
    def update(self, index, values):
        if isinstance(index, np.ndarray) and index.dtype == bool:
            raise IndexError("masks are not supported")
        super().update(index, values)


SAME_STEP = _resetting_itself(SameStepAutoreset)
NEXT_STEP = _resetting_itself(NextStepAutoreset)
HIDDEN_RESETS = backend_with(HiddenResets, "*local")
RESET_DRAINS = backend_with(ResetDrains, "async-*pipe")
CHAINED_WRITES_RAISE = backend_with(ChainedWritesRaise, "ring-rank1")
NO_MASKS = backend_with(NoMasks, "ring-rank2")
