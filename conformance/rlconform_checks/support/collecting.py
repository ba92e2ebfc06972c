"""Run a collector, and judge what it delivered against what the envs say that they did."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from pytest_rlconform.core.judges import Transition, judge_rows, judge_streams, streams
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import Case, Needs, needs, param
from pytest_rlconform.core.outcomes import Violation, require
from pytest_rlconform.core.policy import Policy
from pytest_rlconform.core.probe import Probe
from pytest_rlconform.core.progress import wait_until
from pytest_rlconform.core.roles import Collector, CollectorPlan
from pytest_rlconform.core.roles.collector import Option
from pytest_rlconform.core.rows import Rows
from pytest_rlconform.core.traits import Trait

Verdict = TypeVar("Verdict")
STEPS = CollectorPlan.steps  # of each sub-env in a batch, unless a check says otherwise
TWO_BATCHES_THEN_HELD = Probe(free_steps=2 * STEPS)
_WRITE_SECONDS = 1.0
_QUIET_SECONDS = 0.1


def using(*options: Option, marks: Sequence[Needs] = ()) -> Case:
    """A case that turns these options on, for the variants that have them."""
    name = "-".join(option.name.lower().replace("_", "-") for option in options)
    return param(set(options), id=name, marks=[needs(*options), *marks])


def writing(owned: Sequence[Needs] = ()) -> list[Case]:
    """Cases of who gets a batch: the caller, where it can, and the collector's own buffer."""
    return [
        param("none", id="yielded", marks=needs(Trait.YIELDS)),
        param("batch", id="owned", marks=[needs(Trait.OWNS_BUFFER), *owned]),
    ]


class Collection:
    """`options` are fields of the plan. Only the last sub-env stages the probe's failure."""

    def __init__(
        self,
        make: Maker[Collector],
        probe: Probe | None = None,
        policy: Policy | None = None,
        size: int | None = None,
        **options: Any,
    ) -> None:
        self.make, self.rig = make, make.rig
        self.probe = replace(make.fitted(probe or Probe()), rig=self.rig)
        self.policy = policy or Policy(self.probe)
        self.envs = range(size or make.size)
        probes = self.probe.times(len(self.envs))
        probes[:-1] = [replace(healthy, fails_after=None) for healthy in probes[:-1]]
        self.plan = CollectorPlan(probes, self.policy, **options)
        self.collector = make(self.plan)
        self.batches: list[Rows] = []
        self.collections = 0
        self.started = False
        # A check whose options change the rows on purpose replaces this, to change them back.
        self.restore: Callable[[Rows], Rows] = lambda rows: rows

    def collect(self, batches: int = 3) -> None:
        for _ in range(batches):
            batch = self.collector.collect()
            self.collections += 1
            if batch is not None:
                self.batches.append(batch.copy())

    def collect_until(self, done: Callable[[], bool], limit: int = 60) -> bool:
        """Sub-envs that run at their own pace need no fixed number of batches to get somewhere."""
        for _ in range(limit):
            if done():
                return True
            self.collect(1)
        return done()

    def collect_in_background(self) -> None:
        """Start, and return when every sub-env is at its gate and its steps should be stored."""
        expected = self.probe.free_steps * len(self.envs)
        if self.collector.overshoot:  # then the last batch may stay short of its count
            expected -= self.collector.batch_size
        self.rig.hold(self.envs)
        self.started = True
        self.collector.start()
        wait_until(lambda: self.rows().size >= expected, f"{expected} rows in the buffer")

    def collect_and_hold_prefetching(self) -> Sequence[int]:
        """Collect the probes' free steps. Returns the sub-envs that are held in a next batch."""
        held = self.envs if self.make.has(Trait.PREFETCHES) else ()
        self.rig.hold(held)
        self.collect(self.probe.free_steps * len(self.envs) // self.collector.batch_size)
        return held

    def let_workers_run_ahead(self) -> None:
        """Wait until they have gone as far as they will, so that no race decides the verdict."""
        last = None
        while self.make.has(Trait.PREFETCHES) and last != (last := self.steps_taken()):
            time.sleep(_QUIET_SECONDS)

    def steps_taken(self) -> list[int]:
        return [len(self.rig.steps(env)) for env in self.envs]

    def rows(self) -> Rows:
        return Rows.concatenate(self.batches) if self.batches else self.collector.stored().copy()

    def settled(self, judge: Callable[[Rows], Verdict]) -> Verdict:
        """Judge the rows. If a writer may be at work, a fault counts only once it has lasted."""
        racing = not self.batches and (self.started or self.make.has(Trait.RUNS_AHEAD))
        deadline = time.monotonic() + _WRITE_SECONDS
        while racing and time.monotonic() < deadline:
            try:
                return judge(self.rows())
            except Violation:
                time.sleep(0.1)
        return judge(self.rows())

    def judge(self, *, resets: bool = False) -> list[Transition]:
        """Every row is true, and each sub-env's stream is whole."""
        return self.settled(lambda rows: self._judge(rows, resets))

    def _judge(self, rows: Rows, resets: bool) -> list[Transition]:
        require(rows.size, "lost:row", "the collector delivered no rows")
        transitions = judge_rows(self.restore(rows), self.probe)
        judge_streams(transitions, resets=resets)
        if not resets:
            self.judge_against_envs(transitions)
            self._judge_count(rows.size)
        return transitions

    def judge_against_envs(self, transitions: list[Transition]) -> None:
        by_env = streams(transitions)
        exact = not self.started and not self.make.has(Trait.RUNS_AHEAD)
        for env in self.envs:
            taken, delivered = self.rig.steps(env), by_env.get(env, [])
            for step, transition in zip(taken, delivered, strict=False):
                message = f"row {transition.row}: expected {step.start}; got {transition.start}"
                require(step.start == transition.start, "lost:row", message)
            message = f"sub-env {env} took {len(taken)} steps, and {len(delivered)} were delivered"
            require(len(delivered) <= len(taken), "invented:row", message)
            require(len(delivered) == len(taken) or not exact, "lost:row", message)

    def _judge_count(self, count: int) -> None:
        if self.started:
            return
        least = self.collections * self.collector.batch_size
        most = least + self.collections * self.collector.overshoot
        asked = f"{least}" if least == most else f"{least} to {most}"
        message = f"{self.collections} batches delivered {count} rows, expected {asked}"
        require(least <= count <= most, "wrong-count", message)
