"""The probe beneath a wrapper. It writes down all that happens to it, resets included."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..probe import Effect, Episode, Probe, ProbeEnv
from ..rows import Leaves
from ..stamp import Stamp
from .scenes import VECTOR, Scene


@dataclass(frozen=True)
class Journal:
    """One sub-env's, in a file, so that the sub-env may live in any process."""

    path: Path

    def write(self, stamp: Stamp, action: Any = None) -> None:
        with self.path.open("a") as file:
            file.write(json.dumps([stamp, np.asarray(action).tolist()]) + "\n")

    def read(self, start: int) -> list[tuple[Stamp, Any]]:
        """Each step's start and action, and each reset's first stamp with no action."""
        lines = self.path.read_text().splitlines()[start:] if self.path.exists() else []
        return [(Stamp(*stamp), action) for stamp, action in map(json.loads, lines)]

    @property
    def seeded(self) -> Path:
        """Exists once a seed has reached the sub-env."""
        return self.path.with_suffix(".seeded")

    def rewind(self) -> None:
        """Forget everything. The sub-env's next episode is its first."""
        self.path.unlink(missing_ok=True)


@dataclass(frozen=True)
class WrappedProbe(Probe):
    form: Scene = VECTOR
    journal: Journal = Journal(Path())
    salt: int = 0  # changes every step's observation and reward
    # By episode and step: show another stamp's observation there, or one level throughout.
    shows: Mapping[tuple[int, int], Stamp | int] = field(default_factory=dict)

    def __call__(self) -> ProbeEnv:
        return _JournalledEnv(self)

    def episode(self, stamp: Stamp) -> Episode:
        return self.script[stamp.episode % len(self.script)]

    def effect(self, stamp: Stamp, action: Any) -> Effect:
        """Rewards have both signs, and are never zero or whole."""
        effect = super().effect(stamp._replace(digest=stamp.digest + self.salt), action)
        return effect._replace(reward=(effect.reward - 30.5) / 4)

    def leaves(self, stamp: Stamp) -> Leaves:
        shown = self.shows.get((stamp.episode, stamp.step), stamp)
        return self.form.filled(shown) if isinstance(shown, int) else self.form.encode(shown)

    def observe(self, stamp: Stamp) -> Any:
        return self.form.tree(self.leaves(stamp))


class _JournalledEnv(ProbeEnv):
    probe: WrappedProbe

    def seed(self, seed: int | None) -> None:
        if seed is not None:
            self.probe.journal.seeded.touch()

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        if not self.probe.journal.path.exists():
            self._episodes = 0
        result = super().reset(seed=seed)
        self.probe.journal.write(self._stamp)
        return result

    def step(
        self, action: Any, state: Mapping[str, Any] | None = None
    ) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        self.probe.journal.write(self._stamp, action)
        return super().step(action, state)
