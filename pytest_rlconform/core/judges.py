"""Pure functions that judge what came out of a pipeline fed by probes."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .compare import assert_same_layout, show
from .outcomes import Violation, require
from .picture import Cell, holding, pictured
from .policy import Policy
from .probe import Effect, Probe
from .rows import Rows, is_under, join, prefixed, under
from .stamp import Stamp


class Transition(NamedTuple):
    """A row that was found to be true."""

    row: int
    start: Stamp
    action: Any
    effect: Effect


def _diagnose(expected: Stamp, got: Stamp) -> tuple[str, str]:
    if got.digest == 0:
        return "blank", "zeros: memory that nothing wrote to"
    if got.env != expected.env:
        return "swapped", f"{got}: another sub-env's observation"
    if got.episode < expected.episode:
        return "stale", f"{got}: an observation from an earlier episode"
    if got.episode > expected.episode:
        what = "the reset observation of" if got.step == 0 else "an observation from"
        return "restarted", f"{got}: {what} a later episode"
    if got.step == 0 < expected.step:
        return "stale", f"{got}: the reset observation"
    if got.step < expected.step:
        return "stale", f"{got}: the observation of an earlier step"
    if got.step > expected.step:
        return "ahead", f"{got}: the observation of a later step"
    return "diverged", "that step with another history: the env was given another action or state"


def _decode(probe: Probe, row: Mapping[str, Any], key: str, where: str) -> Stamp:
    got = {name: value for name, value in row.items() if is_under(name, key)}
    assert_same_layout(got, prefixed(probe.form.example, key), where)
    stamp = probe.form.decode(under(got, key))
    if stamp is None:
        anchor = join(key, probe.form.anchor)
        message = f"{where}: {anchor} is {show(got[anchor])}, which no sub-env produced"
        raise Violation("garbled:observation", message)
    return stamp


def _judge_derived(
    probe: Probe, row: Mapping[str, Any], key: str, stamp: Stamp, where: str
) -> None:
    for path, wanted in probe.form.encode(stamp).items():
        name = join(key, path)
        if not np.array_equal(row[name], wanted):
            raise Violation(
                "torn:observation" if np.any(row[name]) else "blank:observation",
                f"{where}: {name} is {show(row[name])}, but the rest of the observation is from "
                f"{stamp}, where it is {show(wanted)}",
            )


def identify(probe: Probe, row: Mapping[str, Any], key: str, where: str) -> Stamp:
    """The stamp of an observation that is whole and that a probe could have produced."""
    stamp = _decode(probe, row, key, where)
    require(stamp.digest, "blank:observation", f"{where}: {key} is zeros: nothing wrote to it")
    _judge_derived(probe, row, key, stamp, where)
    return stamp


def judge_observation(
    probe: Probe, row: Mapping[str, Any], key: str, expected: Stamp, where: str
) -> None:
    got = _decode(probe, row, key, where)
    if got != expected:
        kind, words = _diagnose(expected, got)
        raise Violation(f"{kind}:observation", f"{where}, {key}: expected {expected}; got {words}")
    _judge_derived(probe, row, key, got, where)


def judge_restart(
    probe: Probe, row: Mapping[str, Any], env: int, last: Stamp | None, where: str
) -> Stamp:
    """The stamp of a reset observation. Libraries may reset unseen, so episodes can be skipped."""
    got = _decode(probe, row, "observation", where)
    expected = Stamp.first(env, max(got.episode, last.episode + 1 if last else 0))
    if probe.noisy:
        expected = Stamp(env, got.episode, 0, got.digest or 1)
    judge_observation(probe, row, "observation", expected, where)
    return got


def _judge_value(row: Mapping[str, Any], key: str, wanted: Any, stamp: Stamp, where: str) -> None:
    require(key in row, "missing-key", f"{where}: {key} is missing")
    if not np.array_equal(row[key], wanted):
        message = f"{where}: {key} is {show(row[key])}, but at {stamp} it was {show(wanted)}"
        raise Violation(f"wrong:{key.removeprefix('next_')}", message)


def judge_effect(probe: Probe, row: Mapping[str, Any], effect: Effect, where: str) -> None:
    """The outputs of one step."""
    judge_observation(probe, row, "next_observation", effect.stamp, where)
    if probe.folds_flags and effect.terminated:
        effect = effect._replace(truncated=False)
    for key in ("reward", "terminated", "truncated"):
        _judge_value(row, key, getattr(effect, key), effect.stamp, where)
    if "next_info.tag" in row:
        _judge_value(row, "next_info.tag", effect.stamp.tag, effect.stamp, where)


def judge_filler(row: Mapping[str, Any], where: str) -> None:
    """The step in which a next-step autoreset happens pays nothing and ends nothing."""
    for key in ("reward", "terminated", "truncated"):
        require(key in row, "missing-key", f"{where}: {key} is missing")
        message = f"{where}: {key} is {show(row[key])} in a step that only reset the sub-env"
        require(not np.any(row[key]), f"wrong:{key}", message)


def stamp_in(probe: Probe, row: Mapping[str, Any], key: str) -> Stamp | None:
    """What an observation claims to be, true or not."""
    try:
        return _decode(probe, row, key, "")
    except Violation:
        return None


def _judge_row(number: int, row: Mapping[str, Any], probe: Probe) -> Transition:
    where = f"row {number}"
    start = identify(probe, row, "observation", where)
    require(
        start.step < probe.episode(start).length,
        "past-end:observation",
        f"{where} starts from {start}, the last observation of its episode",
    )
    if "info.tag" in row:
        _judge_value(row, "info.tag", start.tag, start, where)
    require("action" in row, "missing-key", f"{where}: action is missing")
    effect = probe.effect(start, row["action"])
    judge_effect(probe, row, effect, where)
    return Transition(number, start, row["action"], effect)


def _row_cells(rows: Rows, probe: Probe) -> Iterator[Cell]:
    """A flat batch's row goes to the lane that it names, or else to that of the row before."""
    lane = 0
    for number, row in enumerate(rows.each()):
        start = stamp_in(probe, row, "observation")
        if len(rows.shape) > 1:
            lane = number // rows.shape[-1]
        elif start and start.digest:
            lane = start.env
        try:
            _judge_row(number, row, probe)
            yield Cell(f"sub-env {lane}", holding(start))
        except Violation:
            after = holding(stamp_in(probe, row, "next_observation"), start.env if start else None)
            yield Cell(f"sub-env {lane}", f"{holding(start)} → {after}", wrong=True)


def judge_rows(rows: Rows, probe: Probe) -> list[Transition]:
    """Each row on its own: it must be a step that the probe really can take."""
    with pictured(lambda: _row_cells(rows, probe)):
        return [_judge_row(number, row, probe) for number, row in enumerate(rows.each())]


def _cells(transitions: Iterable[Transition], wrong: Container[int]) -> Iterator[Cell]:
    return (Cell(f"sub-env {t.start.env}", holding(t.start), t.row in wrong) for t in transitions)


def judge_actions(transitions: Sequence[Transition], policy: Policy, culprit: str) -> None:
    """Each action must be the policy's answer to its own row."""
    wrong = {t.row: t for t in transitions if not np.array_equal(t.action, policy.due(t.start))}
    for row, start, action, _ in wrong.values():
        with pictured(partial(_cells, transitions, wrong)):
            raise Violation(
                f"wrong:policy-{culprit}",
                f"row {row}: at {start} the policy acts {show(policy.due(start))}, but the "
                f"action is {show(action)}: the policy was given the wrong {culprit}",
            )


def streams(transitions: Iterable[Transition]) -> dict[int, list[Transition]]:
    by_env = defaultdict(list)
    for transition in transitions:
        by_env[transition.start.env].append(transition)
    return dict(by_env)


def judge_streams(transitions: Sequence[Transition], *, resets: bool = False) -> None:
    """For each sub-env, from its first reset on: no row lost, doubled or out of order.

    With `resets`, the caller reset the envs, so an episode may stop short.
    """
    positions = {transition.start[:3] for transition in transitions}
    for stream in streams(transitions).values():
        seen: set[Stamp] = set()
        last: Effect | None = None
        for row, start, _, effect in stream:
            earliest = last.stamp.episode + 1 if last else 0
            fresh = Stamp.first(start.env, max(start.episode, earliest))
            due = fresh if last is None or last.ended else last.stamp
            if start in seen or (start != due and not (resets and start == fresh)):
                with pictured(partial(_cells, transitions, [row])):
                    require(start not in seen, "doubled:row", f"row {row}: {start} is there twice")
                    _blame_gap(row, start, due, delivered=due[:3] in positions)
            seen.add(start)
            last = effect


def _blame_gap(row: int, start: Stamp, due: Stamp, *, delivered: bool) -> None:
    if start[:3] == due[:3]:
        kind, words = _diagnose(due, start)
        raise Violation(f"{kind}:observation", f"row {row}: expected {due}; got {words}")
    if delivered or start < due:
        raise Violation("reordered:row", f"row {row}: expected {due}; got {start}, out of order")
    raise Violation("lost:row", f"row {row}: expected {due}; got {start}: rows between are lost")
