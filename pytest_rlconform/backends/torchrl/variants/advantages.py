"""The value estimators among the variants of the estimator role."""

from collections.abc import Iterator
from dataclasses import replace
from enum import Enum
from functools import partial
from typing import Any

from torchrl.objectives.value import advantages, functional

from ....core.backend import Role, Variant
from ....core.pairs import crossed
from ....core.roles.estimator import Formula, Habit, Makes
from ....core.traits import Trait
from ...features import offered
from ..advantage import FunctionAdapter, Layout, ModuleAdapter, Setup

BATCH = Layout((2,), (1,))
LAYOUTS = {
    "batch": BATCH,
    "agents": Layout((2,), (2, 1)),
    "time-first": Layout((), (3, 1), batched_after=1),
    "named-time": Layout((), (3, 1), batched_after=1, named=True),
    "unbatched": Layout((), (1,)),
    "grid": Layout((2, 3), (1,)),
    "features": Layout((2,), (3,)),
}
FUNCTIONS = {
    "gae": ("generalized_advantage_estimate", Formula.TRACE),
    "vec-gae": ("vec_generalized_advantage_estimate", Formula.TRACE),
    "td0-return": ("td0_return_estimate", Formula.ONE_STEP),
    "td0": ("td0_advantage_estimate", Formula.ONE_STEP),
    "td1": ("td1_advantage_estimate", Formula.FULL_RETURN),
    "vec-td1": ("vec_td1_advantage_estimate", Formula.FULL_RETURN),
    "td-lambda": ("td_lambda_advantage_estimate", Formula.TRACE),
    "vec-td-lambda": ("vec_td_lambda_advantage_estimate", Formula.TRACE),
    "vtrace": ("vtrace_advantage_estimate", Formula.V_TRACE),
    "reward2go": ("reward2go", Formula.REWARD_TO_GO),
}
MODULES: dict[str, tuple[str, Formula, dict[str, Any]]] = {
    "vec-gae": ("GAE", Formula.TRACE, {"vectorized": True}),
    "gae": ("GAE", Formula.TRACE, {"vectorized": False}),
    "td0": ("TD0Estimator", Formula.ONE_STEP, {}),
    "vec-td1": ("TD1Estimator", Formula.FULL_RETURN, {}),
    "vec-td-lambda": ("TDLambdaEstimator", Formula.TRACE, {"vectorized": True}),
    "td-lambda": ("TDLambdaEstimator", Formula.TRACE, {"vectorized": False}),
    "vtrace": ("VTrace", Formula.V_TRACE, {}),
    "multi-agent-gae": ("MultiAgentGAE", Formula.TRACE, {}),
}
_VALUES = {
    "given": Setup(BATCH),
    "critic": Setup(BATCH, critic=True),
    "shifted": Setup(BATCH, critic=True, options={"shifted": True}),
}
_PER_STEP = Setup(BATCH, step_discounts=True)


def _variant(name: str, build: Any, setup: Setup, traits: set[Enum]) -> Variant:
    traits = {Makes.ADVANTAGES, *traits}
    if setup.step_discounts:
        traits.add(Habit.STEP_DISCOUNTS)
    # With a tensor for gamma or lambda, the vectorised forms need memory for the length squared.
    plain = setup.layout is BATCH and not (
        setup.critic or setup.step_discounts or setup.tensor_trace
    )
    if plain and name.startswith(("vec-", "reward2go")):
        traits.add(Habit.VECTORISED)
    return Variant(name, Role.ESTIMATOR, partial(build, setup), traits, setup.layout.lanes)


def _function(kind: str, detail: str, setup: Setup, *traits: Enum) -> Variant:
    function, formula = FUNCTIONS[kind]
    build = partial(FunctionAdapter, partial(offered, functional, function))
    return _variant(f"{kind}-function-{detail}", build, setup, {formula, *traits})


def _module(kind: str, detail: str, setup: Setup, *traits: Enum) -> Variant:
    cls, formula, options = MODULES[kind]
    build = partial(ModuleAdapter, partial(offered, advantages, cls))
    setup = replace(setup, options={**options, **setup.options})
    return _variant(f"{kind}-module-{detail}", build, setup, {formula, *traits})


def _functions() -> Iterator[Variant]:
    depth = {"batch": [Trait.TYPICAL], "agents": []}
    for kind in FUNCTIONS:
        for name, layout in LAYOUTS.items():
            if not layout.named:
                yield _function(kind, name, Setup(layout), *depth.get(name, [Trait.THOROUGH]))
    for kind in ("vec-gae", "td1", "vec-td1", "td-lambda", "vec-td-lambda"):
        yield _function(kind, "tensor-gamma", _PER_STEP)
        for name in ("agents", "unbatched", "grid", "features"):
            setup = replace(_PER_STEP, layout=LAYOUTS[name])
            yield _function(kind, f"tensor-gamma-{name}", setup, Trait.THOROUGH)
    for kind in ("vec-gae", "td-lambda"):
        yield _function(kind, "tensor-lambda", Setup(BATCH, tensor_trace=True))


def _modules() -> Iterator[Variant]:
    kinds = [kind for kind in MODULES if kind != "multi-agent-gae"]
    layouts = ["batch", "agents", "time-first", "named-time"]
    for chosen, depth in crossed({"kind": kinds, "layout": layouts, "values": [*_VALUES]}):
        kind, layout, values = chosen.values()
        setup = replace(_VALUES[values], layout=LAYOUTS[layout])
        yield _module(kind, f"{layout}-{values}", setup, *depth)
    critic = _VALUES["critic"]
    for kind in kinds:
        rare = [] if kind in ("vec-gae", "td0", "vtrace") else [Trait.THOROUGH]
        yield _module(kind, "steps-to-next-obs", _PER_STEP, *rare)
        if kind != "vtrace":
            yield _module(kind, "value-estimate", replace(critic, estimate_only=True), *rare)
    calls: dict[str, dict[str, Any]] = {
        "shifted-budget": {"shifted": True, "shifted_budget": 100},
        "no-vmap": {"deactivate_vmap": True},
        "chunks": {"num_chunks": 3, "value_chunk_dim": 1},
        "chunk-size": {"value_chunk_size": 1},
    }
    for name, options in calls.items():
        yield _module("gae", name, replace(critic, options=options))
    yield _module("gae", "shifted", _VALUES["shifted"], Trait.TYPICAL)
    for name in ("batch", "agents"):  # some releases shift only when time has its name
        named = replace(_VALUES["shifted"], layout=replace(LAYOUTS[name], named=True))
        yield _module("gae", f"{name}-named-shifted", named)
    auto_reset = Setup(BATCH, options={"auto_reset_env": True})
    yield _module("gae", "auto-reset-env", auto_reset, Habit.OWN_VALUE)
    yield _module("vtrace", "uneven-policy", Setup(BATCH, chances=(0.75, 0.25)))
    yield _module("multi-agent-gae", "agents", Setup(LAYOUTS["agents"]))
    yield _module("multi-agent-gae", "team-signals", Setup(BATCH, team_signals=True))


def variants() -> Iterator[Variant]:
    yield from _functions()
    yield from _modules()
