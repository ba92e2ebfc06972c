"""Buffers that lose, invent, change or share rows."""

import itertools

import numpy as np

from pytest_rlconform import Rows
from rlconform_reference import RingBuffer
from rlconform_reference.lean_buffer import LeanBuffer
from rlconform_reference.samplers import EpochBuffer, SliceBuffer

from . import mutant

RING, RINGS = "ring-rank1", "ring-*"


def converted(rows, convert):
    return Rows({key: convert(column) for key, column in rows.columns.items()}, rows.shape)


@mutant("RING-1", "stale:row", RING)
class DropsWhatPassesTheEdge(RingBuffer):
    def extend(self, rows):
        room = self.length - int(self.written) % self.length
        super().extend(rows.at(slice(room)))


@mutant("RING-1", "stale:row", RING)
class KeepsTheStartOfALongWrite(RingBuffer):
    def extend(self, rows):
        super().extend(rows.at(slice(self.length)))


@mutant("RING-1", "lost:row", RINGS)
class HoldsOneRowTooFew(RingBuffer):
    def __init__(self, length, lanes, seed):
        super().__init__(length - 1, lanes, seed)


@mutant("RING-1", "lost:row", "ring-rank2")
class LosesALaneOnceFull(RingBuffer):
    def extend(self, rows):
        lanes = [0, 0, 1] if self.written >= self.length else slice(None)
        super().extend(rows.at(lanes))


@mutant("RING-2", "crossed:episode", "slices")
class ChecksOnlyTheSecondStep(SliceBuffer):
    def slices(self):
        candidates = self.candidates()
        trajectories = self.columns["trajectory"][candidates]
        return candidates[trajectories[:, 0] == trajectories[:, 1]]


@mutant("RING-2", "broken:slice", "slices")
class GivesSlicesBackwards(SliceBuffer):
    def slices(self):
        return super().slices()[:, ::-1]


@mutant("RING-3", "crossed:write-position", "slices")
class GoesByPosition(SliceBuffer):
    def oldest_first(self):
        return np.arange(self.live().size)


@mutant("RING-4", "unsampled:row", "slices")
class CutsEpisodesAtTheEdge(SliceBuffer):
    def candidates(self):
        candidates = super().candidates()
        return candidates[candidates[:, 0] < candidates[:, -1]]


@mutant("RING-5", "cleared:row", RINGS)
class SamplesUpToItsGreatestFill(RingBuffer):
    def sample(self, count):
        written = self.written
        self.written = self.most = np.maximum(written, getattr(self, "most", 0))
        sample, self.written = super().sample(count), written
        return sample


@mutant("RING-5", "blank:row", RING)
class SamplesUnwrittenRows(RingBuffer):
    def sample(self, count):
        index = (self.generator.integers(self.length, size=count),)
        return Rows(self.columns, (self.length,)).at(index), index


@mutant("RING-6", "raises:ValueError@slices", "slices")
class RaisesOnAShortEpisode(SliceBuffer):
    def slices(self):
        if 1 in np.unique(self.live()["trajectory"], return_counts=True)[1]:
            raise ValueError("an episode is shorter than a slice")
        return super().slices()


@mutant("RING-6", "unsampled:row", "slices")
class SkipsEpisodesThatJustFit(SliceBuffer):
    def slices(self):
        slices, ids = super().slices(), self.live()["trajectory"]
        longer = slices[(ids[slices[:, :1]] == ids).sum(axis=1) > self.steps]
        return longer if longer.size else slices


@mutant("RING-7", "wrong:next_observation", "lean")
class FollowsTheLastRowWithItself(LeanBuffer):
    def following(self, position):
        at_the_edge = position == self.length - 1 and position not in self.aside
        return super().following(position - at_the_edge)


@mutant("RING-8", "unsampled:row", RING)
class NeverSamplesItsLastRow(RingBuffer):
    def sample(self, count):
        index = (self.generator.integers(self.live().size - 1, size=count),)
        return self.read(index), index


@mutant("RING-8", "unsampled:row", "ring-rank2")
class SamplesOneLane(RingBuffer):
    def sample(self, count):
        lanes, positions = super().sample(count)[1]
        return self.read((0 * lanes, positions)), (0 * lanes, positions)


@mutant("RING-8", "doubled:row", "epochs")
class DrawsEpochsWithReplacement(EpochBuffer):
    def shuffled(self):
        return self.generator.integers(self.live().size, size=self.live().size)


@mutant("DATA-2", "wrong:observation", RING)
class RoundsThroughSinglePrecision(RingBuffer):
    def extend(self, rows):
        def rounded(column):
            return column.astype("f4").astype("f8") if column.dtype == "f8" else column

        super().extend(rows | converted(rows.select("observation"), rounded))


@mutant("DATA-2", "wrong-dtype", RING)
class WidensIntegers(RingBuffer):
    def read(self, index):
        rows = super().read(index)
        return converted(rows, lambda c: c.astype(int) if c.dtype.kind in "iu" else c)


@mutant("DATA-4", "wrong-shape", RING)
class FlattensMatrices(RingBuffer):
    def extend(self, rows):
        super().extend(converted(rows, lambda c: c.reshape(len(c), -1) if c.ndim > 2 else c))


@mutant("DATA-4", "wrong-shape", RING)
class SqueezesAxesOfOne(RingBuffer):
    def extend(self, rows):
        super().extend(converted(rows, lambda c: c[..., 0] if c.shape[1:] == (1,) else c))


@mutant("NEST-6", "torn:observation", RING)
class GivesEachAgentTheFirstsValues(RingBuffer):
    def extend(self, rows):
        firsts = {key: rows[key.replace(".1.", ".0.")] for key in rows.columns}
        super().extend(rows | firsts)


@mutant("NEST-7", "missing-key", RING)
class KeepsOnlyKeysThatTheFirstAgentHas(RingBuffer):
    def extend(self, rows):
        shared = [key for key in rows.columns if key.replace(".1.", ".0.") in rows]
        super().extend(rows.select(*shared))


@mutant("END-3", "wrong:terminated", RING)
class StoresTruncationAsTermination(RingBuffer):
    def extend(self, rows):
        super().extend(rows | {"terminated": rows["terminated"] | rows["truncated"]})


@mutant("END-4", "wrong:next_observation", "lean")
class KeepsOnlyTerminalObservations(LeanBuffer):
    def ends_episode(self, row):
        return bool(row["terminated"])


@mutant("ALIAS-1", "overwritten:sample", RING)
class ReusesASamplesMemory(RingBuffer):
    def sample(self, count):
        rows, index = super().sample(count)
        reused = vars(self).setdefault(f"rewards_{count}", rows["reward"])
        reused[:] = rows["reward"]
        return rows | {"reward": reused}, index


@mutant("ALIAS-3", "modified:argument", RING)
class ClipsTheCallersRewards(RingBuffer):
    def extend(self, rows):
        super().extend(rows)
        rows["reward"].clip(-1, 1, out=rows["reward"])


@mutant("ALIAS-3", "modified:argument", RING)
class SortsTheCallersIndex(RingBuffer):
    def read(self, index):
        rows = super().read(index)
        if isinstance(index, np.ndarray):
            index.sort()
        return rows


@mutant("ALIAS-5", "shared:state", RING)
class CountsInItsClass(RingBuffer):
    count = np.zeros((), np.int64)

    def __init__(self, length, lanes, seed):
        super().__init__(length, lanes, seed)
        self.written = self.count
        self.clear()


@mutant("ALIAS-6", "shared:memory", "lean")
class KeepsTheCallersLastObservation(LeanBuffer):
    def extend(self, rows):
        super().extend(rows)
        newest = int(self.written - 1) % self.length
        self.aside[newest] = rows.select("next_observation").each()[-1]


@mutant("ALIAS-6", "blank:row", RING)
class SamplesOneRowAsAView(RingBuffer):
    def sample(self, count):
        rows, index = super().sample(count)
        return (self.live().at(slice(1)) if count == 1 else rows), index


@mutant("RET-1", "wrong:action", RING)
class AddsASingleStepWithoutItsAction(RingBuffer):
    def extend(self, rows):
        super().extend(rows | {"action": rows["action"] * (rows.size > 1)})


@mutant("SEED-1", "diverged:sample", RING)
class IgnoresItsSeed(RingBuffer):
    built = itertools.count()

    def __init__(self, length, lanes, seed):
        super().__init__(length, lanes, next(self.built))
