"""Find out, with no model of a wrapper, what it does to the last observation of an episode."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from pytest_rlconform.core.compare import assert_same_layout, show
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.outcomes import arrived, require
from pytest_rlconform.core.probe import LONG, Episode
from pytest_rlconform.core.roles.wrapper import Wrapper, Wraps
from pytest_rlconform.core.rows import Leaves, prefixed
from pytest_rlconform.core.stamp import Stamp
from pytest_rlconform.core.wrapping.models import Event
from pytest_rlconform.core.wrapping.scenes import LEVELS

from .twins import by_chance, same
from .wrapping import ENDLESS, OTHER_SEED, UNEVEN, Script, Session, family, where

_FEW_STEPS, _MANY_STEPS = 3, 47


class _Pair(NamedTuple):
    final: Event
    ordinary: Event  # the same step of an episode that goes on
    raw: Leaves


def require_final(event: Event) -> None:
    require(event.observation, "lost:final-observation", f"{where(event)} has no observation")


def _last_ordinary_steps(session: Session) -> list[Event]:
    """One for each sub-env but the first, which is left to go on if there are others."""
    steps = []
    for env in session.everyone[1:] or [0]:
        fitting = [e for e in session.stream(env) if not e.ends and session.beneath(e)]
        arrived(fitting, "a step that ends no episode")
        steps.append(fitting[-1])
    return steps


def _cut(endless: Session, steps: int, *, echo: bool) -> list[_Pair]:
    """Replay with episodes that end. With `echo`, the next ones start from the same observation,
    so that running statistics get the same data either way."""
    ordinary = _last_ordinary_steps(endless)
    scripts: list[Script] = [LONG for _ in endless.everyone]
    shows = {}
    for step in ordinary:
        stamp, truncated = endless.beneath(step)[-1][1], step.env % 2 == 1
        ending = Episode(stamp.step, not truncated, truncated)
        scripts[step.env] = (*LONG * stamp.episode, ending, *LONG)
        shows[step.env] = {(stamp.episode + 1, 0): stamp} if echo else {}
    ended = Session(endless.make, scripts, shows=shows).start().run(steps)
    pairs = []
    for step in ordinary:
        final = ended.stream(step.env)[[e is step for e in endless.stream(step.env)].index(True)]
        arrived(final.ends, "the wrapper reports the end of an episode")
        require_final(final)
        pairs.append(_Pair(final, step, endless.beneath(step)[-1][0].observation))
    return pairs


def _same_leaves(one: Leaves, other: Leaves) -> bool:
    return one.keys() == other.keys() and all(same(one[path], other[path]) for path in one)


def _slack(stream: Sequence[Event], reseeded: Sequence[Event], path: str, share: float) -> Any:
    """A share of the usual change from step to step, and room for the wrapper's own noise."""
    values, others = (
        np.array([e.observation[path] for e in events[:_MANY_STEPS] if not e.ends], float)
        for events in (stream, reseeded)
    )
    count = min(len(values), len(others))
    noise = abs(values[:count] - others[:count]).max(0)
    return np.median(abs(np.diff(values, axis=0)), axis=0) * share + 2 * noise


def _is_sometimes_spared(make: Maker[Wrapper]) -> bool:
    """Does the wrapper's noise, as dropout does, leave some ordinary observations as they were?"""
    session = Session(make, ENDLESS).start().run(_MANY_STEPS)
    steps = [(seen, session.beneath(seen)) for seen in session.seen if not seen.starts]
    spared = any(
        _same_leaves(seen.observation, own[-1][0].observation) for seen, own in steps if own
    )
    return spared and any(family(key) == "observation" for key in by_chance(make))


def _judge_form(make: Maker[Wrapper], pair: _Pair) -> None:
    final, ordinary, raw = pair
    untouched = _same_leaves(final.observation, raw) and not _same_leaves(ordinary.observation, raw)
    message = f"{where(final)}: the observation is the env's own, which the wrapper left as it was"
    require(not untouched or _is_sometimes_spared(make), "untransformed:final-observation", message)
    got, due = (prefixed(event.observation, "observation") for event in (final, ordinary))
    assert_same_layout(got, due, where(final))


def _judge_roughly(endless: Session, reseeded: Session, *, echo: bool) -> None:
    for final, ordinary, _ in _cut(endless, _MANY_STEPS, echo=echo):
        streams = endless.stream(final.env), reseeded.stream(final.env)
        for path, due in ordinary.observation.items():
            got, share = final.observation[path], 1 / 4 if echo else 3 / 4
            require(
                same(got, due)
                or (abs(np.asarray(got, float) - due) <= _slack(*streams, path, share)).all(),
                "wrong:final-observation",
                f"{where(final)}: {path or 'the observation'} is {show(got)}, but "
                f"{show(due)} if the episode goes on",
            )


def judge_finals_like_others(make: Maker[Wrapper]) -> None:
    endless = Session(make, ENDLESS).start().run(_FEW_STEPS)
    pairs = _cut(endless, _FEW_STEPS, echo=make.has(Wraps.LEARNS))
    for pair in pairs:
        _judge_form(make, pair)
    if all(_same_leaves(final.observation, usual.observation) for final, usual, _ in pairs):
        return
    # The wrapper may add noise, or keep statistics. Late on, one sample moves those little.
    endless.run(_MANY_STEPS - _FEW_STEPS)
    reseeded = Session(make, ENDLESS).start(OTHER_SEED).run(_MANY_STEPS)
    _judge_roughly(endless, reseeded, echo=True)
    _judge_roughly(endless, reseeded, echo=False)


def _unmoved(
    make: Maker[Wrapper],
    scripts: Sequence[Script],
    places: Mapping[int, Sequence[tuple[int, int]]],
    steps: int,
) -> list[Event]:
    """The events that are the same whether the probes show their least or their greatest values
    at these episodes and steps."""
    least, greatest = (
        Session(make, scripts, shows={env: dict.fromkeys(at, level) for env, at in places.items()})
        .start()
        .run(steps)
        for level in (0, LEVELS - 1)
    )
    unmoved = []
    for one, other in zip(least.seen, greatest.seen, strict=False):
        last: list[Stamp] = [stamp for _, stamp in least.beneath(one)[-1:] if not one.starts]
        if any((stamp.episode, stamp.step) in places.get(one.env, ()) for stamp in last):
            require_final(one)
            unmoved += [one] * _same_leaves(one.observation, other.observation)
    arrived(any(e.ends for e in least.seen) or scripts is ENDLESS, "an episode ends")
    return unmoved


def judge_finals_arrive(make: Maker[Wrapper]) -> None:
    """If a step's observation shows in the output, then so must an episode's last."""
    finals = {
        env: [(number, episode.length) for number, episode in enumerate(script)]
        for env, script in enumerate(UNEVEN)
    }
    if not (lost := _unmoved(make, UNEVEN, finals, 6)):
        return
    endless = Session(make, ENDLESS).start().run(_FEW_STEPS)
    step = _last_ordinary_steps(endless)[0]
    stamp = endless.beneath(step)[-1][1]
    every = [(stamp.episode, number) for number in range(1, _MANY_STEPS)]
    require(
        _unmoved(make, ENDLESS, {step.env: [(stamp.episode, stamp.step)]}, _FEW_STEPS)
        or _unmoved(make, ENDLESS, {step.env: every}, _MANY_STEPS),  # it may hide some by chance
        "lost:final-observation",
        f"{where(lost[0])}: the output is the same whatever the env's last observation was",
    )
