"""Targets by direct calculation, in float64, as flat rows in the order of the steps."""

from collections.abc import Container
from enum import Enum

import numpy as np

from pytest_rlconform.core.roles.estimator import EstimatorPlan, Formula, Habit
from pytest_rlconform.core.rows import Array, Rows

from .steps import last_of_episode


def terminal(steps: Rows, traits: Container[Enum]) -> Array:
    """The steps at which nothing is bootstrapped."""
    flat = steps.flat()
    return (
        flat["terminated"] | flat["truncated"] if Habit.ONE_FLAG in traits else flat["terminated"]
    )


def windows(steps: Rows, plan: EstimatorPlan, traits: Container[Enum]) -> Rows:
    flat, first = steps.flat(), np.arange(steps.size)
    last = np.minimum(first + plan.horizon - 1, last_of_episode(steps))
    reward = np.zeros(steps.size)
    for ahead in range(plan.horizon):
        inside = first + ahead <= last
        reward += plan.gamma**ahead * inside * flat["reward"][np.minimum(first + ahead, last)]
    return flat.at(last).select("next_observation") | {
        "reward": reward,
        "terminated": terminal(steps, traits)[first if Habit.FLAGS_STAY in traits else last],
        "discount": plan.gamma ** (last - first + 1.0),
    }


def advantages(steps: Rows, plan: EstimatorPlan, traits: Container[Enum], cuts: Array) -> Rows:
    """Every formula is V-trace with other weights. `cuts` marks the steps that end a sum."""
    flat, ones = steps.flat(), np.ones(steps.size)
    gamma = plan.gamma ** (flat["span"] * ones if Habit.STEP_DISCOUNTS in traits else ones)
    value, next_value = flat["value"] * ones, flat["next_value"] * ones
    if Habit.OWN_VALUE in traits:
        next_value = np.where(flat["truncated"], value, next_value)
    next_value *= ~terminal(steps, traits)
    rho, trace = ones, ones * (plan.trace if Formula.TRACE in traits else 1)
    if Formula.ONE_STEP in traits:
        trace = 0 * ones
    elif Formula.REWARD_TO_GO in traits:
        value = next_value = 0 * ones
    elif Formula.V_TRACE in traits:
        ratio = np.exp(flat["log_ratio"] * ones)
        rho, trace = np.minimum(ratio, plan.rho_limit), np.minimum(ratio, plan.c_limit)
    errors = rho * (flat["reward"] + gamma * next_value - value)
    sums = [0.0]
    carries = gamma * trace * ~cuts
    for error, carry in zip(errors[::-1].tolist(), carries[::-1].tolist(), strict=True):
        sums.append(error + carry * sums[-1])
    advantage, following = np.array(sums[:0:-1]), np.array(sums[-2::-1])
    target = advantage + value
    if Formula.V_TRACE in traits:
        advantage = errors + rho * gamma * following * ~cuts
    return Rows({"target": target, "advantage": advantage}, (steps.size,))
