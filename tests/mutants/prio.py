"""Prioritised buffers with the wrong frequencies or weights."""

import numpy as np

from rlconform_reference.priorities import PrioritisedBuffer

from . import mutant

SINGLE, VECTOR = "prioritised-rank1", "prioritised-rank2"


@mutant("PRIO-1", "wrong:frequency", SINGLE)
class SquaresItsChances(PrioritisedBuffer):
    def chances(self):
        return super().chances() ** 2 / (super().chances() ** 2).sum()


@mutant("PRIO-1", "wrong:frequency", SINGLE)
class IgnoresAlpha(PrioritisedBuffer):
    def prioritise(self, index, priorities):
        super().prioritise(index, priorities ** (1 / self.alpha))


@mutant("PRIO-1", "wrong:frequency", VECTOR)
class PrioritisesTheFirstLaneOnly(PrioritisedBuffer):
    def prioritise(self, index, priorities):
        super().prioritise((0 * index[0], index[1]), priorities)


@mutant("PRIO-2", "wrong:frequency", SINGLE)
class AppliesAlphaTwiceToNewRows(PrioritisedBuffer):
    def welcome(self, positions):
        self.priorities[..., positions] = self.highest**self.alpha


@mutant("PRIO-2", "wrong:frequency", SINGLE)
class GivesNewRowsTheHighestStored(PrioritisedBuffer):
    def welcome(self, positions):
        self.priorities[..., positions] = max(self.priorities.max(), 1)


@mutant("PRIO-2", "wrong:frequency", SINGLE)
class RemembersItsHighestWhenCleared(PrioritisedBuffer):
    def clear(self):
        self.written[...] = 0


@mutant("PRIO-3", "wrong:weight", SINGLE)
class NormalisesByItsFirstPriority(PrioritisedBuffer):
    def weights(self, index):
        return (self.priorities[index] / min(self.priorities[index].min(), 1)) ** (
            -self.alpha * self.beta
        )


@mutant("PRIO-3", "wrong:weight", SINGLE)
class WeighsWithoutAlpha(PrioritisedBuffer):
    def weights(self, index):
        return super().weights(index) ** (1 / self.alpha)


@mutant("PRIO-4", "unsampled:row", SINGLE)
class WelcomesOnlyTheLastRowOfAWrite(PrioritisedBuffer):
    def welcome(self, positions):
        super().welcome(positions[-1:])


@mutant("PRIO-4", "unsampled:row", VECTOR)
class WelcomesOnlyTheFirstLane(PrioritisedBuffer):
    def welcome(self, positions):
        self.priorities[0, positions] = self.highest


@mutant("PRIO-5", "ignored:beta", VECTOR)
class KeepsItsBetaWithLanes(PrioritisedBuffer):
    def set_beta(self, beta):
        if self.lanes is None:
            super().set_beta(beta)


@mutant("PRIO-5", "ignored:alpha", SINGLE)
class KeepsItsFirstAlpha(PrioritisedBuffer):
    def __setattr__(self, name, value):
        if name != "alpha":
            super().__setattr__(name, value)


@mutant("PRIO-5", "ignored:normalising", VECTOR)
class NormalisesByTheBatch(PrioritisedBuffer):
    def weights(self, index):
        return super().weights(index) / super().weights(index).max()


@mutant("ALIAS-3", "modified:argument", SINGLE)
class RaisesTheCallersPriorities(PrioritisedBuffer):
    def prioritise(self, index, priorities):
        super().prioritise(index, priorities)
        np.power(priorities, self.alpha, out=priorities)
