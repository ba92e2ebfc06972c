"""Judges of a collection's actions, trajectory ids, weights and episodes."""

import numpy as np

from pytest_rlconform.core.compare import show
from pytest_rlconform.core.judges import Transition, identify, judge_rows, judge_streams, streams
from pytest_rlconform.core.outcomes import arrived, require
from pytest_rlconform.core.probe import Probe
from pytest_rlconform.core.rows import Rows
from pytest_rlconform.core.traits import Trait

from .collecting import Collection


def judge_received_actions(collection: Collection) -> list[bool]:
    """Returns, for each action that an env received, whether it was the policy's."""
    rows = collection.rows().flat()
    require(rows.size, "lost:row", "the collector delivered no rows")
    mapped = collection.collector.env_action(rows["action"])
    received = dict(step for env in collection.envs for step in collection.rig.steps(env))
    for number, row in enumerate(rows.each()):
        start = identify(collection.probe, row, "observation", f"row {number}")
        require(start in received, "invented:row", f"row {number}: no env stepped from {start}")
        require(
            np.allclose(mapped[number], received[start], atol=1e-4),
            "wrong:action",
            f"row {number}: at {start} the env received {show(received[start])}, but the stored "
            f"{show(row['action'])} stands for {show(mapped[number])}",
        )
    return [np.allclose(action, collection.policy.due(at)) for at, action in received.items()]


def judge_trajectory_ids(collection: Collection) -> None:
    rows = collection.rows().flat()
    require("trajectory" in rows, "missing-key", "the rows have no trajectory id")
    episode_of: dict[int, tuple[int, int]] = {}
    id_of: dict[tuple[int, int], int] = {}
    for row, leaves in enumerate(rows.each()):
        start = identify(collection.probe, leaves, "observation", f"row {row}")
        trajectory, episode = int(rows["trajectory"][row]), (start.env, start.episode)
        env, number = episode_of.setdefault(trajectory, episode)
        require(
            (env, number) == episode,
            "shared:trajectory",
            f"row {row}: id {trajectory} is on {start}, and also on env {env}, episode {number}",
        )
        require(
            id_of.setdefault(episode, trajectory) == trajectory,
            "split:trajectory",
            f"row {row}: {start} has id {trajectory}, but its episode began as {id_of[episode]}",
        )
    arrived(len(id_of) > len(collection.envs), "an episode ends and the next begins")


def judge_weights(collection: Collection) -> None:
    """Update twice, and watch the actions that the envs receive."""
    rig, lag = collection.rig, collection.plan.steps if collection.make.has(Trait.RUNS_AHEAD) else 0
    collection.collect(1)
    for weights in (5, 11):
        collection.collector.set_weights(weights)
        due = {env: len(rig.steps(env)) + lag for env in collection.envs}

        def all_acted(due: dict[int, int] = due) -> bool:
            return all(len(rig.steps(env)) > count for env, count in due.items())

        arrived(collection.collect_until(all_acted), "every sub-env steps after the update")
        for env, count in due.items():
            for start, action in rig.steps(env)[count:]:
                require(
                    np.array_equal(action, collection.policy.due(start, weights)),
                    "stale:weights",
                    f"at {start} the env received {action}, but the updated policy acts "
                    f"{collection.policy.due(start, weights)}",
                )


def judge_whole_episodes(rows: Rows, probe: Probe) -> list[Transition]:
    require(rows.size, "lost:row", "the collector delivered no rows")
    transitions = judge_rows(rows, probe)
    judge_streams(transitions)
    for *_, last in streams(transitions).values():
        require(last.effect.ended, "lost:row", f"an episode stops short, at {last.effect.stamp}")
    return transitions
