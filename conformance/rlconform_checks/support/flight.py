"""Keep an exact number of steps in flight, and judge each result against its own step."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from pytest_rlconform.core.actions import action_for
from pytest_rlconform.core.judges import judge_effect, judge_restart
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.outcomes import require
from pytest_rlconform.core.probe import LONG, Effect, Probe
from pytest_rlconform.core.rig import Rig
from pytest_rlconform.core.roles import AsyncEnv
from pytest_rlconform.core.rows import Rows
from pytest_rlconform.core.stamp import Stamp

from .stepping import one_row_each

_POLL_SECONDS, _POLLS_STILL = 0.01, 4


@contextmanager
def released_one_by_one(rig: Rig, held: Sequence[int]) -> Iterator[None]:
    """Let one held step finish each time that the code in this block waits.

    A call that drains therefore gets its results one at a time, and a call that does not wait
    finds them all still in flight.
    """
    caller, over = threading.get_ident(), threading.Event()

    def position() -> tuple[object, int]:
        frame = sys._current_frames()[caller]
        return frame.f_code, frame.f_lasti

    def release() -> None:
        for env in held:
            last, still = None, 0
            while still < _POLLS_STILL and not over.wait(_POLL_SECONDS):
                now = position()
                last, still = now, still + 1 if now == last else 0
            rig.release([env])
            while rig.is_held(env) and not over.wait(_POLL_SECONDS):
                pass

    thread = threading.Thread(target=release, daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()


class Flight:
    def __init__(
        self, make: Maker[AsyncEnv], *, reset: bool = True, probes: Sequence[Probe] = ()
    ) -> None:
        self.rig = make.rig
        self.probe = Probe(script=LONG, rig=self.rig)
        self.everyone = list(range(make.size))
        self.env = make(probes or self.probe.times(make.size))
        self.stamps: dict[int, Stamp] = {}
        self.due: dict[int, list[Effect]] = {env: [] for env in self.everyone}
        if reset:
            self.reset()

    def reset(
        self, envs: Sequence[int] | None = None, call: Callable[[], Rows] | None = None
    ) -> None:
        chosen = self.everyone if envs is None else envs
        rows = one_row_each(call() if call else self.env.reset(envs), chosen, "the reset")
        for env, row in zip(chosen, rows.each(), strict=True):
            where = f"the reset of sub-env {env}"
            self.stamps[env] = judge_restart(self.probe, row, env, self.stamps.get(env), where)
            self.due[env] = []

    def send(self, envs: Sequence[int]) -> None:
        actions = [action_for(self.probe.action, self.stamps[env].digest) for env in envs]
        early = self.env.send(np.stack(actions), envs)
        for env, action in zip(envs, actions, strict=True):
            self.due[env].append(self.probe.effect(self.stamps[env], action))
            self.stamps[env] = self.due[env][-1].stamp
        self.accept(early)

    def accept(self, results: Rows) -> None:
        for row in results.each():
            env = int(row["env"])
            message = f"a result came for sub-env {env}, which has no step in flight"
            require(self.due.get(env), "unasked:result", message)
            judge_effect(self.probe, row, self.due[env].pop(0), f"the result for sub-env {env}")

    def await_results(self, envs: Sequence[int]) -> None:
        while any(self.due[env] for env in envs):
            results = self.env.receive()
            require(results.size, "lost:result", "receiving gave nothing, with steps in flight")
            self.accept(results)

    def launch(self, held: Sequence[int]) -> None:
        """Step every sub-env, and leave exactly `held` in flight."""
        self.rig.hold(held)
        self.send(self.everyone)
        self.await_results([env for env in self.everyone if env not in held])
        self.rig.wait_until_held(held)

    def land(self) -> None:
        self.rig.release_all()
        self.await_results(self.everyone)

    def write_off(self) -> None:
        self.due = {env: [] for env in self.everyone}

    def keep_flying(self) -> None:
        """Two more rounds, in which a reply left over from earlier would show."""
        self.land()
        for _ in range(2):
            self.send(self.everyone)
            self.land()
