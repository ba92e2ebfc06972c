import numpy as np

from rlconform_reference.hindsight import Hindsight
from rlconform_reference.history import History
from rlconform_reference.returns import Advantage, NStep, last_steps

from . import mutant


@mutant("RET-1", "raises:IndexError@extend", "n-step")
class AddsAStepWithoutItsTimeDimension(History):
    def add(self, step):
        self.extend(step)


@mutant("RET-1", "differs:next_observation", "n-step")
class EndsWindowsWithEachCall(History):
    def extend(self, steps):
        super().extend(steps)
        self.cut()


@mutant("RET-2", "wrong:reward", "n-step")
class SumsAcrossTruncations(NStep):
    def spans(self, steps):
        return super().spans(steps | {"truncated": np.zeros(steps.shape, bool)})


@mutant("RET-2", "unset:terminated", "n-step")
class LeavesTheFlagBehind(NStep):
    def __call__(self, steps):
        return super().__call__(steps) | steps.select("terminated")


@mutant("RET-2", "wrong:next_observation", "n-step")
class LeavesTheNextObservationBehind(NStep):
    def __call__(self, steps):
        return super().__call__(steps) | steps.select("next_observation")


@mutant("RET-2", "wrong:discount", "n-step")
class DiscountsAShortWindowInFull(NStep):
    def __call__(self, steps):
        full = np.full(steps.shape, self.gamma**self.horizon)
        return super().__call__(steps) | {"discount": full}


@mutant("RET-2", "ignored:horizon", "n-step-request")
class IgnoresTheHorizon(NStep):
    def __init__(self, horizon, gamma):
        super().__init__(1, gamma)


@mutant("RET-3", "wrong:target-at-truncation", "advantage")
class TakesDoneForTerminated(Advantage):
    def bootstraps(self, steps):
        return super().bootstraps(steps) * ~steps["truncated"]


@mutant("RET-3", "wrong:target-at-termination", "advantage")
class BootstrapsWhenBothFlagsAreSet(Advantage):
    def bootstraps(self, steps):
        return np.where(steps["truncated"], steps["next_value"], super().bootstraps(steps))


@mutant("RET-4", "leaked:advantage", "advantage")
class BootstrapsFromTheNextEpisode(Advantage):
    def bootstraps(self, steps):
        following = np.concatenate([steps["value"][:, 1:], steps["next_value"][:, -1:]], axis=1)
        return super().bootstraps(steps | {"next_value": following})


@mutant("RET-5", "wrong:target", "advantage")
class CountsStepsInSixteenBits(Advantage):
    def carries(self, steps):
        return super().carries(steps) * (np.arange(steps.shape[1]).astype(np.int16) >= 0)


@mutant("RET-5", "wrong:reward", "n-step")
class CountsAWindowInEightBits(NStep):
    def spans(self, steps):
        return super().spans(steps).astype(np.uint8)


@mutant("RET-6", "wrong:reward", "hindsight")
class SwapsAchievedAndDesired(Hindsight):
    def __init__(self, reward):
        super().__init__(lambda achieved, desired: reward(desired, achieved))


@mutant("RET-6", "torn:next_observation", "hindsight")
class RelabelsOneObservationOnly(Hindsight):
    def __call__(self, steps):
        return super().__call__(steps) | steps.select("next_observation")


@mutant("RET-6", "past:goal", "hindsight")
class PicksTheEpisodesFirstGoal(Hindsight):
    def sources(self, steps):
        lasts = last_steps(steps)
        return np.stack([np.searchsorted(lane, lane) for lane in lasts])


@mutant("RING-4", "foreign:goal", "hindsight")
class PicksGoalsBeyondTheEpisode(Hindsight):
    def sources(self, steps):
        return np.full(steps.shape, steps.shape[1] - 1)


@mutant("RING-3", "wrong:reward", "n-step")
class RunsOnPastTheNewestStep(NStep):
    def spans(self, steps):
        spans = super().spans(steps)
        spans[:, -1] = self.horizon
        return spans


@mutant("RING-5", "invented:row", "n-step")
class KeepsItsLastStepsWhenCleared(History):
    def clear(self):
        self.columns = {
            key: column[:, -2:] for key, column in vars(self).get("columns", {}).items()
        }


@mutant("RING-8", "lost:row", "advantage")
class DropsTheLastMinibatch(History):
    def minibatches(self, rows, size, generator):
        return list(super().minibatches(rows, size, generator))[:-1]


@mutant("CKPT-6", "foreign:goal", "hindsight")
class JoinsTheUnfinishedEpisodeToTheNext(History):
    def cut(self):
        pass


@mutant("END-4", "wrong:next_observation", "n-step")
class BootstrapsFromTheResetObservation(History):
    def steps(self):
        steps = super().steps()
        steps["next_observation"][:, :-1] = steps["observation"][:, 1:]
        return steps


@mutant("DATA-4", "wrong-shape", "advantage")
class FlattensActions(History):
    def extend(self, steps):
        super().extend(steps | {"action": steps["action"].reshape(*steps.shape, -1)})


@mutant("ALIAS-3", "modified:argument", "n-step")
class DiscountsTheCallersRewards(History):
    def extend(self, steps):
        super().extend(steps)
        steps["reward"][...] *= 0.5


@mutant("ALIAS-6", "aliased:row", "n-step")
class KeepsTheCallersArrays(History):
    def extend(self, steps):
        first = not self.columns
        super().extend(steps)
        if first:
            self.columns = dict(steps.columns)
