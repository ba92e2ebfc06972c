"""Sub-envs that step at their own pace."""

from collections.abc import Callable, Sequence

from pytest_rlconform.core.rows import Array, Rows

from .sub_env import EnvMaker
from .vector_env import VectorEnv
from .workers import Worker


class InFlightError(RuntimeError):
    """The call does not fit the steps that are in flight. Nothing was changed."""


class AsyncEnv(VectorEnv):
    def __init__(
        self, makers: Sequence[EnvMaker], worker: Callable[[EnvMaker], Worker] = Worker
    ) -> None:
        super().__init__(makers, worker)
        self.in_flight: set[int] = set()

    def send(self, action: Array, envs: Sequence[int]) -> Rows:
        self.dispatch(action, self.chosen(envs), None)
        self.in_flight.update(envs)
        return Rows.of([])

    def receive(self, timeout: float | None = None) -> Rows:
        """The results that are ready, at least one. After a timeout they are all still due."""
        if not self.in_flight:
            raise InFlightError("no step is in flight")
        waiting = {self.workers[env]: env for env in sorted(self.in_flight)}
        envs = [waiting[worker] for worker in self.workers[0].ready(list(waiting), timeout)]
        if not envs:
            raise TimeoutError(f"no result within {timeout} s")
        self.in_flight.difference_update(envs)
        return self.gather(envs, "next_observation")

    def force_reset(self) -> Rows:
        """Reset every sub-env. Steps in flight finish first, and their results are dropped."""
        while self.in_flight:
            self.receive()
        return self.reset()

    def chosen(self, envs: Sequence[int] | None) -> Sequence[int]:
        envs = super().chosen(envs)
        if busy := self.in_flight.intersection(envs):
            raise InFlightError(f"sub-envs {sorted(busy)} are still stepping")
        return envs
