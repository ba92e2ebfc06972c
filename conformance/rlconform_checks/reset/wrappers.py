"""The RESET rules, on wrappers."""

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs, param, parametrize
from pytest_rlconform.core.outcomes import Unsupported, require
from pytest_rlconform.core.probe import LONG, Episode
from pytest_rlconform.core.roles.wrapper import Wrapper, Wraps
from pytest_rlconform.core.rules import rule
from pytest_rlconform.core.traits import Trait
from pytest_rlconform.core.wrapping.models import Event

from ..support.cases import typical
from ..support.leftovers import judge_autoreset_like_reset, long_remembered
from ..support.predicting import judge
from ..support.twins import blame, by_chance, differences, differing_keys
from ..support.wrapping import OTHER_SEED, SEED, TOGETHER, Script, Session, where

# The others end together, so that no further partial reset is due before their totals are seen.
_BYSTANDERS = [LONG, (Episode(4), Episode(2, False, True), *LONG)]
moments = parametrize(
    "steps", [param(2, id="mid-episode"), param(4, id="end-pending", marks=needs(Wraps.NEXT_STEP))]
)
autoresets = parametrize(
    "mode",
    [
        param(None, id="same-step", marks=needs(Wraps.FINALS_APART)),
        param(None, id="next-step", marks=needs(Wraps.NEXT_STEP)),
    ],
)


@rule("RESET-1", case="wrapped")
@needs(Wraps.NEXT_STEP, Trait.TYPICAL)
def test_reset_cancels_the_wrappers_autoreset(rl_make_wrapper: Maker[Wrapper]) -> None:
    session = Session(rl_make_wrapper, TOGETHER).start().run_to_an_end()
    session.reset()
    for step in session.run(1).seen[-rl_make_wrapper.size :]:
        message = f"{where(step)}: the action after the reset never reached the env"
        require(session.beneath(step), "lost:action", message)


def _bystander(session: Session, steps: int, *, reset: bool = False) -> list[Event]:
    """What sub-env 1 sees, up to the end of the episode that it is in or due to begin."""
    session.run(steps)
    if reset:
        session.reset([0])
    before = len(session.stream(1))
    later = session.run(3).stream(1)[before:]
    return later[: next((at for at, event in enumerate(later, 1) if event.ends), None)]


@rule("RESET-3")
@needs(Wraps.PARTIAL_RESET, without=[Wraps.LEARNS])
@moments
def test_partial_reset_leaves_the_bystander(rl_make_wrapper: Maker[Wrapper], steps: int) -> None:
    """A partial reset leaves the wrapper state of the other sub-envs unchanged.

    Their outputs are compared with those of a run without the reset. Outputs that depend on
    chance, or on the reset sub-env's data or number of episodes, are judged only by a model.
    The same holds when one sub-env's episode ends and is reset automatically.
    """
    make = rl_make_wrapper
    undisturbed = _bystander(Session(make, _BYSTANDERS).start(), steps)
    disturbed = _bystander(Session(make, _BYSTANDERS).start(), steps, reset=True)
    if found := list(differences(disturbed, undisturbed)):
        # Only an autoreset gives sub-env 0 another episode with no partial reset.
        first = (Episode(1), *LONG) if make.has(Wraps.NEXT_STEP) else LONG
        control = Session(make, [first, *_BYSTANDERS[1:]], salt=1).start(OTHER_SEED)
        excused = differing_keys(_bystander(control, steps), undisturbed)
        blame(found, excused | by_chance(make), "disturbed", "if sub-env 0 is not reset")


@rule("RESET-3", case="autoreset")
@needs(Trait.TYPICAL, without=[Wraps.MODELLED])
@autoresets
def test_autoreset_leaves_the_bystander(rl_make_wrapper: Maker[Wrapper], mode: None) -> None:
    def play(first: Script, seed: int = SEED, salt: int = 0) -> list[Event]:
        return Session(rl_make_wrapper, [first, LONG], salt=salt).start(seed).run(6).stream(1)

    if rl_make_wrapper.size == 1:
        raise Unsupported("there is no other sub-env")
    undisturbed = play(LONG)
    if found := list(differences(play((Episode(3), *LONG)), undisturbed)):
        excused = differing_keys(play(LONG, OTHER_SEED, salt=1), undisturbed)
        excused |= by_chance(rl_make_wrapper)
        blame(found, excused, "disturbed", "if the episode of sub-env 0 goes on")


@rule("RESET-3", case="statistics")
@needs(Wraps.PARTIAL_RESET, Wraps.LEARNS, Wraps.MODELLED)
@moments
def test_partial_reset_of_a_normaliser(rl_make_wrapper: Maker[Wrapper], steps: int) -> None:
    session = Session(rl_make_wrapper, _BYSTANDERS).start().run(steps)
    session.reset([0])
    judge(session.run(1 + (steps == 4)), lambda event, key: event.env > 0 and not event.ends)


@rule("RESET-5", case="wrapped")
@needs(without=[Wraps.LEARNS])
@typical
@parametrize("left", ["mid-episode", "at-an-end"])
def test_used_wrapper_is_like_a_fresh_one(rl_make_wrapper: Maker[Wrapper], left: str) -> None:
    make = rl_make_wrapper
    used = Session(make, TOGETHER).start(OTHER_SEED)
    used.run(2) if left == "mid-episode" else used.run_to_an_end()
    fresh = Session(make, TOGETHER).start().run(4)
    if not list(differences(used.start().run(4).seen, fresh.seen)):
        return
    # What still differs many episodes later is kept on purpose, as running statistics are.
    late = len(fresh.run(12).seen)
    found = list(differences(used.run(12).run(8).seen, fresh.run(8).seen))
    kept: set[str] = set()
    if not make.has(Wraps.MODELLED):
        kept = differing_keys(used.seen[late:], fresh.seen[late:]) | long_remembered(make)
    blame(found, kept | by_chance(make, SEED), "leftover", "in a fresh wrapper")


@rule("RESET-5", case="autoreset")
@needs(Trait.TYPICAL, without=[Wraps.MODELLED])
@autoresets
def test_autoreset_is_like_a_reset(rl_make_wrapper: Maker[Wrapper], mode: None) -> None:
    judge_autoreset_like_reset(rl_make_wrapper)
