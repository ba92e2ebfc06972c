"""Pools that differ from the reference's and break no rule."""

from rlconform_reference.pool import OutOfOrderError, Pool

from . import backend_with


class RefusesAResetInFlight(Pool):
    def start(self, envs=None):
        if self.ready.keys() & set(self.chosen(envs)):
            raise OutOfOrderError("receive first")
        super().start(envs)


class NewestOfABatchFirst(Pool):
    def receive(self, count=2):
        rows = super().receive(count)
        return rows.at(slice(None, None, -1)) if count < self.size else rows


POOL_REFUSES = backend_with(RefusesAResetInFlight, "pool-async")
POOL_REORDERS = backend_with(NewestOfABatchFirst, "pool-async")
