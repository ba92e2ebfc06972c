import numpy as np

from pytest_rlconform import Rows
from rlconform_reference import RingBuffer

from . import mutant

RINGS = "ring-*"


@mutant("WRITE-1", "stray:write", RINGS)
class WritesAMaskToTheFirstRows(RingBuffer):
    def write(self, index, rows):
        is_mask = isinstance(index, np.ndarray) and index.dtype == bool
        super().write(np.arange(index.sum()) if is_mask else index, rows)


@mutant("WRITE-1", "lost:write", "ring-rank1")
class CountsBackFromTheCapacity(RingBuffer):
    def write(self, index, rows):
        negative = isinstance(index, int) and index < 0
        self.put(
            Rows(self.columns, (self.length,)) if negative else self.live(), index, rows.columns
        )


@mutant("WRITE-2", "lost:write", RINGS)
class WritesNestedKeysToACopy(RingBuffer):
    def write_key(self, key, index, values):
        self.put(self.live().copy() if "." in key else self.live(), index, {key: values})


@mutant("WRITE-2", "stray:write", RINGS)
class AlsoWritesTheNextObservation(RingBuffer):
    def write_key(self, key, index, values):
        self.update(index, {name: values for name in self.columns if name.endswith(key)})


@mutant("WRITE-3", "misaddressed:read", "ring-rank2")
class ReturnsTheIndexByTimeFirst(RingBuffer):
    def sample(self, count):
        rows, index = super().sample(count)
        return rows, index[::-1]


@mutant("WRITE-4", "fill-dependent:write", RINGS)
class AssignsToACopyUntilFull(RingBuffer):
    def __setitem__(self, index, value):
        if self.written >= self.length or not isinstance(index, str):
            super().__setitem__(index, value)


@mutant("WRITE-5", "lost:write", RINGS)
class IndexesToACopy(RingBuffer):
    def __getitem__(self, index):
        return super().__getitem__(index) if isinstance(index, str) else self.read(index).columns


@mutant("WRITE-6", "stale:sample", RINGS)
class SamplesFromACache(RingBuffer):
    def sample(self, count):
        cached = vars(self).setdefault("cache", self.live().copy())
        _, index = super().sample(count)
        return cached.at(index), index


@mutant("WRITE-6", "stale:checkpoint", RINGS)
class SavesOnlyWhenRowsWereAdded(RingBuffer):
    def save(self, path):
        super().save(path)
        path.write_bytes(vars(self).setdefault(f"saved_{self.written}", path.read_bytes()))


@mutant("WRITE-6", "stale:other-process", RINGS)
class SharesACopy(RingBuffer):
    def share(self):
        pass


@mutant("WRITE-7", "partial:write", RINGS)
class WritesKeyByKey(RingBuffer):
    def put(self, target, index, values):
        for key, value in values.items():
            super().put(target, index, {key: value})
