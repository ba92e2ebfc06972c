from collections import defaultdict
from dataclasses import replace

import numpy as np

from rlconform_reference.normalize import Moments, Normalize
from rlconform_reference.wrappers import (
    ClipActions,
    EpisodeStatistics,
    FrameStack,
    NextStepAutoreset,
    StepLimit,
)

from . import mutant

UNKNOWN = "unknown-*"  # which has no model, like a user's own wrapper


def _with_final(layer, outcome, change):
    """What the layer's base class gives, but with another final observation."""
    converted = super(type(layer), layer).convert(outcome)
    return replace(converted, observation=change(converted)) if outcome.ended else converted


@mutant("WRAP-1", "wrong:episode", "statistics-next-step")
class CountsTheFillerStep(EpisodeStatistics):
    def step(self, action, envs):
        outcomes = super().step(action, envs)
        for outcome in outcomes:
            self.rewards[outcome.env] += [0.0] * (outcome.observation is None)
        return outcomes


@mutant("WRAP-1", "wrong:episode", "statistics-same-step")
class SkipsAStepAsIfItWereFiller(EpisodeStatistics):
    def advance(self, step):
        after_an_end = vars(self).setdefault("after_an_end", set())
        skipped = step.env in after_an_end and not step.ended
        (after_an_end.add if step.ended else after_an_end.discard)(step.env)
        return step if skipped else super().advance(step)


@mutant("WRAP-1", "missing-key", "statistics-same-step")
class ReportsTerminationsOnly(EpisodeStatistics):
    def advance(self, step):
        return super().advance(step) if step.terminated or not step.truncated else step


@mutant("WRAP-1", "wrong:log", "statistics-same-step")
class LogsOneEpisodeForEachStep(EpisodeStatistics):
    def step(self, action, envs):
        logged, outcomes = len(self.finished), super().step(action, envs)
        del self.finished[logged + 1 :]
        return outcomes


@mutant("WRAP-2", "wrong:observation", "normalize-same-step")
class CountsFirstObservationsTwice(Normalize):
    def convert(self, outcome):
        if outcome.ended:
            self.count(outcome.env, outcome.first)
        return super().convert(outcome)


@mutant("WRAP-2", "wrong:observation", "normalize-same-step")
class LearnsWhileFrozen(Normalize):
    def observe(self, env, observation):
        self.frozen = False
        return super().observe(env, observation)


@mutant("WRAP-2", "wrong:observation", "normalize-same-step")
class SavesNoCount(Normalize):
    def successor(self):
        new = super().successor()
        for moments in new.moments.values():
            moments.squares, moments.count = moments.squares / moments.count, 1
        return new


@mutant("WRAP-3", "stale:frame", "stack-same-step")
class KeepsFramesAcrossEpisodes(FrameStack):
    def begin(self, env):
        pass


@mutant("WRAP-3", "wrong:observation", "stack-same-step")
class StacksNewestFirst(FrameStack):
    def observe(self, env, observation):
        return {path: stack[::-1] for path, stack in super().observe(env, observation).items()}


@mutant("WRAP-4", "wrong:observation", "normalize+stack-*")
class StacksWhatLiesBeneathTheNormaliser(FrameStack):
    def __init__(self, inner, size):
        super().__init__(inner.inner if isinstance(inner, Normalize) else inner, size)


@mutant("WRAP-5", "wrong:action", "clip-*")
class ClipsFromAboveOnly(ClipActions):
    def clip(self, action):
        return np.minimum(action, self.limit)


def _first_as_final(outcome):
    return replace(outcome, observation=outcome.first) if outcome.ended else outcome


@mutant("END-1", "lost:final-observation", "stack-same-step")
class StacksTheFirstObservationAsFinal(FrameStack):
    def convert(self, outcome):
        return super().convert(_first_as_final(outcome))


@mutant("END-2", "wrong:final-observation", UNKNOWN)
class NormalisesTheFirstObservationAsFinal(Normalize):
    def convert(self, outcome):
        return super().convert(_first_as_final(outcome))


@mutant("END-2", "untransformed:final-observation", "normalize-same-step")
class LeavesTheFinalObservationRaw(Normalize):
    def convert(self, outcome):
        return _with_final(self, outcome, lambda _: outcome.observation)


@mutant("END-2", "wrong:final-observation", UNKNOWN)
class LeavesItRawBeneathAnotherWrapper(Normalize):
    def convert(self, outcome):
        return _with_final(self, outcome, lambda _: outcome.observation)


@mutant("END-2", "wrong-shape", UNKNOWN)
class JoinsTheFinalStackOnAnotherAxis(FrameStack):
    def convert(self, outcome):
        return _with_final(self, outcome, lambda done: {"": done.observation[""].T})


@mutant("END-2", "wrong:final-observation", UNKNOWN)
class ClearsTheStackBeforeTheFinalObservation(FrameStack):
    def convert(self, outcome):
        if outcome.ended:
            self.begin(outcome.env)
        return super().convert(outcome)


@mutant("END-3", "wrong:terminated", UNKNOWN)
class FoldsTheFlags(FrameStack):
    def advance(self, step):
        return replace(step, terminated=step.ended)


@mutant("END-3", "wrong:truncated", "limit-*")
class ReplacesTheEnvsTruncation(StepLimit):
    def advance(self, step):
        return super().advance(replace(step, truncated=False))


@mutant("END-6", "wrong:truncated", "limit-*")
class EndsAStepLate(StepLimit):
    def begin(self, env):
        self.steps[env] = -1


@mutant("END-6", "wrong:terminated", "limit-*")
class EndsAsATermination(StepLimit):
    def advance(self, step):
        limited = super().advance(step)
        return replace(limited, terminated=step.terminated or limited.truncated != step.truncated)


@mutant("END-6", "wrong:group", "limit-*")
class LeavesAgentGroupsRunning(StepLimit):
    def advance(self, step):
        return super().advance(replace(step, info=step.info | {"group.red.done": step.ended}))


@mutant("END-7", "wrong:episode", "statistics-next-step")
class ReportsOneEpisodeForEachStep(EpisodeStatistics):
    def step(self, action, envs):
        outcomes = super().step(action, envs)
        ended = [outcome for outcome in outcomes if outcome.ended]
        for outcome in ended[1:]:
            outcome.info["episode.return"] = ended[0].info["episode.return"]
        return outcomes


@mutant("RESET-1", "lost:action", "statistics-next-step")
class StaysArmedAfterAReset(NextStepAutoreset):
    def begin(self, env):
        pass


@mutant("RESET-3", "disturbed:episode", "statistics-*")
class PartialResetClearsAllTotals(EpisodeStatistics):
    def reset(self, envs):
        self.rewards = defaultdict(list)
        return super().reset(envs)


@mutant("RESET-3", "disturbed:observation", UNKNOWN)
class PartialResetClearsAllFrames(FrameStack):
    def reset(self, envs):
        self.frames.clear()
        return super().reset(envs)


@mutant("RESET-3", "wrong:observation", "normalize-same-step")
class PartialResetClearsAllStatistics(Normalize):
    def reset(self, envs):
        self.moments.clear()
        return super().reset(envs)


@mutant("RESET-5", "leftover:episode", "statistics-next-step")
class OnlyAnEndClearsTheTotals(EpisodeStatistics):
    def reset(self, envs):
        running = dict(self.rewards)
        outcomes = super().reset(envs)
        self.rewards |= running
        return outcomes


@mutant("ALIAS-1", "overwritten:observation", UNKNOWN)
class ReturnsOneDictEveryStep(FrameStack):
    def observe(self, env, observation):
        reused = vars(self).setdefault(f"reused{env}", {})
        reused.update(super().observe(env, observation))
        return reused


@mutant("ALIAS-3", "modified:action", "clip-*")
class ClipsInPlace(ClipActions):
    def clip(self, action):
        return np.clip(action, -self.limit, self.limit, out=action)


_SHARED_MOMENTS = defaultdict(Moments)


@mutant("ALIAS-5", "shared:observation", UNKNOWN)
class SharesStatisticsBetweenInstances(Normalize):
    def __init__(self, inner):
        super().__init__(inner)
        _SHARED_MOMENTS.clear()
        self.moments = _SHARED_MOMENTS


@mutant("ALIAS-5", "modified:space", UNKNOWN)
class RewritesTheWrappedSpace(Normalize):
    def __init__(self, inner):
        super().__init__(inner)
        inner.space.update(self.space)


@mutant("DATA-3", "out-of-bounds", "normalize-same-step")
class DeclaresPositiveValues(Normalize):
    def normalized_bounds(self, bounds):
        return super().normalized_bounds(bounds)._replace(low=0 * bounds.low)


@mutant("DATA-3", "wrong-dtype", UNKNOWN)
class KeepsTheEnvsDtype(Normalize):
    def normalized_bounds(self, bounds):
        return super().normalized_bounds(bounds)._replace(dtype=bounds.dtype)


@mutant("DATA-3", "out-of-bounds", "stack-same-step")
class RepeatsEachBoundInPlace(FrameStack):
    def stacked_bounds(self, bounds):
        shape = (self.size, *bounds.low.shape)
        low, high = (np.repeat(side, self.size).reshape(shape) for side in bounds[:2])
        return bounds._replace(low=low, high=high)


@mutant("NEST-4", "wrong-shape", "stack-same-step")
class StacksTheFirstLeafOnly(FrameStack):
    def observe(self, env, observation):
        return observation | {"arm": super().observe(env, observation)["arm"]}


@mutant("STEP-6", "wrong:truncated", "limit-*")
class CountsStepsThatWereNotTaken(StepLimit):
    def step(self, action, envs):
        for env in self.steps.keys() - set(envs):
            self.steps[env] += 1
        return super().step(action, envs)
