"""The END rules, for vector envs."""

from pytest_rlconform.core.forms import BOX, DICT, Form
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs, param, parametrize
from pytest_rlconform.core.outcomes import Unsupported, require
from pytest_rlconform.core.probe import Episode, Probe
from pytest_rlconform.core.roles import VectorEnv
from pytest_rlconform.core.roles.envs import EnvTrait, FullVectorEnv
from pytest_rlconform.core.rules import rule

from ..support.cases import cases, thorough
from ..support.stepping import Stepper

Script = tuple[Episode, ...]
ENDINGS = {
    "terminated": Episode(1),
    "truncated": Episode(2, terminated=False, truncated=True),
    "both": Episode(1, truncated=True),
}


@rule("END-1", case="observation")
@cases("form", {"box": BOX, "dict": DICT}, everywhere=["box"])
def test_last_observation_reaches_the_caller(
    rl_make_vector_env: Maker[VectorEnv], form: Form
) -> None:
    """The last observation of every episode reaches the caller, in the place the declared
    autoreset mode names.

    So does the info that came with it. The step in which a next-step autoreset happens pays
    nothing and ends nothing.
    """
    script = (Episode(2), Episode(3, False, True))
    Stepper.of(rl_make_vector_env, Probe(form=form, script=script)).run_episodes(7)


@rule("END-1", case="info")
@needs(EnvTrait.INFOS)
def test_last_info_reaches_the_caller(rl_make_vector_env: Maker[VectorEnv]) -> None:
    Stepper.of(rl_make_vector_env, Probe(), infos=True).run_episodes()


@rule("END-1", case="declared")
@needs(EnvTrait.DESCRIBES)
def test_declared_autoreset_is_the_real_one(rl_make_vector_env: Maker[FullVectorEnv]) -> None:
    """Wrappers go by the declaration, and the other checks show what the env really does."""
    env = rl_make_vector_env(Probe().times(rl_make_vector_env.size))
    if (declared := env.describe().get("autoreset")) is None:
        raise Unsupported("this release does not declare its autoreset mode")
    message = f"the env was built for {env.autoreset} autoreset, but declares {declared}"
    require(declared == env.autoreset, "wrong:declaration", message)


@rule("END-3")
@parametrize(
    "script",
    [
        param(tuple(ENDINGS.values()), id="in-turn"),
        *(param((ending,), id=name, marks=thorough) for name, ending in ENDINGS.items()),
    ],
)
def test_end_flags_reach_the_caller(rl_make_vector_env: Maker[VectorEnv], script: Script) -> None:
    """Terminated and truncated reach the caller as the env reported them, each alone and both
    together, in the declared encoding."""
    Stepper.of(rl_make_vector_env, Probe(script=script)).run_episodes(7)


@rule("END-7")
@cases(
    "script",
    {
        "one-step": (Episode(1), Episode(1, False, True)),
        "together": (Episode(2),),
    },
    everywhere=["one-step"],
)
def test_short_and_simultaneous_episodes(
    rl_make_vector_env: Maker[VectorEnv], script: Script
) -> None:
    """Episodes of one step, and episodes that end together in all sub-envs, are delivered like any
    other."""
    Stepper.of(rl_make_vector_env, Probe(script=script)).run_episodes(6)
