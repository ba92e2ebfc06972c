import numpy as np

from rlconform_reference import LazyStack

from . import mutant

STACK = "lazy-stack"


def _rewritten(stack, rewrite):
    return [{key: rewrite(value) for key, value in item.items()} for item in stack.items]


@mutant("NEST-2", "missing-key", STACK)
class TakesZeroForAbsent(LazyStack):
    def members(self):
        return [{k: v for k, v in item.items() if np.any(v)} for item in self.items]


@mutant("NEST-3", "wrong-value", STACK)
class JoinsInTheFirstStacksType(LazyStack):
    def concatenate(self, other):
        types = {key: np.asarray(value).dtype for key, value in self.items[0].items()}
        cast = [{k: np.asarray(v).astype(types[k]) for k, v in row.items()} for row in other.items]
        return LazyStack(self.items + cast)


@mutant("NEST-5", "missing-key", STACK)
class PadsNumbersOnly(LazyStack):
    def pad(self, count):
        text = [key for key, value in self.items[0].items() if isinstance(value, str)]
        return LazyStack(self.exclude(text).items).pad(count)


@mutant("NEST-5", "wrong-value", STACK)
class AssignsNumbersOnly(LazyStack):
    def assign(self, index, source):
        super().assign(index, source.exclude(["name"]))


@mutant("NEST-8", "wrong-count", STACK)
class DropsTheRemainder(LazyStack):
    def split(self, size):
        return super().split(size)[: len(self.items) // size]


@mutant("DATA-1", "wrong-dtype", STACK)
class SavesDoublesAsSingles(LazyStack):
    def save(self, path):
        narrowed = _rewritten(self, lambda v: v.astype("float32") if v.dtype == float else v)
        LazyStack(narrowed).save(path)


@mutant("DATA-4", "wrong-shape", STACK)
class SqueezesLeaves(LazyStack):
    def members(self):
        return _rewritten(self, np.squeeze)


@mutant("DATA-5", "stale:sent", STACK)
class PicklesWhatItFirstPacked(LazyStack):
    def __reduce__(self):
        return LazyStack, (vars(self).setdefault("packed", self.clone().items),)


@mutant("CKPT-4", "missing-key", STACK)
class SavesNoEmptyArray(LazyStack):
    def save(self, path):
        empty = [key for key, value in self.items[0].items() if not np.size(value)]
        LazyStack(self.exclude(empty).items).save(path)


@mutant("CKPT-4", "missing-key", STACK)
class SavesNoEmptyGroup(LazyStack):
    def save(self, path):
        empty = [key for key, value in self.items[0].items() if isinstance(value, dict)]
        LazyStack(self.exclude(empty).items).save(path)


@mutant("ALIAS-3", "modified:argument", STACK)
class JoinsInPlace(LazyStack):
    def concatenate(self, other):
        self.items += other.items
        return self


@mutant("ALIAS-4", "shared-memory", STACK)
class ClonesNoArray(LazyStack):
    def clone(self):
        return LazyStack(self.items)
