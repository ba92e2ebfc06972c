import numpy as np

from pytest_rlconform import flatten
from rlconform_reference import LazyStack, RingBuffer
from rlconform_reference.sub_env import SubEnv

from . import mutant

STACK = "lazy-stack"


@mutant("NEST-1", "wrong-count", STACK)
class SkipsEmptyMembers(LazyStack):
    def __init__(self, members):
        super().__init__(filter(None, members))


@mutant("NEST-2", "missing-key", STACK)
class KeepsTheFirstMembersKeys(LazyStack):
    def members(self):
        return [{k: v for k, v in item.items() if k in self.items[0]} for item in self.items]


@mutant("NEST-3", "wrong-value", STACK)
class TakesTheFirstRowsType(LazyStack):
    def column(self, key):
        return super().column(key).astype(type(self.items[0][key]))


@mutant("NEST-4", "blank:observation", "ring-rank1")
class WritesOneLevelDeep(RingBuffer):
    def put(self, target, index, values):
        super().put(target, index, {k: v for k, v in values.items() if k.count(".") < 2})


@mutant("NEST-5", "missing-key", STACK)
class DensifiesNumbersOnly(LazyStack):
    def densify(self):
        text = [key for key, value in self.items[0].items() if isinstance(value, str)]
        return LazyStack(self.exclude(text).items).densify()


@mutant("NEST-6", "raises:KeyError@publish", "local")
class CannotUpdateNestedKeysOfAStack(SubEnv):
    def publish(self, observation):
        for member in observation if isinstance(observation, tuple) else ():
            for key, value in member.items():
                if isinstance(value, dict):
                    raise KeyError(key)
        return super().publish(observation)


@mutant("NEST-6", "torn:observation", "shared")
class ExpandsTheFirstAgent(SubEnv):
    def publish(self, observation):
        if isinstance(observation, dict):
            observation = {"agents": (observation["agents"][0],) * 2}
        return super().publish(observation)


@mutant("NEST-7", "wrong-shape", "pipe")
class PadsToTheWidestAgent(SubEnv):
    def publish(self, observation):
        leaves = flatten(observation)
        width = max(len(leaf) for path, leaf in leaves.items() if path.endswith("pos"))
        return {
            p: np.resize(leaf, width) if p.endswith("pos") else leaf for p, leaf in leaves.items()
        }


@mutant("NEST-8", "missing-key", STACK)
class SelectsLeavesOnly(LazyStack):
    def select(self, keys):
        return LazyStack({k: v for k, v in item.items() if k in keys} for item in self.items)


@mutant("NEST-8", "wrong-value", STACK)
class SetsOnACopy(LazyStack):
    def set(self, key, values):
        if key not in self.items[0]:
            super().set(key, values)


@mutant("NEST-8", "wrong-count", STACK)
class TakesAMaskForPositions(LazyStack):
    def take(self, index):
        return super().take(index.astype(int) if isinstance(index, np.ndarray) else index)
