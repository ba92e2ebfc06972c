"""Judge a wrapper by its models."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

import numpy as np

from pytest_rlconform.core.compare import assert_same_layout, show
from pytest_rlconform.core.outcomes import Violation, require
from pytest_rlconform.core.roles.wrapper import Wraps
from pytest_rlconform.core.rows import Leaves, is_under, under
from pytest_rlconform.core.wrapping.models import Event, Model

from .wrapping import Session, family, where

# Which columns of which events a check is about.
Focus = Callable[[Event, str], bool]


def close(got: Any, expected: Any, tolerance: float = 1e-5) -> bool:
    got, expected = np.asarray(got, float), np.asarray(expected, float)
    if got.shape != expected.shape:
        return False
    return bool((abs(got - expected) <= tolerance * (1 + abs(expected))).all())


def predict(events: Sequence[Event], models: Sequence[Model]) -> list[Event]:
    for model in models:
        events = list(model(events))
    return list(events)


def _due(event: Event, got: Leaves) -> Leaves:
    """A library need not hand out the info, or have agent groups."""
    due = {key: value for key, value in event.columns.items() if key != "info.tag" or key in got}
    flags = {"done": event.ends, "terminated": event.terminated, "truncated": event.truncated}
    for key in filter(lambda key: is_under(key, "group"), got):
        due[key] = np.full(np.shape(got[key]), flags[key.rpartition(".")[2]])
    return due


def _earlier_frame(session: Session, event: Event, key: str, due: Any) -> str | None:
    """Name a frame of an earlier episode whose values are all there, and should not be."""
    (path,) = under({key: None}, "observation")
    beneath = session.beneath(event) if not event.starts else []
    ours = [
        (e, s) for e, s in zip(session.truth, session.stamps, strict=True) if e.env == event.env
    ]
    now = (beneath or [pair for pair in ours if pair[0].call <= event.call])[-1][1]
    for earlier, stamp in reversed(ours):
        if stamp.episode < now.episode and path in earlier.observation:
            frame = earlier.observation[path]
            if np.isin(frame, event.observation[path]).all() and not np.isin(frame, due).all():
                return str(stamp)
    return None


def _compare(session: Session, seen: Event, expected: Event, focus: Focus) -> None:
    kinds = ["a step", "a reset"]
    message = f"{where(seen)}: beneath the wrapper there was {kinds[expected.starts]}"
    require((seen.call, seen.starts) == (expected.call, expected.starts), "out-of-step", message)
    got, due = (
        {key: value for key, value in columns.items() if focus(seen, key)}
        for columns in (seen.columns, _due(session.folded(expected), seen.columns))
    )
    # Running moments are often kept in single precision.
    tolerance = 2e-3 if session.make.has(Wraps.LEARNS) else 1e-5
    for key in ("terminated", "truncated"):
        if key in due:
            message = f"{where(seen)}: {key} is {got[key]}, expected {due[key]}"
            require(got[key] == due[key], f"wrong:{key}", message)
    assert_same_layout(got, due, where(seen), dtypes=False)
    for key, value in due.items():
        if not close(got[key], value, tolerance):
            message = f"{where(seen)}: {key} is {show(got[key])}, expected {show(value)}"
            stacked = session.make.has(Wraps.FRAMES) and family(key) == "observation"
            if stacked and (frame := _earlier_frame(session, seen, key, value)):
                raise Violation("stale:frame", f"{message}: it holds the frame of {frame}")
            raise Violation(f"wrong:{family(key)}", message)


def _judge_reading(session: Session, models: Sequence[Model], focus: Focus) -> None:
    expected = predict(session.truth, models)
    for seen, due in zip(session.seen, expected, strict=False):
        message = f"{where(seen)}: what happened next beneath the wrapper was {where(due)}"
        require(seen.env == due.env, "out-of-step", message)
        _compare(session, seen, due, focus)
    message = f"{len(expected)} resets and steps happened, and {len(session.seen)} were reported"
    require(len(expected) == len(session.seen), "out-of-step", message)


def judge(session: Session, focus: Focus = lambda event, key: True) -> None:
    """If no reading of the models fits, the first one's fault is reported."""
    faults = []
    for models in product(*(model.readings() for model in session.layer.models or ())):
        try:
            return _judge_reading(session, models, focus)
        except Violation as fault:
            faults.append(fault)
    raise faults[0]


def judge_actions(session: Session) -> None:
    last: dict[int, Any] = {}
    for seen in session.seen:
        if seen.starts:
            last[seen.env] = None
            continue
        for event, _ in session.beneath(seen):
            allowed = [seen.action]
            for model in reversed(session.layer.models or ()):
                allowed = [a for given in allowed for a in model.actions(given, last[seen.env])]
            require(
                any(close(event.action, action) for action in allowed),
                "wrong:action",
                f"{where(seen)}: for {show(seen.action)} the env was given {show(event.action)}, "
                f"expected {' or '.join(map(show, allowed))}",
            )
            last[seen.env] = event.action
