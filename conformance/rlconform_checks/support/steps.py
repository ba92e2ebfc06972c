"""Scripted steps for estimators, made by the array, since some checks need tens of thousands."""

from itertools import cycle, islice

import numpy as np

from pytest_rlconform.core.actions import CHOICES, action_for
from pytest_rlconform.core.forms import BOX, Form
from pytest_rlconform.core.probe import Episode, Probe, reward_at
from pytest_rlconform.core.roles.estimator import GOAL_FORM, goal_reward
from pytest_rlconform.core.rows import Array, Leaves, Rows, prefixed
from pytest_rlconform.core.stamp import Stamp

_LENGTHS = (6, 1, 4, 2, 7, 3)
RUNNING = (Episode(10**6),)
TERMINATIONS = tuple(Episode(length) for length in _LENGTHS)
TRUNCATIONS = tuple(Episode(length, terminated=False, truncated=True) for length in _LENGTHS)
BOTH_FLAGS = tuple(Episode(length, truncated=True) for length in _LENGTHS)
ENDS = {"terminations": TERMINATIONS, "truncations": TRUNCATIONS, "both-flags": BOTH_FLAGS}
MIXED = tuple((TRUNCATIONS, TERMINATIONS)[at % 3 == 2][at] for at in range(len(_LENGTHS)))
_NEVER = 10**6 + 1  # the step in a desired goal, which no episode reaches


def _stamps(lane: int, episode: Array, step: Array) -> Array:
    digest = (lane * 7_919 + episode * 10_477 + step * (step + 12_997)) % 65_521 + 1
    return np.stack([np.full_like(step, lane), episode, step, digest], axis=-1)


def _observations(form: Form, stamps: Array, desired: Array) -> Leaves:
    if form is BOX:
        return {"": stamps.astype(np.float32)}
    if form is GOAL_FORM:
        parts = zip(form.leaves, (stamps, stamps, desired), strict=True)
        return {path: part.astype(np.float32) for path, part in parts}
    return Rows.of([form.encode(Stamp(*stamp)) for stamp in stamps.tolist()]).columns


def _lane(probe: Probe, lane: int, count: int, first_episode: int) -> Rows:
    script = np.array(list(islice(cycle(probe.script), lane, lane + count)))
    lengths = np.minimum(script[:, 0], count + 1)
    ends = np.cumsum(lengths)
    episode = np.searchsorted(ends, np.arange(count), side="right")
    step = np.arange(count) - (ends - lengths)[episode]
    last = step == lengths[episode] - 1
    now, later, desired = (
        _stamps(lane, episode + first_episode, at) for at in (step, step + 1, 0 * step + _NEVER)
    )
    digest = later[:, 3]
    actions = np.stack([action_for(probe.action, choice) for choice in range(min(count, CHOICES))])
    columns = {
        **prefixed(_observations(probe.form, now, desired), "observation"),
        **prefixed(_observations(probe.form, later, desired), "next_observation"),
        "action": actions[digest % len(actions)],
        "reward": reward_at(digest).astype(np.float32),
        "terminated": last & (script[episode, 1] > 0),
        "truncated": last & (script[episode, 2] > 0),
        "value": (now[:, 3] % 61 + 20).astype(np.float32),
        "next_value": (digest % 61 + 20).astype(np.float32),
        "span": digest % 2 + 1,
        "log_ratio": ((digest % 9 - 4) / 8).astype(np.float32),
        "next_info.tag": digest % 1_009,
        "stamp": now[:, :3],
    }
    if probe.form is GOAL_FORM:
        columns["reward"] = goal_reward(later, desired)
    return Rows(columns, (count,))


def scripted(probe: Probe, lanes: int, count: int, first_episode: int = 0) -> Rows:
    """By lane and time. The column `stamp` holds each step's lane, episode and number."""
    return Rows.stack([_lane(probe, lane, count, first_episode) for lane in range(lanes)])


def joined(earlier: Rows, later: Rows) -> Rows:
    columns = {key: np.concatenate([earlier[key], later[key]], 1) for key in later.columns}
    return Rows(columns, (later.shape[0], earlier.shape[1] + later.shape[1]))


def last_of_episode(steps: Rows) -> Array:
    """For each step, the flat position of its episode's last step so far."""
    episodes = steps.flat()["stamp"][:, :2]
    lasts = np.flatnonzero(np.append((episodes[1:] != episodes[:-1]).any(axis=1), True))
    return lasts[np.searchsorted(lasts, np.arange(steps.size))]


def step_name(steps: Rows, position: int) -> str:
    lane, episode, step = steps.flat()["stamp"][position].tolist()
    return str(Stamp(lane, episode, step, 0))
