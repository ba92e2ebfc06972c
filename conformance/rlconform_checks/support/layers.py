"""Send observations of some form through one layer of a pipeline, and judge what comes out."""

from collections.abc import Callable
from functools import partial
from typing import Any

from pytest_rlconform.core import probe as probes
from pytest_rlconform.core.compare import assert_same_rows
from pytest_rlconform.core.forms import Form
from pytest_rlconform.core.judges import judge_rows
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.probe import Probe
from pytest_rlconform.core.roles import BufferPlan, Collector, VectorEnv
from pytest_rlconform.core.roles.replay import Offers, Spared
from pytest_rlconform.core.traits import Trait

from .collecting import Collection
from .explore import explore
from .stepping import Stepper, judge_rollout
from .tracker import LENGTH, Tracker
from .trees import FIXED_LAYOUT, NESTED_ONLY_LAYOUT, Layout, layouts

# A layer builds the pipeline, which is its chance to refuse, and returns the rest of the check.
Layer = Callable[[Maker[Any], Form], Callable[[], None]]


def by_hand(make: Maker[VectorEnv], form: Form) -> Callable[[], None]:
    probe = Probe(form=form)
    env = make(probe.times(make.size))
    return lambda: Stepper(env, probe, make.size).run_episodes(4)


def rollout(make: Maker[VectorEnv], form: Form) -> Callable[[], None]:
    probe = Probe(form=form)
    env = make(probe.times(make.size))
    return partial(judge_rollout, env, probe, make.size, stop_at_end=False)


def collector(make: Maker[Collector], form: Form) -> Callable[[], None]:
    collection = Collection(make, Probe(form=form))

    def judge() -> None:
        collection.collect(2)
        collection.judge()

    return judge


def buffer(make: Maker[Any], form: Form) -> Callable[[], None]:
    if make.has(Offers.REPLAY) and make.has(Spared.WRITES):  # whose rows an index may not address
        return Tracker(make, LENGTH, form=form).judge
    probe, length = Probe(form=form), 4
    rows = probes.rows(length * make.size, probe)
    filled = make(BufferPlan(length, form))
    filled.extend(rows)  # storage is laid out on the first write

    def judge() -> None:
        judge_rows(filled.contents(), probe)  # first, since it can say where a wrong value is from
        assert_same_rows(filled.contents().flat(), rows, "the buffer")
        judge_rows(filled.sample(3).rows, probe)

    return judge


def carry(
    layer: Layer, make: Maker[Any], form_of: Callable[[Layout], Form], *, may_refuse: bool = False
) -> None:
    """Try a fixed key tree, and where that is cheap, a second one and generated ones."""

    def check(layout: Layout) -> None:
        make.close()  # first, so that it also follows an example that failed
        with make.may_refuse() as attempt:
            judge = layer(make, form_of(layout))
        if not attempt.refusal:
            judge()
        elif not may_refuse:
            raise attempt.refusal

    check(FIXED_LAYOUT)
    if make.has(Trait.TYPICAL) and not make.has(Trait.PROCESSES):
        check(NESTED_ONLY_LAYOUT)
        if layer is not rollout:
            explore(layouts, check, examples=2)
