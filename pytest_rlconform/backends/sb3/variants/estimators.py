"""The variants of the estimator role, and what each declares."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum
from functools import partial
from typing import Any

from gymnasium import spaces
from stable_baselines3 import DDPG, DQN, SAC, TD3, HerReplayBuffer
from stable_baselines3.common import buffers
from stable_baselines3.common.vec_env import DummyVecEnv
from stable_baselines3.her import GoalSelectionStrategy

from ....core.actions import ACTION_SPACES
from ....core.backend import Refusal, Role, Variant
from ....core.forms import FLAT_DICT
from ....core.roles.estimator import GOAL_FORM, EstimatorPlan, Formula, Goal, Habit, Handed, Makes
from ....core.traits import Trait
from ...features import declared, offered, required
from .. import algorithm
from ..estimator import GoalProbe, Holder, ReplayEstimator, RolloutEstimator

_REFUSALS = [
    Refusal(UserWarning, "n_steps", "a warning says that the horizon is not applied"),
    Refusal(AssertionError, "N-step returns are not supported", "no n-step rows of dicts"),
    Refusal(NotImplementedError, "optimize_memory_usage", "n-step rows need next observations"),
]
_SB3: set[Enum] = {Trait.FLAT_DICTS, Habit.CLEARS}
_REPLAY = _SB3 | {Habit.RING, Habit.SAMPLED, Trait.CHECKPOINT}


def _env(plan: EstimatorPlan, lanes: int) -> Any:
    return DummyVecEnv([partial(GoalProbe, plan.probe)] * lanes)


def _alone(
    cls: Any, lanes: int, options: dict[str, Any], plan: EstimatorPlan, handed: Handed
) -> Holder:
    env, options = _env(plan, lanes), dict(options)
    normaliser = algorithm.halving(env) if options.pop("normalised", False) else None
    if plan.probe.form is GOAL_FORM:
        make = partial(cls, env=env)
    else:
        make = partial(cls, n_steps=plan.horizon, gamma=plan.gamma)
    sizes = plan.length * lanes, env.observation_space, env.action_space
    return Holder(make(*sizes, device="cpu", n_envs=lanes, **options), env, normaliser)


def _chosen(cls: Any, options: dict[str, Any], plan: EstimatorPlan, handed: Handed) -> Any:
    """The algorithm makes its own buffer."""
    options, probe = dict(options), plan.probe
    if cls is not DQN:
        probe = replace(probe, action=ACTION_SPACES["box-1"])
    if options.pop("dict_observations", False):
        probe = replace(probe, form=FLAT_DICT)
    if isinstance(name := options.get("replay_buffer_class"), str):
        options["replay_buffer_class"] = offered(buffers, name)
    if settings := options.get("replay_buffer_kwargs"):
        options["replay_buffer_kwargs"] = handed("replay_buffer_kwargs", dict(settings))
    if probe.form is not GOAL_FORM:
        options |= required(cls, n_steps=plan.horizon)
    env = _env(replace(plan, probe=probe), 2)
    policy = "MultiInputPolicy" if isinstance(env.observation_space, spaces.Dict) else "MlpPolicy"
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*n_steps")
        return algorithm.build(
            cls, policy, env, buffer_size=2 * plan.length, gamma=plan.gamma, **options
        )


def _replay(name: str, make: Any, traits: set[Enum], lanes: int = 2) -> Variant:
    build = partial(ReplayEstimator, make)
    return Variant(name, Role.ESTIMATOR, build, traits, lanes, _REFUSALS)


def _windows() -> Iterator[Variant]:
    windows = _REPLAY | {Makes.WINDOWS}
    table: list[tuple[str, int, dict[str, Any], set[Enum]]] = [
        ("n-step", 3, {}, {Trait.TYPICAL, Habit.KEEPS_ROWS, Habit.ARRAYS}),
        ("n-step-single", 1, {}, {Habit.KEEPS_ROWS}),
        ("n-step-no-timeouts", 2, {"handle_timeout_termination": False}, {Habit.ONE_FLAG}),
        ("n-step-normalised", 2, {"normalised": True}, set()),
    ]
    for name, lanes, options, traits in table:
        make = partial(_alone, declared(buffers, "NStepReplayBuffer"), lanes, options)
        yield _replay(name, make, windows | traits, lanes)
    settings = {"replay_buffer_kwargs": {"handle_timeout_termination": True}}
    yield _replay("n-step-of-dqn", partial(_chosen, DQN, settings), windows | {Habit.CUTS})
    requests: dict[str, dict[str, Any]] = {
        "default": {},
        "named-buffer": {"replay_buffer_class": "ReplayBuffer"},
        "named-n-step-buffer": {"replay_buffer_class": "NStepReplayBuffer"},
        "dict": {"dict_observations": True},
        "memory-saving": {
            "optimize_memory_usage": True,
            "replay_buffer_kwargs": {"handle_timeout_termination": False},
        },
    }
    for cls in (DQN, SAC, TD3, DDPG):
        for name, options in requests.items():
            request = {Makes.WINDOWS_OR_REFUSAL, Habit.RING, Habit.SAMPLED}
            yield _replay(
                f"n-steps-{cls.__name__.lower()}-{name}", partial(_chosen, cls, options), request
            )


def _hindsight() -> Iterator[Variant]:
    hindsight = _REPLAY | {Makes.GOALS, Habit.CUTS}
    table: list[tuple[str, int, dict[str, Any], set[Enum]]] = [
        ("future", 3, {}, {Goal.FUTURE, Trait.TYPICAL, Habit.KEEPS_ROWS}),
        ("final", 2, {"goal_selection_strategy": GoalSelectionStrategy.FINAL}, {Goal.FINAL}),
        ("episode", 2, {"goal_selection_strategy": "episode"}, {Goal.EPISODE}),
        ("single", 1, {"n_sampled_goal": 1}, {Goal.FUTURE}),
        ("info", 2, {"copy_info_dict": True}, {Goal.FUTURE, Habit.READS_INFO}),
        ("no-timeouts", 2, {"handle_timeout_termination": False}, {Goal.FUTURE, Habit.ONE_FLAG}),
        ("normalised", 2, {"normalised": True}, {Goal.FUTURE}),
    ]
    for name, lanes, options, traits in table:
        alone = partial(_alone, HerReplayBuffer, lanes, options)
        yield _replay(f"her-{name}", alone, hindsight | traits, lanes)
    make = partial(_chosen, DQN, {"replay_buffer_class": HerReplayBuffer})
    yield _replay("her-of-dqn", make, hindsight | {Goal.FUTURE})


def variants() -> Iterator[Variant]:
    yield from _windows()
    yield from _hindsight()
    rollout = _SB3 | {Makes.ADVANTAGES, Formula.TRACE, Habit.ONE_FLAG, Habit.MINIBATCHES}
    rollout |= {Habit.KEEPS_ROWS, Trait.TYPICAL}
    for name, cls, lanes, minibatch, traits in [
        ("rollout", buffers.RolloutBuffer, 3, 7, {Habit.ARRAYS}),
        ("rollout-single", buffers.RolloutBuffer, 1, None, {Habit.ARRAYS}),
        ("dict-rollout", buffers.DictRolloutBuffer, 3, 11, {Habit.DICTS}),
        ("dict-rollout-single", buffers.DictRolloutBuffer, 1, None, {Habit.DICTS}),
    ]:
        build = partial(RolloutEstimator, cls, lanes, minibatch)
        yield Variant(name, Role.ESTIMATOR, build, rollout | traits, lanes)
