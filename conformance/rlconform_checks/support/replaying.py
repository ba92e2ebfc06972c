"""Judges of a native pool's streams: by their own course, by equations, and by replay."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pytest_rlconform.core import cartpole
from pytest_rlconform.core.compare import assert_same_leaves, show
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.outcomes import Violation, require, signed
from pytest_rlconform.core.roles.native_pool import PoolTrait
from pytest_rlconform.core.rows import Array

from .playing import Player, Turn

_TOLERANCE = 1e-5  # observations are float32; the other action is 0.3 away
Streams = Sequence[Sequence[Turn]]


def aged(make: Maker[Any], stream: Sequence[Turn], limit: int | None) -> Iterator[tuple[bool, int]]:
    """For each turn: whether it starts an episode, and the steps that count towards the limit."""
    age = 0
    for last, turn in zip([None, *stream], stream, strict=False):
        if last is None or turn.action is None:
            first, age = True, 0
        elif first := last.ended:
            game_goes_on = make.has(PoolTrait.LIVES) and last.row["info.lives"] and age != limit
            age = age if game_goes_on else 0
        else:
            age += 1
        yield first, age


def _judge_course(turn: Turn, first: bool, age: int, where: str) -> None:
    row = turn.row
    told = row.get("elapsed", age)
    signature = "not-restarted" if first else "restarted" if told < age else "wrong-count"
    require(told == age, signature, f"{where} is step {age} of its episode, but says {told}")
    message = f"{where} is {'' if first else 'not '}an episode's first, but says otherwise"
    require(row.get("first", first) == first, signature, message)
    message = f"{where} starts an episode, but has an end flag"
    require(not (first and turn.ended), "wrong-filler", message)


def _near(got: Array, expected: Array) -> bool:
    return bool(np.abs(got - expected).max() < _TOLERANCE)


def _is_start(state: Array) -> bool:
    return bool(np.abs(state).max() < cartpole.START_RANGE + _TOLERANCE)


def _judge_physics(make: Maker[Any], last: Turn, turn: Turn, where: str) -> None:
    before, state = last.row["observation"], turn.row["observation"]
    pushed = bool(turn.action)
    if not _near(state, expected := cartpole.advanced(before, pushed)):
        if _near(state, cartpole.advanced(before, not pushed)):
            raise Violation("wrong-action", f"{where} took action {+(not pushed)}, not {+pushed}")
        restart = "lost:final-observation" if turn.ended else "restarted"
        message = f"{where} has the observation {show(state)}; the equations give {show(expected)}"
        raise Violation(restart if _is_start(state) else "wrong-value", message)
    if abs(overshoot := cartpole.overshoot(state)) > _TOLERANCE:
        fell = overshoot > 0
        message = (
            f"{where}: the pole has {'' if fell else 'not '}fallen, but the flags say otherwise"
        )
        require(turn.ended or not fell, "wrong-flag", message)
        told_apart = not make.has(PoolTrait.ONE_END_FLAG)
        require(fell or not (turn.row["terminated"] and told_apart), "wrong-flag", message)
        reward = -fell if make.has(PoolTrait.PENALTY) else 1
        message = f"{where} has the reward {turn.row['reward']}, expected {reward}"
        require(turn.row["reward"] == reward, "wrong-reward", message)


def judge(player: Player, streams: Streams | None = None) -> None:
    """Each stream goes on step by step, and starts anew when it is due to and only then."""
    make = player.make
    for env, stream in enumerate(streams or player.streams):
        for at, (first, age) in enumerate(aged(make, stream, player.plan.limit)):
            turn, where = stream[at], f"turn {at} of sub-env {env}"
            if make.has(PoolTrait.CARTPOLE) and not first:
                _judge_physics(make, stream[at - 1], turn, where)
            elif make.has(PoolTrait.CARTPOLE):
                state = turn.row["observation"]
                message = f"{where} should start an episode, but observes {show(state)}"
                require(_is_start(state), "not-restarted", message)
            _judge_course(turn, first, age, where)


def assert_same_streams(got: Streams, expected: Streams, signature: str, beside: str) -> None:
    for env, (mine, theirs) in enumerate(zip(got, expected, strict=True)):
        for at, (turn, other) in enumerate(zip(mine, theirs, strict=True)):
            keys = set(other.row)
            if turn.action is None:  # it has a step's columns if it was received; no reward counts
                keys &= turn.row.keys() - {"reward"}
            row, wanted = ({k: t.row[k] for k in sorted(keys) if k in t.row} for t in (turn, other))
            with signed(signature):
                assert_same_leaves(row, wanted, f"turn {at} of sub-env {env}, beside {beside}")


def replay(player: Player, streams: Streams | None = None) -> None:
    """Judge the streams, and then have a pool of one repeat each sub-env's calls."""
    judge(player, streams)
    if not player.make.has(PoolTrait.OWN_SEEDS):
        return
    streams, seed, replayed = streams or player.streams, player.plan.seed, []
    for env, stream in enumerate(streams):
        own = seed + env if isinstance(seed, int) else seed[env]
        alone = Player(player.make, size=1, seed=own, limit=player.plan.limit)
        for turn in stream:
            if turn.action is None:
                alone.reset()
            else:
                alone.step(action=turn.action[None])
        replayed += alone.streams
    assert_same_streams(streams, replayed, "differs-alone", "a pool of one")
