"""The probe: an env whose every observation, reward and episode end follows from arithmetic."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from .actions import DISCRETE, action_for, action_sum
from .forms import BOX, Form, Leaf
from .progress import beat
from .rig import Rig
from .rows import Rows, prefixed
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


class Effect(NamedTuple):
    stamp: Stamp
    reward: float
    terminated: bool
    truncated: bool

    @property
    def ended(self) -> bool:
        return self.terminated or self.truncated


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

    def __call__(self) -> ProbeEnv:
        return ProbeEnv(self)

    def times(self, count: int) -> list[Probe]:
        return [replace(self, env=env) for env in range(count)]

    def episode(self, stamp: Stamp) -> Episode:
        return self.script[(stamp.env + stamp.episode) % len(self.script)]

    def effect(self, stamp: Stamp, action: Any) -> Effect:
        after, episode = stamp.after(action_sum(action)), self.episode(stamp)
        ends = after.step >= episode.length
        reward = float(after.digest % 97 + 1)
        return Effect(after, reward, ends and episode.terminated, ends and episode.truncated)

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

    def write_into(self, out: Mapping[str, Any]) -> None:
        """From now on, put each observation in these arrays and return None in its place."""
        self._out = out

    def reset(self) -> tuple[Any, dict[str, Any]]:
        beat()
        self._stamp = Stamp.first(self.probe.env, self._episodes)
        self._episodes += 1
        return self._observation(), {"tag": self._stamp.tag}

    def step(
        self, action: Any, state: Mapping[str, Any] | None = None
    ) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """`state` holds the leaves of the observation that came with the action."""
        probe = self.probe
        beat()
        if probe.rig and self._steps >= probe.free_steps:
            probe.rig.pass_gate(probe.env)
        if self._steps == probe.fails_after:
            raise ProbeFault(f"sub-env {probe.env} fails on purpose")
        start = self._stamp
        if self.reads_input:
            # Garbage in must come out as wrong data for the judge, not as the probe's exception.
            start = (state and probe.form.decode(state)) or Stamp(0, 0, 0, 0)
        self._stamp, reward, terminated, truncated = probe.effect(start, action)
        self._steps += 1
        if probe.rig:
            probe.rig.record(probe.env, start, action)
        return self._observation(), reward, terminated, truncated, {"tag": self._stamp.tag}

    def _observation(self) -> Any:
        if self._out is None:
            return self.probe.observe(self._stamp)
        for path, value in self.probe.form.encode(self._stamp).items():
            self._out[path][...] = value
        return None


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
