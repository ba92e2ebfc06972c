"""Step a vector env by hand, judging each reply as it comes."""

import multiprocessing
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal, cast

import numpy as np

from pytest_rlconform.core.actions import action_for
from pytest_rlconform.core.compare import assert_same_leaves
from pytest_rlconform.core.infos import INFOS
from pytest_rlconform.core.judges import (
    judge_actions,
    judge_effect,
    judge_filler,
    judge_observation,
    judge_restart,
    judge_rows,
    judge_streams,
    stamp_in,
)
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.outcomes import Blocked, arrived, require, signed
from pytest_rlconform.core.picture import Cell, holding, pictured
from pytest_rlconform.core.policy import Policy
from pytest_rlconform.core.probe import Effect, Probe
from pytest_rlconform.core.roles import VectorEnv
from pytest_rlconform.core.roles.envs import FullVectorEnv
from pytest_rlconform.core.rows import Array, Rows, flatten, prefixed
from pytest_rlconform.core.stamp import Stamp


def one_row_each(rows: Rows, envs: Sequence[int], call: str) -> Rows:
    message = f"{call} returned a batch of shape {rows.shape} for {len(envs)} sub-envs"
    require(rows.shape == (len(envs),), "wrong-shape", message)
    return rows


@contextmanager
def start_method(method: str) -> Iterator[None]:
    if method not in multiprocessing.get_all_start_methods():
        raise Blocked(f"this platform cannot start processes by {method}")
    usual = multiprocessing.get_start_method()
    multiprocessing.set_start_method(method, force=True)
    try:
        yield
    finally:
        multiprocessing.set_start_method(usual, force=True)


class Stepper:
    """`probe` may be one for each sub-env, if they differ only in their scripts and failures."""

    def __init__(
        self,
        env: VectorEnv,
        probe: Probe | Sequence[Probe],
        size: int,
        *,
        reset: bool = True,
        infos: bool = False,
    ) -> None:
        self.probes = [probe] * size if isinstance(probe, Probe) else probe
        self.env, self.probe, self.infos = env, self.probes[0], infos
        self.everyone = list(range(size))
        self.stamps: dict[int, Stamp] = {}
        self.ended: set[int] = set()  # and waiting for a next-step autoreset
        self.calls = self.restarts = self.ends = 0
        self.history: list[Stamp] = []
        if reset:
            self.restart(env.reset(), self.everyone, "the first reset")

    @staticmethod
    def of(make: Maker[Any], probe: Probe, **options: bool) -> "Stepper":
        probe = make.fitted(probe)
        return Stepper(make(probe.times(make.size)), probe, make.size, **options)

    def reset(self, envs: Sequence[int] | None = None, seed: int | list[int] | None = None) -> None:
        """With a seed, the record starts afresh, and so do the actions."""
        chosen, where = self.everyone if envs is None else envs, f"the reset after {self._call}"
        self.ended.difference_update(chosen)
        if seed is None:
            self.restart(self.env.reset(envs), chosen, where)
        else:
            self.calls, self.restarts, self.history = 0, 0, []
            self.restart(cast(FullVectorEnv, self.env).seeded_reset(seed), chosen, where)

    def step(
        self,
        envs: Sequence[int] | None = None,
        state: Mapping[int, Stamp] | None = None,
        *,
        caller_resets: bool = True,
    ) -> list[Array]:
        """Step all sub-envs or `envs`, from where they are or from `state`. Returns the actions."""
        chosen = self.everyone if envs is None else envs
        starts = state or self.stamps
        self.calls += 1
        actions = [action_for(self.probe.action, starts[env].digest + self.calls) for env in chosen]
        given = state and Rows.of(
            [prefixed(self.probe.form.encode(state[env]), "observation") for env in chosen]
        )
        where = self._call
        result = one_row_each(self.env.step(np.stack(actions), envs, given or None), chosen, where)
        ended = []
        for row, env in enumerate(chosen):
            if env in self.ended:
                self.ended.remove(env)
                first = result.at([row]).renamed("next_observation", "observation")
                self.restart(first, [env], where)
                judge_filler(result.at(row).columns, f"{where}, sub-env {env}")
                continue
            effect = self.probes[env].effect(starts[env], actions[row])
            self._judge_step(env, result.at(row).columns, effect, f"{where}, sub-env {env}")
            if effect.ended:
                ended.append(row)
        self.ends += len(ended)
        if ended and (caller_resets or self.env.autoreset != "caller"):
            self._follow_ends(result.at(ended), [chosen[row] for row in ended])
        return actions

    def run_episodes(self, steps: int = 9) -> None:
        for _ in range(steps):
            self.step()
        arrived(self.restarts > len(self.everyone), "an episode ends and the next begins")

    def step_to_an_end(self) -> None:
        """Stop after a step that ends an episode, before the caller does anything about it."""
        before = self.ends
        while self.ends == before:
            self.step(caller_resets=False)

    def restart(self, rows: Rows, envs: Sequence[int], where: str) -> None:
        """Take these rows as the first observations of new episodes."""
        for env, row in zip(envs, one_row_each(rows, envs, where).each(), strict=True):
            last, here = self.stamps.get(env), f"{where}, sub-env {env}"
            with self._drawing(env, row, "observation"):
                self.stamps[env] = judge_restart(self.probe, row, env, last, here)
            self._judge_info(env, "reset", here)
            self.restarts += 1

    @property
    def _call(self) -> str:
        return f"step call {self.calls}"

    def _judge_step(self, env: int, row: Mapping[str, Any], effect: Effect, where: str) -> None:
        with self._drawing(env, row, "next_observation"):
            judge_effect(self.probe, row, effect, where)
            self.stamps[env] = effect.stamp
        if self.env.autoreset == "same-step" and not effect.ended:
            judge_observation(self.probe, row, "observation", effect.stamp, where)
        self._judge_info(env, "step", where)

    def _judge_info(self, env: int, of: Literal["reset", "step"], where: str) -> None:
        if self.infos:
            got = cast(FullVectorEnv, self.env).info(env, of)
            due = flatten(INFOS[self.probe.info](self.stamps[env]))
            with signed("wrong:info"):
                assert_same_leaves(got, due, f"{where}, the info of its {of}", dtypes=False)

    def _follow_ends(self, result: Rows, envs: list[int]) -> None:
        if self.env.autoreset == "caller":
            self.reset(envs)
        elif self.env.autoreset == "same-step":
            self.restart(result, envs, self._call)
        else:
            self.ended.update(envs)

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
