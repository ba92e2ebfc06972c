"""Pure functions that judge what came out of a pipeline fed by probes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .compare import assert_same_layout, show
from .outcomes import Violation, require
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
    for key in ("reward", "terminated", "truncated"):
        _judge_value(row, key, getattr(effect, key), effect.stamp, where)
    if "next_info.tag" in row:
        _judge_value(row, "next_info.tag", effect.stamp.tag, effect.stamp, where)


def judge_rows(rows: Rows, probe: Probe) -> list[Transition]:
    """Each row on its own: it must be a step that the probe really can take."""
    transitions = []
    for number, row in enumerate(rows.each()):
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
        transitions.append(Transition(number, start, row["action"], effect))
    return transitions


def judge_actions(transitions: Iterable[Transition], policy: Policy, culprit: str) -> None:
    """Each action must be the policy's answer to its own row."""
    for row, start, action, _ in transitions:
        due = policy.due(start)
        if not np.array_equal(action, due):
            raise Violation(
                f"wrong:policy-{culprit}",
                f"row {row}: at {start} the policy acts {show(due)}, but the action is "
                f"{show(action)}: the policy was given the wrong {culprit}",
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
            require(start not in seen, "doubled:row", f"row {row}: {start} is there twice")
            seen.add(start)
            earliest = last.stamp.episode + 1 if last else 0
            fresh = Stamp.first(start.env, max(start.episode, earliest))
            due = fresh if last is None or last.ended else last.stamp
            if start != due and not (resets and start == fresh):
                _blame_gap(row, start, due, delivered=due[:3] in positions)
            last = effect


def _blame_gap(row: int, start: Stamp, due: Stamp, *, delivered: bool) -> None:
    if start[:3] == due[:3]:
        kind, words = _diagnose(due, start)
        raise Violation(f"{kind}:observation", f"row {row}: expected {due}; got {words}")
    if delivered or start < due:
        raise Violation("reordered:row", f"row {row}: expected {due}; got {start}, out of order")
    raise Violation("lost:row", f"row {row}: expected {due}; got {start}: rows between are lost")
