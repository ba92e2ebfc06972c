"""The RESET rules, for vector envs."""

from dataclasses import replace
from typing import Any

import numpy as np

from pytest_rlconform.core.compare import assert_same_leaves
from pytest_rlconform.core.forms import DICT
from pytest_rlconform.core.judges import judge_observation, judge_restart
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs, param, parametrize
from pytest_rlconform.core.outcomes import require
from pytest_rlconform.core.probe import LONG, Episode, Probe
from pytest_rlconform.core.roles.envs import EnvTrait, FullVectorEnv
from pytest_rlconform.core.rows import prefixed
from pytest_rlconform.core.rules import rule

from ..support.cases import cases, typical
from ..support.seeding import NOISY, SEED, assert_same_streams, streams_from
from ..support.stepping import Stepper

Make = Maker[FullVectorEnv]
partial_reset = needs(EnvTrait.PARTIAL_RESET)


@rule("RESET-1")
@parametrize(
    "whole", [param(True, id="all"), param(False, id="by-mask", marks=[partial_reset, typical])]
)
def test_reset_cancels_a_pending_autoreset(rl_make_vector_env: Make, whole: bool) -> None:
    """An explicit reset cancels any pending autoreset, so the next action is applied."""
    stepper = Stepper.of(rl_make_vector_env, Probe(script=(Episode(2),)))
    stepper.step_to_an_end()
    stepper.reset(None if whole else stepper.everyone)
    stepper.run_episodes(4)


def one_ends_often(make: Make) -> list[Probe]:
    """The last sub-env's episodes are short, and the others' never end."""
    *others, last = make.fitted(Probe(script=LONG)).times(make.size)
    return [*others, replace(last, script=(Episode(2), Episode(1, False, True)))]


@rule("RESET-2", case="episode-end")
@parametrize(
    "wrapped", [param(False, id="plain"), param(True, id="wrapped", marks=needs(EnvTrait.WRAPS))]
)
def test_one_end_restarts_no_other(rl_make_vector_env: Make, wrapped: bool) -> None:
    """One sub-env or agent finishing never restarts another.

    Nor does a reset of some sub-envs restart the others, or cancel their pending autoresets.
    """
    probes = one_ends_often(rl_make_vector_env)
    env = rl_make_vector_env(probes)
    Stepper(env.wrapped() if wrapped else env, probes, len(probes)).run_episodes(6)


@rule("RESET-2", case="partial-reset")
@partial_reset
@cases("script", {"mid-episode": LONG, "other-ended": (Episode(2),)}, everywhere=["mid-episode"])
def test_partial_reset_restarts_no_other(
    rl_make_vector_env: Make, script: tuple[Episode, ...]
) -> None:
    first, *others = rl_make_vector_env.fitted(Probe(script=LONG)).times(rl_make_vector_env.size)
    probes = [first, *(replace(probe, script=script) for probe in others)]
    stepper = Stepper(rl_make_vector_env(probes), probes, len(probes))
    for _ in range(2):
        stepper.step()
        stepper.step()
        stepper.reset([0])
    stepper.step()


@rule("RESET-4")
@needs(EnvTrait.MASKED_RESET)
@parametrize("steps", [param(2, id="after-steps"), param(0, id="after-a-reset", marks=typical)])
@parametrize(
    "mask_only",
    [param(False, id="rows"), param(True, id="mask-only", marks=needs(EnvTrait.ZEROS_UNTOUCHED))],
)
def test_partial_reset_returns_every_row(
    rl_make_vector_env: Make, mask_only: bool, steps: int
) -> None:
    """A partial reset returns rows of the same structure and content in every execution mode.

    A library declares what it returns for the other sub-envs: their latest observations, zeros, or
    no rows.
    """
    stepper = Stepper.of(rl_make_vector_env, Probe(form=DICT, script=LONG))
    env: Any = stepper.env
    probe, stamps = stepper.probe, stepper.stamps
    zeros = {path: np.zeros_like(leaf) for path, leaf in probe.form.example.items()}
    for _ in range(steps):
        stepper.step()
    for chosen in (stepper.everyone[-1], 0):
        rows = env.masked_reset([chosen], mask_only=mask_only)
        require(len(rows) == len(stamps), "wrong-shape", f"a partial reset gave {len(rows)} rows")
        for number, row in enumerate(rows):
            where = f"the reset of sub-env {chosen}, row {number}"
            if number == chosen:
                stamps[number] = judge_restart(probe, row, number, stamps[number], where)
            elif mask_only:
                assert_same_leaves(row, prefixed(zeros, "observation"), where)
            else:
                judge_observation(probe, row, "observation", stamps[number], where)


@rule("RESET-4", case="chosen-rows")
@needs(EnvTrait.PARTIAL_RESET, EnvTrait.INFOS)
def test_partial_reset_returns_the_chosen_rows(rl_make_vector_env: Make) -> None:
    stepper = Stepper.of(rl_make_vector_env, Probe(form=DICT, script=LONG), infos=True)
    for envs in ([1], stepper.everyone[::-1], [0]):
        stepper.step()
        stepper.reset(envs)


@rule("RESET-5")
@needs(EnvTrait.SEEDS)
@cases("ended", {"mid-episode": False, "just-ended": True}, everywhere=["just-ended"])
def test_seeded_reset_makes_a_used_env_fresh(rl_make_vector_env: Make, ended: bool) -> None:
    """After an explicit seeded reset, a used env behaves like a fresh one."""
    stepper = Stepper.of(rl_make_vector_env, NOISY, reset=False)
    fresh = streams_from(stepper, SEED)
    if ended:
        stepper.step_to_an_end()
    assert_same_streams(streams_from(stepper, SEED), fresh, "history", "in a used env")


@rule("RESET-6")
@needs(EnvTrait.OPTIONS)
@cases("each", {"for-all": False, "for-each": True}, everywhere=["for-all"])
def test_options_reach_the_envs_once(rl_make_vector_env: Make, each: bool) -> None:
    """Reset options reach the sub-envs that they are for, in that reset and in no later one."""
    rig = rl_make_vector_env.rig
    stepper = Stepper.of(rl_make_vector_env, Probe(script=(Episode(1),), rig=rig), reset=False)
    env: Any = stepper.env
    due = [{"level": 3 + number * each} for number in stepper.everyone]
    given = [dict(own) for own in due]
    stepper.restart(env.reset_with(given if each else given[0]), stepper.everyone, "the reset")
    stepper.run_episodes(2)
    stepper.reset()
    for number in stepper.everyone:
        got = [call["options"] or None for call in rig.calls(number, "reset")]
        require(
            [*filter(None, got)] == [due[number]] and not any(got[-2:]),
            "wrong:options",
            f"sub-env {number} was reset with the options {got}, not {due[number]} and then none",
        )
