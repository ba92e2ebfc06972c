"""The episodes that exploring found, cut into the trials that later stages replay."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, cycle
from typing import Any

from .calls import Call, Episode
from .plan import STEPS

TAPE_BYTES = 100_000_000


@dataclass
class Dossier:
    episodes: list[Episode] = field(default_factory=list)  # seeded, each with a step
    steps: int = 0
    frame_bytes: int = 1
    # All that one instance was put through, and its run of the first trial after that.
    old_age: tuple[Callable[[], list[Call]], list[Any]] | None = None

    @property
    def share(self) -> int:
        """The steps of one trial. A deeper run has more trials, not longer ones."""
        return max(4, min(min(self.steps, STEPS) // 20, TAPE_BYTES // self.frame_bytes // 4))

    def trimmed(self) -> "Dossier":
        """Enough for the stages that are left after a crash, and quick to save."""
        episodes = [
            replace(
                e,
                actions=e.actions[: self.share // 2],
                ended=e.ended and len(e.actions) <= self.share // 2,
            )
            for e in self.episodes[:12]
        ]
        return replace(self, episodes=episodes, old_age=None)

    @cached_property
    def trials(self) -> list[list[Call]]:
        """Seeded episodes. The first is whole if that can be had, and the second has seed 0."""
        episodes = cycle(self.episodes)
        unused = (seed for seed in count(1000, 7))
        trials: list[list[Call]] = []
        used: set[int | None] = set()
        for number in range(4 * max(1, self.steps // STEPS)):
            calls: list[Call] = []
            while len(calls) < self.share:
                episode = next(episodes)
                if number == 1 and not calls:
                    episode = replace(episode, seed=0)
                elif episode.seed in used or episode.seed == 0:
                    episode = replace(episode, seed=next(unused))
                whole = (episode.ended and len(calls) < self.share // 2) or not used
                calls += episode.calls(self.share * 5 // 2 if whole else self.share // 3 + 1)
                used.add(episode.seed)
            trials.append(calls)
        brief = (replace(next(episodes), seed=next(unused)) for _ in range(self.share // 8 + 1))
        return [*trials, [call for episode in brief for call in episode.calls(3)]]

    def sample(self, calls: int) -> list[Call]:
        """The starts of many episodes, and the ends of those that are short."""
        limit = max(calls // 3, 1)
        episodes = (episode.calls(limit) for episode in cycle(self.episodes))
        taken: list[Call] = []
        while len(taken) < calls:
            taken += next(episodes)
        return taken
