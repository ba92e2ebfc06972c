"""The NEST rules, for the infos and rewards of running vector envs."""

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs, param, parametrize
from pytest_rlconform.core.probe import Probe
from pytest_rlconform.core.roles import VectorEnv
from pytest_rlconform.core.roles.envs import EnvTrait
from pytest_rlconform.core.rules import rule
from pytest_rlconform.core.traits import Trait

from ..support.cases import thorough, typical
from ..support.stepping import Stepper

infos = needs(EnvTrait.INFOS, Trait.TYPICAL)


def carry_infos(make: Maker[VectorEnv], kind: str) -> None:
    Stepper.of(make, Probe(info=kind), infos=True).run_episodes(7)


@rule("NEST-1", case="info")
@infos
@parametrize("kind", ["empty-rows", "values", "arrays"])
def test_info_keeps_its_row(rl_make_vector_env: Maker[VectorEnv], kind: str) -> None:
    """Batching keeps row i at position i, also when some rows are empty."""
    carry_infos(rl_make_vector_env, kind)


@rule("NEST-2", case="info")
@infos
@parametrize(
    "kind", ["sparse", "nested", param("none-then-number", marks=thorough), "number-then-none"]
)
def test_info_of_some_envs(rl_make_vector_env: Maker[VectorEnv], kind: str) -> None:
    """Keys that only some sub-envs report convert between batched and per-env form without loss or
    error.

    A library may declare that it fills in zeros where a key is absent. A sub-env with nothing to
    report may also say so with None.
    """
    carry_infos(rl_make_vector_env, kind)


@rule("NEST-3", case="info")
@infos
@parametrize(
    "kind", ["int-then-float", param("float-then-int", marks=thorough), "int-then-float-arrays"]
)
def test_info_of_integers_and_floats(rl_make_vector_env: Maker[VectorEnv], kind: str) -> None:
    """A key holding integers in some rows and floats in others loses no value."""
    carry_infos(rl_make_vector_env, kind)


@rule("NEST-3", case="reward")
@typical
def test_rewards_of_integers_and_floats(rl_make_vector_env: Maker[VectorEnv]) -> None:
    Stepper.of(rl_make_vector_env, Probe(mixed_rewards=True)).run_episodes(5)
