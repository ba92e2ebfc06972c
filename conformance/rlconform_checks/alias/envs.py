"""The ALIAS rules, for vector envs."""

from contextlib import closing
from typing import Any

from pytest_rlconform.core.actions import VECTOR
from pytest_rlconform.core.forms import BOX, DICT, Form
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs, param, parametrize
from pytest_rlconform.core.outcomes import require, signed
from pytest_rlconform.core.probe import LONG, Episode, Probe
from pytest_rlconform.core.roles.envs import EnvTrait, FullVectorEnv
from pytest_rlconform.core.rules import rule
from pytest_rlconform.core.traits import Trait

from ..support.cases import cases, typical
from ..support.env_spaces import TEXT_IN_DICT, UNEVEN
from ..support.seeding import NOISY, SEED, assert_same_streams, fresh_streams, streams_from
from ..support.stepping import Stepper
from ..support.watching import Watcher

Make = Maker[FullVectorEnv]


@rule("ALIAS-1")
@parametrize(
    "form",
    [
        param(DICT, id="dict"),
        param(BOX, id="box", marks=typical),
        param(TEXT_IN_DICT, id="text", marks=needs(Trait.TYPICAL, Trait.STEP_INPUT)),
        param(UNEVEN, id="uneven", marks=needs(EnvTrait.UNEVEN)),
    ],
)
def test_results_stay_as_they_were(rl_make_vector_env: Make, form: Form) -> None:
    """Data handed to the caller does not change on later calls, unless the backend declares that
    it reuses memory.

    Such a declaration covers the batch of observations, and not rewards, flags or infos.
    """
    watcher = Watcher(rl_make_vector_env, Probe(form=form))
    stepper = watcher.stepper()
    stepper.run_episodes(7)
    stepper.reset()
    watcher.judge("result", "overwritten:result")
    if not rl_make_vector_env.has(EnvTrait.REUSES_MEMORY):
        watcher.judge("observation", "overwritten:observation")


@rule("ALIAS-2", level="should")
@needs(without=[EnvTrait.REUSES_MEMORY])
@cases("form", {"box": BOX, "dict": DICT}, everywhere=["box"])
def test_last_observation_survives_the_reset(rl_make_vector_env: Make, form: Form) -> None:
    """A terminal observation survives the following reset when the env reuses its output array, or
    that env is flagged.

    To flag it, the vector env refuses it. A checker that must be called apart does not count.
    """
    probe = Probe(form=form, reuses_output=True, script=(Episode(1),))
    with rl_make_vector_env.may_refuse(), signed("overwritten:observation"):
        watcher = Watcher(rl_make_vector_env, probe)
        stepper = watcher.stepper()
        watcher.kept.clear()
        stepper.step()
        if watcher.autoreset == "next-step":
            stepper.step()
        watcher.judge("observation", "overwritten:observation")


@rule("ALIAS-3", case="actions")
@typical
def test_step_leaves_its_actions(rl_make_vector_env: Make) -> None:
    """A call does not modify its arguments, unless documented as in-place."""
    watcher = Watcher(rl_make_vector_env, Probe(action=VECTOR, script=LONG))
    stepper = watcher.stepper()
    for _ in range(3):
        stepper.step()
    watcher.judge("argument", "modified:argument")


@rule("ALIAS-3")
@needs(Trait.TYPICAL, EnvTrait.WATCHED)
@parametrize(
    ("call", "argument"),
    [
        param(
            "seeded_reset", lambda size: list(range(size)), id="seeds", marks=needs(EnvTrait.SEEDS)
        ),
        param("reset_with", lambda _: {"level": 3}, id="options", marks=needs(EnvTrait.OPTIONS)),
        param("reset", lambda _: [1], id="reset-mask", marks=needs(EnvTrait.PARTIAL_RESET)),
    ],
)
def test_reset_leaves_its_arguments(rl_make_vector_env: Make, call: str, argument: Any) -> None:
    watcher = Watcher(rl_make_vector_env, Probe())
    watcher.reset()
    getattr(watcher, call)(argument(watcher.size))
    watcher.judge("argument", "modified:argument")


@rule("ALIAS-5", case="stream")
@typical
def test_two_instances_keep_apart(rl_make_vector_env: Make) -> None:
    """Creating or configuring one instance does not change another."""
    first = Stepper.of(rl_make_vector_env, Probe())
    first.step()
    second = Stepper.of(rl_make_vector_env, Probe(script=(Episode(2),)))
    for _ in range(4):
        first.step()
        second.step()


@rule("ALIAS-5", case="seed")
@needs(Trait.TYPICAL, EnvTrait.SEEDS, without=[Trait.PROCESSES])
def test_seeding_one_instance_leaves_another(rl_make_vector_env: Make) -> None:
    alone = fresh_streams(rl_make_vector_env)
    first, second = (Stepper.of(rl_make_vector_env, NOISY, reset=False) for _ in range(2))
    first.reset(seed=SEED)
    streams_from(second, SEED + 100)
    assert_same_streams(streams_from(first), alone, "changed:stream", "beside another instance")


@rule("ALIAS-5", case="settings")
@needs(Trait.TYPICAL, EnvTrait.DESCRIBES)
def test_a_second_instance_leaves_the_settings(rl_make_vector_env: Make) -> None:
    env = rl_make_vector_env(Probe().times(rl_make_vector_env.size))
    before = dict(env.describe())
    with closing(env.sibling()):
        after = env.describe()
    for name in {**before, **after}:
        require(
            before.get(name) == after.get(name),
            "changed:setting",
            f"building a second instance changed the first one's {name} from {before.get(name)} "
            f"to {after.get(name)}",
        )
