"""Buffers whose checkpoints leave something out."""

import numpy as np

from rlconform_reference import RingBuffer
from rlconform_reference.lean_buffer import LeanBuffer
from rlconform_reference.priorities import PrioritisedBuffer
from rlconform_reference.samplers import EpochBuffer, SliceBuffer

from . import mutant

RING, PRIORITISED = "ring-rank1", "prioritised-rank1"


def without(state, name):
    return {key: value for key, value in state.items() if key != name}


@mutant("CKPT-1", "lost:row", "lean")
class SavesAFullRingAsEmpty(LeanBuffer):
    def state(self):
        return super().state() | {"written": np.array(self.written * (self.written != self.length))}


@mutant("CKPT-1", "invented:row", RING)
class KeepsItsOwnRowsOnLoading(RingBuffer):
    def restore(self, state):
        super().restore(without(state, "columns") if self.columns else state)


@mutant("CKPT-1", "lost:row", RING)
class NeverSavesOverAFile(RingBuffer):
    def save(self, path):
        if not path.exists():
            super().save(path)


@mutant("CKPT-1", "wrong:weight", PRIORITISED)
class ForgetsItsHighestPriority(PrioritisedBuffer):
    def state(self):
        return without(super().state(), "highest")


@mutant("CKPT-1", "wrong:weight", PRIORITISED)
class ForgetsANewBeta(PrioritisedBuffer):
    def state(self):
        return without(super().state(), "beta")


@mutant("CKPT-2", "stale:row", RING)
class ResumesAtTheFirstRow(RingBuffer):
    def state(self):
        return super().state() | {"written": np.array(min(self.written, self.length))}


@mutant("CKPT-2", "wrong:counter", RING)
class ResumesWithAnExtraLap(RingBuffer):
    def restore(self, state):
        super().restore(state)
        self.written += self.length * (self.written > self.length)


@mutant("CKPT-3", "diverged:sample", RING)
class ForgetsItsGenerator(RingBuffer):
    def state(self):
        return without(super().state(), "generator")


@mutant("CKPT-3", "diverged:sample", "epochs")
class RestartsItsEpoch(EpochBuffer):
    def state(self):
        return without(super().state(), "remaining")


@mutant("CKPT-4", "missing-key", RING)
class SkipsEntriesOfNoSize(RingBuffer):
    def state(self):
        return super().state() | {"columns": {k: v for k, v in self.columns.items() if v.size}}


@mutant("CKPT-4", "wrong:observation", RING)
class SavesOneTextForAllRows(RingBuffer):
    def state(self):
        state = super().state()
        for column in state["columns"].values():
            if column.dtype == object:
                column[:] = column[0]
        return state


@mutant("CKPT-5", "unpicklable", RING)
class PicklesItsLock(RingBuffer):
    def __getstate__(self):
        return vars(self)


@mutant("CKPT-5", "lost:row", RING)
class SharesRowsButNotItsPosition(RingBuffer):
    def attach(self):
        super().attach()
        self.written = self.written.copy()


@mutant("CKPT-6", "unsampled:slice", "slices")
class DropsTheUnfinishedEpisodesSlices(SliceBuffer):
    def candidates(self):
        candidates = super().candidates()
        first_new = vars(self).get("loaded_at", -1) % self.length
        joins = (candidates[:, 1:] == first_new).any(axis=1) & ("loaded_at" in vars(self))
        return candidates[~joins]

    def restore(self, state):
        super().restore(state | {"loaded_at": int(state["written"])})


@mutant("CKPT-6", "wrong:next_observation", "lean")
class ForgetsTheNewestNextObservation(LeanBuffer):
    def state(self):
        state, newest = super().state(), int(self.written - 1) % self.length
        for value in state["aside"].get(newest, {}).values():
            value[...] = 0
        return state


@mutant("ALIAS-4", "shared:memory", RING)
class AdoptsTheStateThatItLoads(RingBuffer):
    def restore(self, state):
        vars(self).update(state)


@mutant("ALIAS-4", "shared:memory", PRIORITISED)
class AdoptsThePrioritiesThatItLoads(PrioritisedBuffer):
    def restore(self, state):
        super().restore(state)
        self.priorities = state["priorities"]
