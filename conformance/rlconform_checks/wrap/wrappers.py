"""The WRAP rules: wrappers against models of what they are documented to do."""

from collections.abc import Sequence
from itertools import pairwise
from typing import cast

from pytest_rlconform.core.compare import assert_same_layout, show
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import Needs, needs, parametrize
from pytest_rlconform.core.outcomes import Unsupported, arrived, require
from pytest_rlconform.core.roles.wrapper import Collecting, Learner, Monitor, Wrapper, Wraps
from pytest_rlconform.core.rows import join, prefixed
from pytest_rlconform.core.rules import rule
from pytest_rlconform.core.traits import Trait
from pytest_rlconform.core.wrapping.models import Event, episode_length, episode_return

from ..support.cases import typical
from ..support.leftovers import judge_episodes_apart
from ..support.predicting import close, judge, judge_actions, predict
from ..support.twins import by_chance, same
from ..support.wrapping import ENDLESS, TOGETHER, UNEVEN, Script, Session, family, where

# Ends that come together need no partial reset, so a fault in those does not hide another.
endings = parametrize("scripts", [UNEVEN, TOGETHER], ids=["uneven", "together"])


def alone(trait: Wraps) -> Needs:
    return needs(trait, Wraps.MODELLED, without=[Wraps.PAIR])


def reset_midway(make: Maker[Wrapper]) -> Session:
    """With one reset in mid-episode, and one straight after an end."""
    session = Session(make, TOGETHER).start().run(2)
    session.reset()
    session.run_to_an_end().reset()
    return session.run(5)


@rule("WRAP-1")
@alone(Wraps.COUNTS)
@endings
def test_statistics_are_true(rl_make_wrapper: Maker[Wrapper], scripts: Sequence[Script]) -> None:
    """Reported episode return and length equal the true ones for every episode in every autoreset
    mode."""
    judge(Session(rl_make_wrapper, scripts).run_episodes())


@rule("WRAP-1", case="reset")
@alone(Wraps.COUNTS)
def test_statistics_after_a_reset(rl_make_wrapper: Maker[Wrapper]) -> None:
    judge(reset_midway(rl_make_wrapper))


def _latest_episode(events: Sequence[Event], end: Event) -> Sequence[Event]:
    own = [e for e in events if e.env == end.env and (e.call, e.starts) <= (end.call, False)]
    return own[max(at for at, event in enumerate(own) if event.starts) :]


@rule("WRAP-1", case="any")
@needs(Trait.TYPICAL, without=[Wraps.MODELLED])
def test_statistics_of_an_unknown_wrapper(rl_make_wrapper: Maker[Wrapper]) -> None:
    session = Session(rl_make_wrapper).run_episodes()
    ends = [event for event in session.seen if event.ends and "episode.return" in event.extras]
    if not ends:
        raise Unsupported("the wrapper reports no episode statistics")
    for end in ends:
        # It may count what it is given, or what it hands on.
        sides = [_latest_episode(events, end) for events in (session.truth, session.seen)]
        for key, total in [("episode.return", episode_return), ("episode.length", episode_length)]:
            got = end.extras[key]
            message = f"{where(end)}: {key} is {show(got)}, expected {total(sides[0])}"
            require(any(close(got, total(side), 1e-3) for side in sides), "wrong:episode", message)


@rule("WRAP-1", case="log")
@needs(Wraps.LOGS, Wraps.MODELLED)
def test_every_episode_is_logged(rl_make_wrapper: Maker[Wrapper]) -> None:
    session = Session(rl_make_wrapper, TOGETHER).run_episodes()
    ends = [e.extras for e in predict(session.truth, session.layer.models or ()) if e.ends]
    due = sorted((end["episode.return"], end["episode.length"]) for end in ends)
    got = sorted(cast(Monitor, session.wrapper).episodes())
    message = f"the logged returns and lengths are {show(got)}, expected {show(due)}"
    require(close(got, due), "wrong:log", message)


def but_finals(event: Event, key: str) -> bool:
    """Those are END-2's."""
    return not (event.ends and family(key) == "observation")


@rule("WRAP-2")
@alone(Wraps.LEARNS)
@endings
def test_running_statistics(rl_make_wrapper: Maker[Wrapper], scripts: Sequence[Script]) -> None:
    """Running statistics count each real step once and no filler step.

    They are judged by the normalised values. Frozen statistics count nothing, and saved ones go
    on where they stopped. When a reward normaliser's discounted sum restarts is a convention.
    """
    judge(Session(rl_make_wrapper, scripts).run_episodes(), but_finals)


@rule("WRAP-2", case="reset")
@alone(Wraps.LEARNS)
def test_running_statistics_after_a_reset(rl_make_wrapper: Maker[Wrapper]) -> None:
    judge(reset_midway(rl_make_wrapper), but_finals)


@rule("WRAP-2", case="frozen")
@needs(Wraps.FREEZES, Wraps.MODELLED)
def test_frozen_statistics(rl_make_wrapper: Maker[Wrapper]) -> None:
    session = Session(rl_make_wrapper, TOGETHER).start().run(2)
    session.freeze()
    session.run(3).reset()
    judge(session.run(2), but_finals)


@rule("WRAP-2", case="reloaded")
@needs(Wraps.RELOADS, Wraps.MODELLED)
def test_reloaded_statistics(rl_make_wrapper: Maker[Wrapper]) -> None:
    session = Session(rl_make_wrapper, TOGETHER).start().run(2)
    cast(Learner, session.wrapper).reload()
    session.reset()
    judge(session.run(3), but_finals)


@rule("WRAP-3")
@alone(Wraps.FRAMES)
def test_frames_are_of_this_episode(rl_make_wrapper: Maker[Wrapper]) -> None:
    """A frame stack never holds frames of an earlier episode.

    It holds this episode's latest frames in order, after the padding that it declares. The same
    goes for a delay, and for a maximum over frames. With no model, an episode's outputs must not
    depend on what the previous one showed, unless those of far later episodes do too.
    """
    judge(Session(rl_make_wrapper).run_episodes())


@rule("WRAP-3", case="reset")
@alone(Wraps.FRAMES)
@typical
def test_frames_after_a_reset(rl_make_wrapper: Maker[Wrapper]) -> None:
    session = Session(rl_make_wrapper, ENDLESS).start().run(4)
    session.reset()
    judge(session.run(3))


@rule("WRAP-3", case="any")
@needs(Trait.TYPICAL, without=[Wraps.MODELLED])
def test_episode_leaves_no_trace_in_the_next(rl_make_wrapper: Maker[Wrapper]) -> None:
    judge_episodes_apart(rl_make_wrapper)


@rule("WRAP-4")
@needs(Wraps.PAIR, Wraps.MODELLED)
def test_two_wrappers_compose(rl_make_wrapper: Maker[Wrapper]) -> None:
    """Two wrappers compose correctly in either order, or the order is refused when built.

    The outer one must treat the inner one's output as it would an env's. That includes what an
    off-policy algorithm stores, where it reaches past wrappers for values before normalisation.
    """
    session = Session(rl_make_wrapper).run_episodes()
    judge(session)
    judge_actions(session)


@rule("WRAP-4", case="stored")
@needs(Wraps.COLLECTS, Wraps.MODELLED)
def test_steps_stored_by_an_algorithm_are_true(rl_make_wrapper: Maker[Wrapper]) -> None:
    session, steps = Session(rl_make_wrapper), 8
    stored = cast(Collecting, session.wrapper).collect(steps)
    session.read_journals()
    models = [model for model in session.layer.models or () if model.trait is not Wraps.LEARNS]
    events = predict(session.truth, models)
    pairs = [(before, event) for before, event in pairwise(events) if not event.starts]
    arrived(any(event.ends for _, event in pairs), "an episode ends")
    require(
        stored.size == len(pairs), "lost:row", f"{stored.size} of {len(pairs)} steps are stored"
    )
    for number, (row, (before, event)) in enumerate(zip(stored.each(), pairs, strict=True)):
        due = prefixed(before.observation, "observation") | {"reward": event.reward}
        due |= prefixed(event.observation, "next_observation")
        place = f"stored step {number % steps} of sub-env {event.env}"
        assert_same_layout(row, due, place, dtypes=False)
        for key, value in due.items():
            message = f"{place}: {key} is {show(row[key])}, expected {show(value)}"
            require(close(row[key], value, 1e-4), f"wrong:{family(key)}", message)


@rule("WRAP-5")
@needs(
    Wraps.MODELLED,
    without=[Wraps.PAIR, Wraps.NESTED, Wraps.COUNTS, Wraps.LEARNS, Wraps.FRAMES, Wraps.LIMITS],
)
def test_conversions_are_as_documented(rl_make_wrapper: Maker[Wrapper]) -> None:
    """A wrapper converts observations, actions and rewards as documented, and passes on the
    rest.

    With no model, it must not leave a first observation as it was if it converts all others.
    """
    session = Session(rl_make_wrapper).run_episodes()
    judge(session)
    judge_actions(session)


@rule("WRAP-5", case="first")
@needs(Trait.TYPICAL, without=[Wraps.MODELLED])
def test_first_observation_is_converted_too(rl_make_wrapper: Maker[Wrapper]) -> None:
    def play(first: int) -> Session:
        shows = {
            (episode, step): 100 if step else first for episode in range(4) for step in range(40)
        }
        return Session(rl_make_wrapper, ENDLESS, shows={0: shows}).start().run(3)

    steady = play(100)
    first, *later = steady.stream(0)
    later += play(20).stream(0)[1:]
    for path, raw in steady.layer.scene.filled(100).items():
        converted, *others = (event.observation.get(path) for event in later)
        # Only a conversion that has no memory and no noise says what the first must be.
        if all(same(converted, other) for other in others) and not same(converted, raw):
            require(
                not same(first.observation.get(path), raw)
                or join("observation", path) in by_chance(rl_make_wrapper),
                "untransformed:first-observation",
                f"{where(first)}: {path or 'the observation'} is the env's own, {show(raw)}, but "
                f"after a step the wrapper makes that {show(converted)}",
            )
