"""Step a vector env by hand, judging each reply as it comes."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from pytest_rlconform.core.actions import action_for
from pytest_rlconform.core.judges import (
    judge_actions,
    judge_effect,
    judge_restart,
    judge_rows,
    judge_streams,
    stamp_in,
)
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.outcomes import arrived, require
from pytest_rlconform.core.picture import Cell, holding, pictured
from pytest_rlconform.core.policy import Policy
from pytest_rlconform.core.probe import Probe
from pytest_rlconform.core.roles import VectorEnv
from pytest_rlconform.core.rows import Rows, prefixed
from pytest_rlconform.core.stamp import Stamp


def one_row_each(rows: Rows, envs: Sequence[int], call: str) -> Rows:
    message = f"{call} returned a batch of shape {rows.shape} for {len(envs)} sub-envs"
    require(rows.shape == (len(envs),), "wrong-shape", message)
    return rows


class Stepper:
    def __init__(self, env: VectorEnv, probe: Probe, size: int) -> None:
        self.env, self.probe = env, probe
        self.everyone = list(range(size))
        self.stamps: dict[int, Stamp] = {}
        self.ended: set[int] = set()  # and waiting for a next-step autoreset
        self.calls = self.restarts = 0
        self.history: list[Stamp] = []
        self._restart(env.reset(), self.everyone, "the first reset")

    @staticmethod
    def of(make: Maker[VectorEnv], probe: Probe) -> "Stepper":
        probe = make.fitted(probe)
        return Stepper(make(probe.times(make.size)), probe, make.size)

    def step(
        self, envs: Sequence[int] | None = None, state: Mapping[int, Stamp] | None = None
    ) -> None:
        """Step all sub-envs or `envs`, from where they are or from `state`."""
        chosen = self.everyone if envs is None else envs
        starts = state or self.stamps
        self.calls += 1
        actions = [action_for(self.probe.action, starts[env].digest + self.calls) for env in chosen]
        given = state and Rows.of(
            [prefixed(self.probe.form.encode(state[env]), "observation") for env in chosen]
        )
        where = f"step call {self.calls}"
        result = one_row_each(self.env.step(np.stack(actions), envs, given or None), chosen, where)
        ended = []
        for row, env in enumerate(chosen):
            if env in self.ended:
                self.ended.remove(env)
                self._restart(
                    result.at([row]).renamed("next_observation", "observation"), [env], where
                )
                continue
            effect = self.probe.effect(starts[env], actions[row])
            with self._drawing(env, columns := result.at(row).columns, "next_observation"):
                judge_effect(self.probe, columns, effect, f"{where}, sub-env {env}")
                self.stamps[env] = effect.stamp
            if effect.ended:
                ended.append(row)
        if ended:
            self._follow_ends(result.at(ended), [chosen[row] for row in ended], where)

    def run_episodes(self, steps: int = 9) -> None:
        for _ in range(steps):
            self.step()
        arrived(self.restarts > len(self.everyone), "an episode ends and the next begins")

    def _follow_ends(self, result: Rows, envs: list[int], where: str) -> None:
        if self.env.autoreset == "caller":
            self._restart(self.env.reset(envs), envs, f"the reset after {where}")
        elif self.env.autoreset == "same-step":
            self._restart(result, envs, where)
        else:
            self.ended.update(envs)

    def _restart(self, rows: Rows, envs: Sequence[int], where: str) -> None:
        for env, row in zip(envs, one_row_each(rows, envs, where).each(), strict=True):
            last = self.stamps.get(env)
            with self._drawing(env, row, "observation"):
                self.stamps[env] = judge_restart(
                    self.probe, row, env, last, f"{where}, sub-env {env}"
                )
            self.restarts += 1

    @contextmanager
    def _drawing(self, env: int, row: Mapping[str, Any], key: str) -> Iterator[None]:
        def cells() -> Iterator[Cell]:
            yield from (Cell(f"sub-env {stamp.env}", holding(stamp)) for stamp in self.history)
            yield Cell(f"sub-env {env}", holding(stamp_in(self.probe, row, key), env), wrong=True)

        with pictured(cells):
            yield
        self.history.append(self.stamps[env])


def judge_rollout(env: VectorEnv, probe: Probe, size: int, *, stop_at_end: bool) -> None:
    policy, steps = Policy(probe), 9
    rows = env.rollout(policy, steps, stop_at_end=stop_at_end)
    transitions = judge_rows(rows, probe)
    judge_streams(transitions)
    judge_actions(transitions, policy, "observation")
    if stop_at_end:
        steps = min((probe.episode(step.start).length for step in transitions), default=1)
    message = f"the rollout has shape {rows.shape}, expected {(size, steps)}"
    require(rows.shape == (size, steps), "wrong-shape", message)
    for row, start, _, _ in transitions:
        message = f"row {row} belongs to sub-env {row // steps}, but holds {start}"
        require(start.env == row // steps, "swapped:observation", message)
