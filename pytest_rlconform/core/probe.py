"""The probe: an env whose every observation, reward and episode end follows from arithmetic."""

from __future__ import annotations

import os
import random
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from .actions import CHOICES, DISCRETE, action_for, action_sum
from .bounds import action_bounds, observation_bounds
from .forms import BOX, Form, Leaf
from .infos import INFOS
from .progress import beat
from .rig import Rig
from .rows import Leaves, Rows, prefixed
from .stamp import Stamp


class Episode(NamedTuple):
    length: int
    terminated: bool = True
    truncated: bool = False


# Uneven lengths, a one-step episode, each end flag alone and both together.
VARIED = (
    Episode(3),
    Episode(5, terminated=False, truncated=True),
    Episode(1),
    Episode(4, truncated=True),
    Episode(2, terminated=False, truncated=True),
    Episode(7),
)
LONG = (Episode(4_000),)
# The same in every sub-env, so that one which no seed reached shows on every run.
_UNSEEDED = 987_654_321


class Effect(NamedTuple):
    stamp: Stamp
    reward: float
    terminated: bool
    truncated: bool

    @property
    def ended(self) -> bool:
        return self.terminated or self.truncated


def reward_at(digest: Any) -> Any:
    """For the step that leads to this digest, or to each of an array."""
    return digest % 97 + 1


class ProbeFault(Exception):
    """The failure that a probe was told to stage."""


@dataclass(frozen=True)
class Probe:
    """A picklable description of one sub-env. Calling it builds the env."""

    env: int = 0
    form: Form = BOX
    action: Leaf = DISCRETE
    script: tuple[Episode, ...] = VARIED
    # Where a step finds the last observation: in the env, or in the step's input, with or
    # without having declared it as state.
    reads: Literal["self", "input", "declared"] = "self"
    in_place: bool = False  # write observations into memory that the library provides
    rig: Rig | None = None
    free_steps: int = 0  # steps taken before the rig's gate applies
    fails_after: int | None = None
    # For the judges alone: the library reports both end flags together as terminated.
    folds_flags: bool = False
    fails_at: int | None = None  # as `fails_after`, but counting within an episode
    # What happens then: the next step or reset raises, the step raises what cannot be pickled, or
    # it ends its process.
    failure: Literal["step", "reset", "unpicklable", "exit"] = "step"
    info: str = "tag"  # a key of INFOS
    noisy: bool = False  # a first digest is a random draw, and episodes count from the last seed
    seed_method: bool = False  # has `seed()`, as envs written for the old Gym do
    reuses_output: bool = False  # returns the same arrays every time
    mixed_rewards: bool = False  # ints in sub-env 0, and negative fractions in the others
    slack: int = 0  # by which its observation bounds differ from the usual ones

    def __call__(self) -> ProbeEnv:
        return ProbeEnv(self)

    def times(self, count: int) -> list[Probe]:
        return [replace(self, env=env) for env in range(count)]

    def episode(self, stamp: Stamp) -> Episode:
        return self.script[self.place_in_script(stamp)]

    def place_in_script(self, stamp: Stamp) -> int:
        return (stamp.env + stamp.episode) % len(self.script)

    def effect(self, stamp: Stamp, action: Any) -> Effect:
        after, episode = stamp.after(action_sum(action)), self.episode(stamp)
        ends = after.step >= episode.length
        reward = float(reward_at(after.digest))
        if self.mixed_rewards:
            reward = 0.25 - reward if stamp.env else int(reward)
        return Effect(after, reward, ends and episode.terminated, ends and episode.truncated)

    def bounds(self, of: str) -> list[Leaves]:
        """The least and the greatest "observation" or "action"."""
        if of == "action":
            return [{of: side} for side in action_bounds(self.action)]
        both = {p: observation_bounds(leaf, self.slack) for p, leaf in self.form.leaves.items()}
        return [prefixed({path: both[path][side] for path in both}, of) for side in (0, 1)]

    def observe(self, stamp: Stamp) -> Any:
        return self.form.tree(self.form.encode(stamp))


class ProbeEnv:
    """Follows Gymnasium's calling convention. Backends wrap it in their library's env class."""

    def __init__(self, probe: Probe) -> None:
        self.probe = probe
        self.reads_input = probe.reads != "self"
        self.in_place = probe.in_place
        self._stamp = Stamp.first(probe.env, 0)
        self._episodes = self._steps = 0
        self._out: Mapping[str, Any] | None = None
        self._reused = probe.form.encode(self._stamp) if probe.reuses_output else {}
        self._random = random.Random(_UNSEEDED)
        self.label = f"env {probe.env}"  # for a caller to read and write
        self.bounds = probe.bounds

    def echo(self, first: Any, *, second: Any) -> Any:
        """For a caller to call."""
        return self.label, first, second

    def seed(self, seed: int | None) -> None:
        if seed is not None and self.probe.noisy:
            self._random.seed(int(seed))
            self._episodes = 0

    def random_action(self) -> Any:
        return action_for(self.probe.action, self._random.randrange(CHOICES))

    def write_into(self, out: Mapping[str, Any]) -> None:
        """From now on, put each observation in these arrays and return None in its place."""
        self._out = out

    def reset(
        self, *, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        probe = self.probe
        beat()
        if probe.failure == "reset":
            self._fail_if_due()
        if probe.rig:
            probe.rig.note(probe.env, "reset", seed=seed, options=options)
        self.seed(seed)
        self._stamp = Stamp.first(probe.env, self._episodes)
        if probe.noisy:
            self._stamp = self._stamp.with_noise(self._random.getrandbits(32))
        self._episodes += 1
        return self._observation(), INFOS[probe.info](self._stamp)

    def step(
        self, action: Any, state: Mapping[str, Any] | None = None
    ) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """`state` holds the leaves of the observation that came with the action."""
        probe = self.probe
        beat()
        if probe.rig and self._steps >= probe.free_steps:
            probe.rig.pass_gate(probe.env)
        if probe.failure != "reset":
            self._fail_if_due()
        start = self._stamp
        if self.reads_input:
            # Garbage in must come out as wrong data for the judge, not as the probe's exception.
            start = (state and probe.form.decode(state)) or Stamp(0, 0, 0, 0)
        self._stamp, reward, terminated, truncated = probe.effect(start, action)
        self._steps += 1
        if probe.rig:
            probe.rig.record(probe.env, start, action)
        return self._observation(), reward, terminated, truncated, INFOS[probe.info](self._stamp)

    def close(self) -> None:
        if self.probe.rig:
            self.probe.rig.note(self.probe.env, "close", steps=self._steps)

    def _fail_if_due(self) -> None:
        if self._steps != self.probe.fails_after and self._stamp.step != self.probe.fails_at:
            return
        if self.probe.failure == "exit":
            os._exit(1)
        fault = ProbeFault(f"sub-env {self.probe.env} fails on purpose")
        if self.probe.failure == "unpicklable":
            vars(fault)["handle"] = threading.Lock()
        raise fault

    def _observation(self) -> Any:
        arrays = self._reused if self._out is None else self._out
        if not arrays:
            return self.probe.observe(self._stamp)
        for path, value in self.probe.form.encode(self._stamp).items():
            arrays[path][...] = value
        return self.probe.form.tree(arrays) if self._out is None else None


def rows(count: int, probe: Probe | None = None) -> Rows:
    """The first `count` transitions of a probe, each unlike every other."""
    probe = probe or Probe()
    stamp, transitions = Stamp.first(probe.env, 0), []
    for _ in range(count):
        action = action_for(probe.action, stamp.digest)
        effect = probe.effect(stamp, action)
        transitions.append(
            {
                **prefixed(probe.form.encode(stamp), "observation"),
                **prefixed(probe.form.encode(effect.stamp), "next_observation"),
                "action": action,
                "reward": effect.reward,
                "terminated": effect.terminated,
                "truncated": effect.truncated,
                "trajectory": probe.env * 1_000 + stamp.episode,
            }
        )
        stamp = Stamp.first(probe.env, stamp.episode + 1) if effect.ended else effect.stamp
    return Rows.of(transitions)
