"""Which replay buffers a check fits, and the state machine that mixes their calls."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from enum import Enum
from typing import Any

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import Cases, Needs, needs, param, parametrize
from pytest_rlconform.core.outcomes import Unsupported
from pytest_rlconform.core.roles.replay import Offers, Replay, Saves, Spared
from pytest_rlconform.core.traits import Trait

from .explore import explore_states
from .tracker import FILLS, LENGTH, Tracker

Make = Maker[Replay]
Write = Callable[[Tracker, int], None]
# A call on a tracker, with a small number to choose by. It may return the tracker to go on with.
Move = Callable[[Tracker, int], Tracker | None]


def basic(*traits: Enum) -> Needs:
    return needs(Offers.REPLAY, *traits, without=[Spared.BASICS])


def storing(*traits: Enum) -> Needs:
    return needs(Offers.REPLAY, *traits, without=[Spared.STORAGE])


def sampling(*traits: Enum) -> Needs:
    return needs(Offers.REPLAY, *traits, without=[Spared.SAMPLER])


def saving(*traits: Enum) -> Needs:
    return needs(Offers.REPLAY, *traits, without=[Spared.SAVING])


def named(name: str, values: Mapping[str, Any]) -> Cases:
    return parametrize(name, list(values.values()), ids=list(values))


def by_way(ways: Sequence[Saves]) -> Cases:
    return parametrize("way", [param(way, id=way.name.lower(), marks=needs(way)) for way in ways])


windows = needs(Offers.WINDOWS)
writers = named("write", {"extend": Tracker.extend, "add": Tracker.add})
fills = named("fill", FILLS)
every_way = by_way(list(Saves))
in_place_ways = by_way([Saves.FILES, Saves.STATE])


def _add(tracker: Tracker, choice: int) -> None:
    lanes = range(tracker.make.size)
    some = [lane for lane in reversed(lanes) if choice >> lane & 1]
    tracker.add(1 + choice % 3, some if tracker.make.has(Offers.UNEVEN) else None)


def _extend(tracker: Tracker, choice: int) -> None:
    tracker.extend(2 + choice)  # an extend by one step is for DATA-4


def _refill(tracker: Tracker, choice: int) -> None:
    tracker.clear()
    tracker.extend(2 + choice)


def overwrite(tracker: Tracker, choice: int) -> None:
    if tracker.make.has(Spared.WRITES) or not tracker.model.eligible:
        return
    drawn, supply = tracker.draw(2), tracker.model.supply
    actions = supply.rows["action"].copy()
    actions[drawn.numbers] = choice
    with suppress(Unsupported), tracker.make.may_refuse():
        tracker.buffer.write_key("action", drawn.draw.index, actions[drawn.numbers])
        tracker.history.append("overwrite two actions")
        supply.rows |= {"action": actions}


def resume(way: Saves) -> Move:
    return lambda tracker, _: tracker.resumed(way)


FILLING: list[Move] = [_extend, _add, _refill]


def explore_moves(
    make: Make, moves: Sequence[Move], judge: Callable[[Tracker], None], **options: Any
) -> None:
    """Judge after each move: in a fixed order first, and then as a state machine."""

    def play(tracker: Tracker, move: Move, choice: int) -> Tracker:
        tracker = move(tracker, choice) or tracker
        judge(tracker)
        return tracker

    class Moves(RuleBasedStateMachine):
        @initialize(fill=st.integers(2, LENGTH + 3))
        def begin(self, fill: int) -> None:
            self.tracker = Tracker(make, fill, **options)

        # One rule, since Hypothesis may switch a rule off for a whole run.
        @rule(move=st.sampled_from(moves), choice=st.integers(0, LENGTH - 2))
        def move(self, move: Move, choice: int) -> None:
            self.tracker = play(self.tracker, move, choice)

        def teardown(self) -> None:
            make.close()

    tracker = Tracker(make, FILLS["part-full"], **options)
    for move in [*moves, *reversed(moves)]:
        tracker = play(tracker, move, 5)
    explore_states(Moves, examples=6 if make.has(Trait.THOROUGH) else 3, steps=5)
