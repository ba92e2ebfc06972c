"""Buffers that differ from the reference's and break no rule."""

import numpy as np

from rlconform_reference import RingBuffer
from rlconform_reference.lean_buffer import LeanBuffer
from rlconform_reference.priorities import PrioritisedBuffer
from rlconform_reference.samplers import EpochBuffer, SliceBuffer

from . import backend_with


class SamplesDistinctRows(RingBuffer):
    def sample(self, count):
        size = self.live().size
        index = (self.generator.choice(size, count, replace=count > size),)
        return self.read(index), index


class DrawsOneRowFromEachStratum(PrioritisedBuffer):
    def sample(self, count):
        chances = self.chances()
        points = (np.arange(count) + self.generator.random(count)) / count
        index = np.unravel_index(chances.cumsum().searchsorted(points), chances.shape)
        return self.read(index), index


class RunsEpochsNewestFirst(EpochBuffer):
    def shuffled(self):
        return np.arange(self.live().size)[::-1]


class DrawsAnEpisodeFirst(SliceBuffer):
    def sample(self, count):
        slices = self.slices()
        ids = self.columns["trajectory"][slices[:, 0]]
        chances = 1 / (ids[:, None] == ids).sum(axis=1)
        index = (self.generator.choice(slices, count, p=chances / chances.sum()),)
        return self.read(index), index


class SetsEveryNextObservationAside(LeanBuffer):
    def ends_episode(self, row):
        return True


BUFFER_DISTINCT = backend_with(SamplesDistinctRows, "ring-rank1")
BUFFER_STRATIFIED = backend_with(DrawsOneRowFromEachStratum, "prioritised-rank?")
BUFFER_IN_ORDER = backend_with(RunsEpochsNewestFirst, "epochs")
BUFFER_BY_EPISODE = backend_with(DrawsAnEpisodeFirst, "slices")
BUFFER_ASIDE = backend_with(SetsEveryNextObservationAside, "lean")
