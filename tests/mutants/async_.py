import threading

import numpy as np

from rlconform_reference import AsyncCollector, AsyncEnv, Collector

from . import mutant

PIPE, COLLECTOR = "async-pipe", "async-collector-pipe"


@mutant("ASYNC-1", "stale:observation", PIPE)
class ResetsOverStepsInFlight(AsyncEnv):
    def reset(self, envs=None):
        self.in_flight.clear()
        return super().reset(envs)


@mutant("ASYNC-1", "raises:InFlightError@receive", PIPE)
class ForgetsItsStepsWhenItRefuses(AsyncEnv):
    def reset(self, envs=None):
        try:
            return super().reset(envs)
        finally:
            self.in_flight.clear()


@mutant("ASYNC-2", "raises:InFlightError@chosen", COLLECTOR)
class DrainsOnce(AsyncCollector):
    def reset(self):
        if self.env.in_flight:
            self.env.receive()
        self.begin(self.env.reset())


@mutant("ASYNC-2", "not-reset", "collector-local")
class ResetsOnlyTheFirstTime(Collector):
    def reset(self):
        if not self.current:
            super().reset()


@mutant("ASYNC-3", "restarted:observation", COLLECTOR)
class KeepsItsObservationsOverAReset(AsyncCollector):
    def reset(self):
        before = dict(self.current)
        super().reset()
        self.current.update(before)


@mutant("ASYNC-3", "joined:statistic", "collector-local")
class KeepsItsRewardsOverAReset(Collector):
    def reset(self):
        before = dict(self.rewards)
        super().reset()
        self.rewards.update(before)


@mutant("ASYNC-4", "swapped:observation", PIPE)
class AssumesResultsComeInOrder(AsyncEnv):
    def receive(self, timeout=None):
        oldest = sorted(self.in_flight)
        results = super().receive(timeout)
        return results | {"env": np.array(oldest[: results.size])}


@mutant("ASYNC-5", "hang", "async-local")
class WaitsForNothing(AsyncEnv):
    def receive(self, timeout=None):
        if not self.in_flight:
            threading.Event().wait()
        return super().receive(timeout)


@mutant("ASYNC-6", "raises:InFlightError@receive", PIPE)
class DrainsForAnyReset(AsyncEnv):
    def reset(self, envs=None):
        while self.in_flight:
            self.receive()
        return super().reset(envs)


@mutant("ASYNC-7", "stale:observation", PIPE)
class GivesUpOnATimeout(AsyncEnv):
    def receive(self, timeout=None):
        try:
            return super().receive(timeout)
        except TimeoutError:
            self.in_flight.clear()
            raise


@mutant("ASYNC-8", "refused", PIPE)
class CannotForceAReset(AsyncEnv):
    def force_reset(self):
        return self.reset()
