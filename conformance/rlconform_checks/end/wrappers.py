"""The END rules, on wrappers."""

from itertools import cycle, islice

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs
from pytest_rlconform.core.outcomes import arrived, require
from pytest_rlconform.core.probe import LONG, Episode
from pytest_rlconform.core.roles.wrapper import Wrapper, Wraps
from pytest_rlconform.core.rules import rule
from pytest_rlconform.core.traits import Trait
from pytest_rlconform.core.wrapping.models import Event

from ..support.cases import typical
from ..support.finals import judge_finals_arrive, judge_finals_like_others
from ..support.predicting import judge
from ..support.wrapping import ENDLESS, TOGETHER, Session, where


@rule("END-1", case="wrapped")
@typical
def test_last_observation_passes_the_wrapper(rl_make_wrapper: Maker[Wrapper]) -> None:
    judge_finals_arrive(rl_make_wrapper)


@rule("END-2", case="apart")
@needs(Wraps.FINALS_APART)
def test_final_observation_given_apart(rl_make_wrapper: Maker[Wrapper]) -> None:
    """A wrapper transforms the terminal observation exactly as it transforms any other.

    The same steps are played twice, with the episode ending and going on, so no model of the
    wrapper is needed.
    """
    judge_finals_like_others(rl_make_wrapper)


@rule("END-2", case="in-line")
@needs(Trait.TYPICAL, without=[Wraps.FINALS_APART])
def test_final_observation_given_in_line(rl_make_wrapper: Maker[Wrapper]) -> None:
    judge_finals_like_others(rl_make_wrapper)


@rule("END-2", case="normalised")
@needs(Wraps.FINALS_APART, Wraps.LEARNS, Wraps.MODELLED, without=[Wraps.PAIR])
def test_final_observation_has_the_latest_statistics(rl_make_wrapper: Maker[Wrapper]) -> None:
    session = Session(rl_make_wrapper).run_episodes()
    judge(session, lambda event, key: event.ends and key.startswith("observation"))


def _terminates_anyway(session: Session, step: Event) -> bool:
    """Does the wrapper end the episode at this step even if the env goes on?"""
    episode = session.beneath(step)[-1][1].episode
    scripts = [probe.script for probe in session.probes]
    scripts[step.env] = (*islice(cycle(scripts[step.env]), episode), *LONG)
    twin = Session(session.make, scripts).start().run()
    return any(e.terminated and e.call == step.call for e in twin.stream(step.env))


@rule("END-3", case="wrapped")
@needs(Trait.TYPICAL, without=[Wraps.REWRITES_FLAGS])
def test_end_flags_pass_the_wrapper(rl_make_wrapper: Maker[Wrapper]) -> None:
    session = Session(rl_make_wrapper).start().run()
    arrived(any(event.ends for event in session.truth), "an episode ends")
    for seen in session.seen:
        # A wrapper may end episodes of its own accord, so only the env's ends are judged.
        steps = [] if seen.starts else [event for event, _ in session.beneath(seen)]
        message = f"{where(seen)}: the env was stepped again after its episode had ended"
        require(not any(event.ends for event in steps[:-1]), "past-end:step", message)
        for last in (session.folded(event) for event in steps[-1:] if event.ends):
            message = f"{where(seen)}: terminated is {seen.terminated}, unlike the env's"
            own = seen.terminated > last.terminated and _terminates_anyway(session, seen)
            require(seen.terminated == last.terminated or own, "wrong:terminated", message)
            message = f"{where(seen)}: the env's truncated flag is lost"
            require(seen.truncated or not last.truncated, "wrong:truncated", message)


@rule("END-6", case="endless")
@needs(Wraps.LIMITS, Wraps.MODELLED, without=[Wraps.PAIR])
def test_step_limit_ends_an_endless_episode(rl_make_wrapper: Maker[Wrapper]) -> None:
    """An imposed step limit ends the episode for every agent group.

    It does so as a truncation, at that very step, and counts afresh in each episode.
    """
    judge(Session(rl_make_wrapper, ENDLESS).start().run(9))


@rule("END-6", case="among-ends")
@needs(Wraps.LIMITS, Wraps.MODELLED, without=[Wraps.PAIR])
def test_step_limit_among_other_ends(rl_make_wrapper: Maker[Wrapper]) -> None:
    judge(Session(rl_make_wrapper).run_episodes())


@rule("END-7", case="wrapped")
@needs(Trait.TYPICAL, Wraps.MODELLED)
def test_one_step_episodes_pass_the_wrapper(rl_make_wrapper: Maker[Wrapper]) -> None:
    script = (Episode(1), Episode(1, False, True), Episode(1), *TOGETHER[0])
    judge(Session(rl_make_wrapper, [script]).start().run(6))
