"""Designs that differ from the reference and break no rule."""

import numpy as np

from pytest_rlconform import Rows, prefixed, under
from rlconform_reference import AsyncEnv, RingBuffer, VectorEnv
from rlconform_reference.sub_env import SubEnv

from . import backend_with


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

    def reset(self, envs=None):
        self.ended = self.ended - set(self.chosen(envs))
        return super().reset(envs)

    def step(self, action, envs=None, state=None):
        rows = []
        for row, env in enumerate(self.chosen(envs)):
            if env in self.ended:
                (first,) = self.reset([env]).each()
                filler = {"env": env, "reward": 0.0, "terminated": False, "truncated": False}
                filler["next_info.tag"] = first["info.tag"]
                rows.append(filler | prefixed(under(first, "observation"), "next_observation"))
            else:
                result = super().step(action[[row]], [env], state and state.at([row]))
                self.ended = self.ended | set(_ended(result))
                rows += result.each()
        return Rows.of(rows)


class HiddenResets(SubEnv):
    def reset(self):
        self.env.reset()
        return super().reset()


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


SAME_STEP = backend_with(SameStepAutoreset, "local")
NEXT_STEP = backend_with(NextStepAutoreset, "local")
HIDDEN_RESETS = backend_with(HiddenResets, "*local")
RESET_DRAINS = backend_with(ResetDrains, "async-*pipe")
CHAINED_WRITES_RAISE = backend_with(ChainedWritesRaise, "ring-rank1")
NO_MASKS = backend_with(NoMasks, "ring-rank2")
