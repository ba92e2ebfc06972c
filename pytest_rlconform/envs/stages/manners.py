"""What the libraries' own checkers ask beyond the contract. It closes the env."""

import inspect
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import pairwise
from typing import Any

import gymnasium
import numpy as np

from ...core.outcomes import Unsupported
from ..calls import Call
from ..faults import Fault
from ..frozen import Path, dotted
from ..sitting import Sitting
from ..source import expression

_GOALS = "observation['achieved_goal'], observation['desired_goal']"
_GOAL_REWARDS = {
    "goal-reward": f"np.allclose(env.unwrapped.compute_reward({_GOALS}, info), reward)",
    "goal-reward-batch": "np.shape(found := env.unwrapped.compute_reward("
    f"*(np.array([goal] * 2) for goal in ({_GOALS})), np.array([info] * 2))) == (2,) "
    "and np.allclose(found, reward)",
}


def _holds(check: str, **variables: Any) -> bool:
    """Each check is written once, as the Python that its replay script asserts."""
    try:
        return bool(
            eval(check, {"np": np, "gymnasium": gymnasium, "inspect": inspect, **variables})
        )
    except Exception:
        return False


def _shared(first: Any, second: Any, path: Path) -> Iterator[Path]:
    if isinstance(first, np.ndarray) and isinstance(second, np.ndarray):
        if first.flags.writeable and np.shares_memory(first, second):
            yield path
    elif isinstance(first, dict) and isinstance(second, dict):
        yield from [path] * (first is second)
        for key in filter(second.__contains__, first):
            yield from _shared(first[key], second[key], (*path, key))
    elif isinstance(first, tuple) and isinstance(second, tuple):
        for position, pair in enumerate(zip(first, second, strict=False)):
            yield from _shared(*pair, (*path, position))


def _of_a_gymnasium_env(sitting: Sitting, calls: list[Call]) -> None:
    frames = []
    with closing(sitting.bench.play(calls)) as run:
        for index, frame in run:
            if isinstance(frame, Fault) or "observation" not in frame:
                return
            frames.append(frame)
            env, observation = sitting.bench.driver.env, frame["observation"]
            has_goal = isinstance(observation, dict) and "desired_goal" in observation
            if "reward" in frame and has_goal and hasattr(env.unwrapped, "compute_reward"):
                broken = [
                    k for k, check in _GOAL_REWARDS.items() if not _holds(check, env=env, **frame)
                ]
                for kind in broken[:1]:
                    how = " on a batch" * ("batch" in kind)
                    message = f"compute_reward{how} does not give the reward, {frame['reward']}"
                    fix = "Compute the reward by compute_reward, over the goals' last axis."
                    fault = Fault("ENV-4", kind, message, index, check=_GOAL_REWARDS[kind], fix=fix)
                    sitting.report(fault, calls[: index + 1])
    if "ENV-19" in sitting.so_far.failed():
        return
    for index, pair in enumerate(pairwise(frames)):
        for path in _shared(*pair, ()):
            kept, now = expression(("kept", *path[1:])), expression(path)
            check = f"not np.shares_memory({kept}, {now}) and {kept} is not {now}"
            message = f"two calls returned the same object as {dotted(path)}"
            fault = Fault(
                "ENV-22",
                "shared-object",
                message,
                index,
                path,
                check=check,
                watch="returned",
                fix="Return a new object each time.",
            )
            sitting.report(fault, calls[: index + 2])
            return


def run(sitting: Sitting) -> None:
    bench = sitting.bench
    calls = (
        sitting.dossier.episodes[0].calls(12) if sitting.dossier.episodes else [Call("reset", 1)]
    )
    if bench.driver.library == "gymnasium" and not bench.driver.rows:
        _of_a_gymnasium_env(sitting, [*calls, calls[0]])
    ending = [*calls, Call("close")]
    with closing(bench.play(ending)) as trial:
        for index, frame in trial:
            closed, driver = ending[index].verb == "close", bench.driver
            if isinstance(frame, Fault):
                if closed:
                    sitting.report(replace(frame, at=index), ending)
                break
            for kind, check, message in driver.conventions if closed or not index else ():
                if closed == ("close" in kind) and not _holds(check, env=driver.env):
                    sitting.report(
                        Fault("ENV-22", kind, message, index, check=check), ending[: index + 1]
                    )
    if not bench.driver.conventions:
        raise Unsupported("the env's library has a checker for its specs alone")
    sitting.cover(len(calls) - 1, "ENV-22")
