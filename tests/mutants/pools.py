import threading

import numpy as np

from pytest_rlconform import Rows
from rlconform_reference.pool import Cart, Pool

from . import mutant

POOL, ASYNC, LIVES = "pool", "pool-async", "pool-lives"


@mutant("STEP-1", "differs-alone", POOL)
class SharesOneGenerator(Pool):
    def start(self, envs=None):
        for cart in self.carts:
            cart.random = self.carts[0].random
        super().start(envs)


@mutant("STEP-1", "wrong-filler", POOL)
class RewardsTheRestart(Cart):
    def stand_up(self):
        return super().stand_up() | {"reward": 1.0}


@mutant("STEP-2", "wrong-action", POOL)
class SortsTheIdsAndNotTheActions(Pool):
    def send(self, action, envs=None):
        super().send(action, envs and sorted(envs))


@mutant("STEP-6", "wrong-value", POOL)
class StepsTheOthersToo(Pool):
    def step(self, action, envs=None):
        for env in set(range(self.size)) - set(self.chosen(envs)):
            self.carts[env].state = self.carts[env].state + 0.06
        return super().step(action, envs)


@mutant("END-1", "lost:final-observation", POOL)
class ShowsTheNextStart(Cart):
    def step(self, action):
        row = super().step(action)
        return row | {"observation": np.zeros(4, np.float32)} if self.ended else row


@mutant("END-3", "lost:terminated", POOL)
class TruncationHidesAFall(Cart):
    def row(self, reward, *, terminated, truncated):
        return super().row(reward, terminated=terminated and not truncated, truncated=truncated)


@mutant("END-3", "limit-ignored", LIVES)
class CountsTheLimitForEachLife(Cart):
    def stand_up(self):
        self.limit = vars(self).setdefault("given", self.limit) + self.elapsed
        return super().stand_up()


@mutant("END-7", "limit-ignored", POOL)
class NeverEndsInTheFirstStep(Cart):
    def __init__(self, seed, limit, lives):
        super().__init__(seed, max(limit, 2), lives)


@mutant("RESET-1", "restarted", POOL)
class KeepsThePendingReset(Pool):
    def reset(self, envs=None, seed=None):
        pending = [cart for cart in self.carts if cart.ended and cart.elapsed]
        rows = super().reset(envs, seed)
        for cart in pending:
            cart.ended = True
        return rows


@mutant("RESET-2", "restarted", POOL)
class RestartsTogether(Pool):
    def step(self, action, envs=None):
        if any(cart.ended for cart in self.carts):
            for cart in self.carts:
                cart.ended = True
        return super().step(action, envs)


@mutant("RESET-4", "missing-key", POOL)
class PartialResetHasNoInfo(Pool):
    def reset(self, envs=None, seed=None):
        rows = super().reset(envs, seed)
        return rows if envs is None else rows.select("observation", "env")


@mutant("RESET-5", "not-fresh", POOL)
class IgnoresALaterSeed(Pool):
    def reset(self, envs=None, seed=None):
        return super().reset(envs)


@mutant("RESET-5", "not-fresh", LIVES)
class ResetGoesOnWithTheGame(Cart):
    def reset(self):
        return self.stand_up() if self.lives and self.elapsed < self.limit else super().reset()


@mutant("SEED-1", "not-repeatable", POOL)
class IgnoresTheSeed(Cart):
    def seed(self, seed):
        super().seed(None)


@mutant("SEED-2", "same-stream", POOL)
class SeedsAllAlike(Pool):
    def seeds(self, seed):
        return [seed] * self.size


@mutant("SEED-5", "repeated-start", POOL)
class ReseedsEachEpisode(Cart):
    def stand_up(self):
        self.seed(vars(self).setdefault("first", self.random.integers(1000)))
        return super().stand_up()


@mutant("ALIAS-1", "overwritten", POOL)
class ReusesItsOutput(Pool):
    def receive(self, count=2):
        rows = super().receive(count)
        output = vars(self).setdefault("output", rows["observation"])
        output[...] = rows["observation"]
        return rows | {"observation": output}


@mutant("ALIAS-3", "modified:argument", POOL)
class ClearsTheActions(Pool):
    def send(self, action, envs=None):
        super().send(action, envs)
        action[...] = 0


@mutant("ASYNC-1", "stale:step", ASYNC)
class DeliversStepsFromBeforeTheReset(Pool):
    def start(self, envs=None):
        before = dict(self.ready)
        super().start(envs)
        self.ready |= before


@mutant("ASYNC-4", "not-restarted", ASYNC)
class LabelsResultsInOrder(Pool):
    def receive(self, count=2):
        rows = super().receive(count)
        return rows | {"env": np.sort(rows["env"])}


@mutant("ASYNC-5", "wrong-env", ASYNC)
class InventsResults(Pool):
    def receive(self, count=2):
        return super().receive(count) if self.ready else Rows({"env": np.zeros(2, int)}, (2,))


@mutant("ASYNC-6", "restarted", ASYNC)
class StartsAllSubEnvs(Pool):
    def start(self, envs=None):
        super().start()


@mutant("LIFE-1", "accepted", POOL)
class PoolDropsSpareActions(Pool):
    def send(self, action, envs=None):
        super().send(action[: self.size], envs)


@mutant("LIFE-2", "raises:AttributeError@close", POOL)
class CannotCloseTwice(Pool):
    def close(self):
        del self.ready


@mutant("LIFE-3", "leaked:threads", POOL)
class LeavesAThread(Pool):
    def close(self):
        threading.Thread(target=threading.Event().wait, daemon=True).start()
