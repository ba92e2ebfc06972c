"""A trial is a list of calls, so that one player, one shrinker and one script writer serve all."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

Verb = Literal[
    "reset",  # with a seed, or None
    "reset_with_options",
    "reset_rows",
    "step",
    "render",
    "look",
    "copy",  # go on with a copy, made by "deepcopy" or by "pickle"
    "close",
    "seed_globals",
    "seed_generators",  # the env's own, behind its back
]


@dataclass(slots=True)
class Call:
    """A trial is played twice: plain, and disturbed. The last three fields are the disturbance."""

    verb: Verb
    argument: Any = None
    extra: bool = False  # made in the disturbed run alone
    other: bool = False  # made on a second instance
    instead: Any = None  # the disturbed run's argument

    @property
    def starts_episode(self) -> bool:
        return self.verb in ("reset", "reset_with_options") and not self.extra


@dataclass
class Episode:
    seed: int | None
    actions: list[Any]
    ended: bool = False

    def calls(self, limit: int | None = None) -> list[Call]:
        return [Call("reset", self.seed), *(Call("step", a) for a in self.actions[:limit])]


def as_extra(calls: Iterable[Call], *, other: bool = False) -> list[Call]:
    return [replace(call, extra=True, other=other) for call in calls]


def plain(calls: Iterable[Call]) -> list[Call]:
    return [replace(call, instead=None) for call in calls if not call.extra]


def locate(calls: Sequence[Call], at: int) -> tuple[int | None, int, int]:
    """The last seed before a call, the unseeded resets since, and the step within the episode."""
    seed, resets, step = None, 0, 0
    for call in calls[: at + 1]:
        if call.starts_episode:
            seeded = call.argument is not None
            seed, resets, step = call.argument if seeded else seed, 0 if seeded else resets + 1, 0
        step += call.verb == "step" and not call.extra
    return seed, resets, step
