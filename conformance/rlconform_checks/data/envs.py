"""The DATA rules, for vector envs."""

from dataclasses import replace
from typing import Literal

import numpy as np

from pytest_rlconform.core.compare import assert_same_rows, show
from pytest_rlconform.core.forms import BOX, Form, Leaf
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs, param, parametrize
from pytest_rlconform.core.outcomes import arrived, require, signed
from pytest_rlconform.core.probe import LONG, Episode, Probe
from pytest_rlconform.core.roles.envs import EnvTrait, FullVectorEnv
from pytest_rlconform.core.rows import Rows
from pytest_rlconform.core.rules import rule
from pytest_rlconform.core.traits import Trait

from ..support.cases import thorough, typical
from ..support.env_spaces import bare, beside_a_stamp, of_dtype
from ..support.stepping import Stepper

Make = Maker[FullVectorEnv]
SHORT = (Episode(1), Episode(2))
USUAL_DTYPES = ("bool", "uint8", "int8", "int16", "int32", "int64", "float32", "float64")
TOGETHER = beside_a_stamp(
    "usual", {dtype: Leaf(shape=(2,), dtype=dtype, extreme=True) for dtype in USUAL_DTYPES}
)


def run_unless_refused(make: Make, probe: Probe) -> None:
    probe = make.fitted(probe)
    with make.may_refuse() as attempt:
        env = make(probe.times(make.size))
    if not attempt.refusal:
        Stepper(env, probe, make.size).run_episodes(4)


@rule("DATA-1", case="observation")
@parametrize(
    "form",
    [
        param(TOGETHER, id="usual", marks=typical),
        *(param(of_dtype(name), id=name, marks=typical) for name in ("float16", "uint64")),
        *(param(of_dtype(n), id=n, marks=thorough) for n in (*USUAL_DTYPES, "uint16", "uint32")),
    ],
)
def test_observations_keep_their_dtype(rl_make_vector_env: Make, form: Form) -> None:
    """Every supported element type passes through every transport unchanged, or is refused when
    the env is built.

    The values are those that a detour through a narrower type would change.
    """
    run_unless_refused(rl_make_vector_env, Probe(form=form, script=SHORT))


@rule("DATA-1", case="action")
@typical
@parametrize("dtype", ["float64", param("int64", marks=thorough), param("int8", marks=thorough)])
def test_actions_keep_their_values(rl_make_vector_env: Make, dtype: str) -> None:
    rig, space = rl_make_vector_env.rig, Leaf(shape=(7,), dtype=dtype, extreme=True)
    stepper = Stepper.of(rl_make_vector_env, Probe(action=space, script=LONG, rig=rig))
    sent = stepper.step()
    for env, action in enumerate(sent):
        arrived(steps := rig.steps(env), f"sub-env {env} steps")
        got = steps[-1].action
        message = f"sub-env {env} received {show(got)}, but was sent {show(action)}"
        require(np.ravel(got).tolist() == action.tolist(), "wrong:action", message)


SHAPES = {"one": (1,), "one-by-one": (1, 1), "column": (3, 1), "square": (2, 2)}
has_scalars = needs(without=[EnvTrait.NO_SCALARS])


@rule("DATA-4", case="observation")
@typical
@parametrize(
    "form",
    [
        param(bare("scalar", Leaf(shape=(), dtype="int64")), id="scalar", marks=has_scalars),
        param(bare("one", Leaf(shape=(1,), dtype="int64")), id="one", marks=thorough),
        param(beside_a_stamp("dict", {n: Leaf(shape=s) for n, s in SHAPES.items()}), id="dict"),
    ],
)
def test_observation_shapes_round_trip(rl_make_vector_env: Make, form: Form) -> None:
    """Scalar, vector and matrix shapes round-trip, including batches of one."""
    Stepper.of(rl_make_vector_env, Probe(form=form, script=SHORT)).run_episodes(4)


@rule("DATA-4", case="action")
@typical
@parametrize(
    "shape",
    [param((), id="scalar", marks=has_scalars), param((1, 1), id="one-by-one", marks=thorough)],
)
def test_action_shapes_round_trip(rl_make_vector_env: Make, shape: tuple[int, ...]) -> None:
    rig, space = rl_make_vector_env.rig, Leaf(shape=shape)
    Stepper.of(rl_make_vector_env, Probe(action=space, script=LONG, rig=rig)).step()
    got = np.shape(rig.steps(0)[-1].action)
    require(got == space.shape, "wrong-shape", f"an action of shape {space.shape} came as {got}")


@rule("DATA-4", case="batch-of-one")
@parametrize(
    "probe",
    [
        param(Probe(form=BOX, script=SHORT), id="box", marks=thorough),
        param(
            Probe(form=bare("one", Leaf(shape=(1,), dtype="int64")), action=Leaf(shape=(1,))),
            id="one",
        ),
    ],
)
@typical
def test_batch_of_one(rl_make_vector_env: Make, probe: Probe) -> None:
    probe = rl_make_vector_env.fitted(probe)
    Stepper(rl_make_vector_env([probe]), probe, 1).run_episodes(4)


KINDS = {
    "box": Leaf(shape=(2, 3)),
    "discrete": Leaf("discrete", (), "int64", start=-7),
    "multi-discrete": Leaf("multi-discrete", (2,), "int64", start=-7),
    "multi-binary": Leaf("multi-binary", (2, 4), "int8"),
}


@rule("DATA-6")
@needs(EnvTrait.BOUNDS, Trait.TYPICAL)
@parametrize("kind", KINDS)
def test_batched_space_has_the_bounds_of_its_envs(rl_make_vector_env: Make, kind: str) -> None:
    """The space of a batch has each sub-env's bounds, shape and element type in that sub-env's
    row."""
    make, leaf = rl_make_vector_env, KINDS[kind]
    form = Form("nested", {"stamp": Leaf(), "pair.0": leaf, "pair.1": Leaf()}, "pair")
    probes = Probe(form=form, action=leaf).times(make.size)
    if make.has(EnvTrait.OWN_BOUNDS):
        probes = [replace(probe, slack=probe.env) for probe in probes]
    env = make(probes)
    spaces: tuple[Literal["observation", "action"], ...] = ("observation", "action")
    for of in spaces:
        for side, got in enumerate(env.bounds(of)):
            due = Rows.of([probe.bounds(of)[side] for probe in probes])
            with signed("wrong:bounds"):
                assert_same_rows(got, due, f"the {('least', 'greatest')[side]} {of}")
