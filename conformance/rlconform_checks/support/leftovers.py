"""Find out, with no model of a wrapper, whether one episode shows in the next."""

from dataclasses import replace
from functools import partial

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.outcomes import arrived
from pytest_rlconform.core.probe import Episode
from pytest_rlconform.core.roles.wrapper import Wrapper, Wraps
from pytest_rlconform.core.stamp import Stamp
from pytest_rlconform.core.wrapping.models import Event
from pytest_rlconform.core.wrapping.scenes import LEVELS

from .twins import blame, by_chance, differences, differing_keys
from .wrapping import TOGETHER, Session

_LENGTH, _EPISODES = 4, 12
_ENDS = (Episode(_LENGTH), Episode(_LENGTH, False, True))


def _repeating(make: Maker[Wrapper], first: Episode, level: int) -> Session:
    """The first episode shows one level throughout. All later ones show the same as each other."""
    shows: dict[tuple[int, int], Stamp | int] = {
        (episode, step): Stamp(0, 1, step, 0) if episode else level
        for episode in range(_EPISODES)
        for step in range(_LENGTH + 1)
    }
    script = (first, *[Episode(_LENGTH)] * _EPISODES)
    return Session(make, [script], shows=dict.fromkeys(range(make.size), shows)).start()


def _episodes(session: Session, start: int, stop: int) -> list[Event]:
    events = session.run(stop * (_LENGTH + 1)).stream(0)
    ends = [at for at, event in enumerate(events, 1) if event.ends]
    arrived(len(ends) >= stop, "episodes end")
    return events[ends[start - 1] : ends[stop - 1]]


def _twins(make: Maker[Wrapper], first: Episode, start: int, stop: int) -> list[list[Event]]:
    return [_episodes(_repeating(make, first, level), start, stop) for level in (0, LEVELS - 1)]


def judge_episodes_apart(make: Maker[Wrapper]) -> None:
    for first in _ENDS:
        twins = partial(_twins, make, first)
        if found := list(differences(*twins(1, 2))):
            # What still differs many episodes later is noise, or kept on purpose, as running
            # statistics are.
            kept = differing_keys(*twins(_EPISODES // 2, _EPISODES - 1))
            blame(
                found,
                kept | by_chance(make),
                "leftover",
                "if the previous episode shows other observations",
            )


def _after_resets(make: Maker[Wrapper], first: Episode, resets: int) -> list[Event]:
    """The observations of an episode that follows an autoreset, and then some resets."""
    session = _repeating(make, first, 0).run_to_an_end().run(make.has(Wraps.NEXT_STEP))
    for _ in range(resets):
        session.reset()
    before = len(session.stream(0)) - 1
    events = session.run(2).stream(0)[before:]
    # Rewards follow from the episode's number.
    return [replace(event, reward=0.0, extras={}) for event in events]


def judge_autoreset_like_reset(make: Maker[Wrapper]) -> None:
    for first in _ENDS:
        after = partial(_after_resets, make, first)
        if found := list(differences(after(0), once := after(1))):
            # What one more reset changes is noise, or counts episodes or observations.
            blame(
                found,
                differing_keys(after(2), once) | by_chance(make),
                "leftover",
                "after a call of reset",
            )


def long_remembered(make: Maker[Wrapper]) -> set[str]:
    """The outputs in which an early stretch still shows after many resets."""
    twins = [Session(make, TOGETHER).start().run(steps) for steps in (0, 40)]
    for session in twins * 8:
        session.start().run(4)
    return differing_keys(twins[0].seen, twins[1].seen)
