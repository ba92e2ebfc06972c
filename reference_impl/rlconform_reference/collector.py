"""Run a policy on a vector env, and hand the transitions to the caller or to a buffer."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from pytest_rlconform.core.rows import Array, Leaves, Rows, prefixed, under

from .async_env import AsyncEnv
from .buffer import RingBuffer
from .vector_env import VectorEnv

# Maps `observation`, `info`, `state` and the weights to `action` and, if recurrent, `state`.
Policy = Callable[[Rows, Any], Rows]


class Collector:
    """A batch holds `steps` transitions of each sub-env, by sub-env and time.

    With `action_bounds`, the policy acts between -1 and 1, and that is what is stored. With
    `mark_cuts`, each sub-env's last step in a batch is marked as truncated.
    """

    def __init__(
        self,
        env: VectorEnv,
        policy: Policy,
        steps: int,
        *,
        weights: Any = None,
        initial_state: Array | None = None,
        action_bounds: tuple[float, float] | None = None,
        buffer: RingBuffer | None = None,
        write_each_step: bool = False,
        mark_cuts: bool = False,
    ) -> None:
        self.env, self.policy, self.steps, self.weights = env, policy, steps, weights
        self.initial_state = {} if initial_state is None else {"state": initial_state}
        self.action_bounds = action_bounds
        self.buffer, self.write_each_step = buffer, write_each_step
        self.mark_cuts = mark_cuts
        self.trajectory_ids = itertools.count()
        self.current: dict[int, Leaves] = {}  # what each sub-env's next transition starts from
        self.decided: dict[int, Leaves] = {}  # the policy's answer to that
        self.rewards: dict[int, list[float]] = {}  # of the running episodes
        self.episodes: list[tuple[int, float]] = []  # length and return of the finished ones
        self.reset()

    def collect(self) -> Rows | None:
        batch = self.cut(self.run()) if self.mark_cuts else self.run()
        if self.buffer is None:
            return batch
        if not self.write_each_step:
            self.buffer.extend(batch)
        return None

    def run(self) -> Rows:
        envs = range(len(self.env))
        frames = [self.record(self.env.step(self.act(envs))) for _ in range(self.steps)]
        return Rows.stack(frames, axis=1)

    def cut(self, batch: Rows) -> Rows:
        flat = batch.flat()
        truncated = flat["truncated"].copy()
        truncated[list({env: row for row, env in enumerate(flat["env"])}.values())] = True
        return batch | {"truncated": truncated.reshape(batch.shape)}

    def reset(self) -> None:
        """Start new episodes in all sub-envs. The unfinished ones are never reported."""
        self.begin(self.env.reset())

    def set_weights(self, weights: Any) -> None:
        self.weights = weights

    def close(self) -> None:
        self.env.close()

    def begin(self, first: Rows) -> None:
        for row in first.each():
            env = int(row["env"])
            self.current[env] = {
                **row,
                **self.initial_state,
                "trajectory": self.new_trajectory(env),
            }
            self.rewards[env] = []

    def new_trajectory(self, env: int) -> int:
        return next(self.trajectory_ids)

    def act(self, envs: Sequence[int]) -> Array:
        decisions = self.policy(Rows.of([self.current[env] for env in envs]), self.weights)
        self.decided.update(zip(envs, decisions.each(), strict=True))
        return self.env_action(decisions["action"])

    def env_action(self, action: Array) -> Array:
        if self.action_bounds is None:
            return action
        low, high = self.action_bounds
        return np.asarray(low + (action + 1) / 2 * (high - low))

    def record(self, results: Rows) -> Rows:
        """Turn the results of steps into transitions, and restart the episodes that ended."""
        transitions = Rows.of([self.advance(int(row["env"]), row) for row in results.each()])
        ended = results["env"][results["terminated"] | results["truncated"]].tolist()
        self.episodes += [(len(self.rewards[env]), sum(self.rewards[env])) for env in ended]
        self.begin(self.env.reset(ended))
        if self.buffer is not None and self.write_each_step:
            self.buffer.extend(transitions.at(np.s_[:, None]))
        return transitions

    def advance(self, env: int, result: Leaves) -> Leaves:
        start, decision = self.current[env], self.decided[env]
        self.rewards[env].append(float(result["reward"]))
        self.current[env] = {
            **start,
            **prefixed(under(decision, "state"), "state"),
            **prefixed(under(result, "next_observation"), "observation"),
            **prefixed(under(result, "next_info"), "info"),
        }
        return {**start, "action": decision["action"], **result}


class AsyncCollector(Collector):
    """Steps whichever sub-envs are ready, so a batch is flat and may hold a few rows more."""

    env: AsyncEnv

    def __init__(self, env: AsyncEnv, policy: Policy, steps: int, **options: Any) -> None:
        buffer = options.get("buffer")
        if buffer is not None and buffer.lanes is not None:
            raise ValueError("sub-envs that step at their own pace cannot fill a buffer of rank 2")
        super().__init__(env, policy, steps, **options)

    def run(self) -> Rows:
        parts: list[Rows] = []
        while sum(part.size for part in parts) < self.steps * len(self.env):
            idle = [env for env in range(len(self.env)) if env not in self.env.in_flight]
            self.env.send(self.act(idle), idle)
            parts.append(self.record(self.env.receive()))
        return Rows.concatenate(parts)

    def reset(self) -> None:
        self.begin(self.env.force_reset())
