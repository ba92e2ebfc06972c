"""The STEP rules, on probes."""

import multiprocessing
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from pytest_rlconform.core.actions import ACTION_SPACES
from pytest_rlconform.core.forms import DICT, SPACES, Form, Leaf
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs, parametrize
from pytest_rlconform.core.outcomes import Blocked, Violation
from pytest_rlconform.core.probe import LONG, Episode, Probe
from pytest_rlconform.core.roles import Collector, VectorEnv
from pytest_rlconform.core.rules import rule
from pytest_rlconform.core.traits import Trait

from ..support.cases import cases
from ..support.collecting import Collection
from ..support.stepping import Stepper, judge_rollout

# Long enough that a rollout which stops at the first end has stepped from a stepped observation.
READS_INPUT = Probe(
    form=DICT, reads="input", script=(Episode(4), Episode(6, False, True), Episode(5))
)
start_methods = parametrize("method", ["spawn", "forkserver", "fork"])
rollouts = parametrize("stop_at_end", [True, False], ids=["to-first-end", "nonstop"])


@rule("STEP-1")
@cases("form", {form.name: form for form in SPACES}, everywhere=["box", "discrete", "dict"])
def test_every_space_gives_the_true_stream(
    rl_make_vector_env: Maker[VectorEnv], form: Form
) -> None:
    """In-process, piped and shared-memory execution give the same, correct stream for every kind
    of space."""
    Stepper.of(rl_make_vector_env, Probe(form=form)).run_episodes()


@rule("STEP-2", case="action")
@cases("space", ACTION_SPACES, everywhere=["box-2x3"])
def test_each_env_receives_its_action(rl_make_vector_env: Maker[VectorEnv], space: Leaf) -> None:
    """Each sub-env receives the action, and the declared state, that the caller gave it for that
    step."""
    Stepper.of(rl_make_vector_env, Probe(action=space)).run_episodes()


def step_from_edited_input(stepper: Stepper) -> None:
    stepper.step()
    stepper.step(
        state={env: at._replace(digest=at.digest // 2 + 1) for env, at in stepper.stamps.items()}
    )
    stepper.step()


def step_twice_from_one_input(stepper: Stepper) -> None:
    stepper.step()
    start = dict(stepper.stamps)
    stepper.step(state=start)
    stepper.step(state=start)


@rule("STEP-2", case="state")
@needs(Trait.STEP_INPUT)
def test_each_env_receives_its_declared_state(rl_make_vector_env: Maker[VectorEnv]) -> None:
    stepper = Stepper.of(rl_make_vector_env, Probe(form=DICT, reads="declared", script=LONG))
    step_from_edited_input(stepper)
    step_twice_from_one_input(stepper)


def with_input_reader(make: Maker[VectorEnv], drive: Callable[[Probe], None]) -> None:
    """Episodes end unevenly, which takes partial resets. If those are broken, STEP-1 says so."""
    try:
        drive(READS_INPUT)
    except Violation:
        make.close()
        drive(replace(READS_INPUT, script=(Episode(4),)))
        make.close()
        try:
            drive(replace(READS_INPUT, reads="self"))
        except Violation as other:
            reason = "the rule holds while episodes end together, but partial resets break any env"
            raise Blocked(f"{reason}: {other}") from None
        raise


@rule("STEP-3", case="by-hand")
@needs(Trait.STEP_INPUT)
def test_step_input_is_the_latest_observation(rl_make_vector_env: Maker[VectorEnv]) -> None:
    """An env that reads its last observation from the step input gets the latest one, under every
    transport and driver (manual steps, a rollout that stops at the first end, one that does not,
    a collector)."""
    make = rl_make_vector_env
    with_input_reader(make, lambda probe: Stepper.of(make, probe).run_episodes())


@rule("STEP-3", case="rollout")
@needs(Trait.STEP_INPUT, Trait.ROLLOUT)
@rollouts
def test_step_input_in_a_rollout(rl_make_vector_env: Maker[VectorEnv], stop_at_end: bool) -> None:
    def drive(probe: Probe) -> None:
        size = rl_make_vector_env.size
        judge_rollout(rl_make_vector_env(probe.times(size)), probe, size, stop_at_end=stop_at_end)

    with_input_reader(rl_make_vector_env, drive)


@rule("STEP-3")
@needs(Trait.STEP_INPUT)
def test_step_input_in_a_collector(rl_make_collector: Maker[Collector]) -> None:
    collection = Collection(rl_make_collector, READS_INPUT)
    collection.collect()
    collection.judge()


@rule("STEP-4", level="should")
@needs(Trait.STEP_INPUT)
@parametrize("use", ["edited", "twice"])
def test_undeclared_input_reaches_the_env(rl_make_vector_env: Maker[VectorEnv], use: str) -> None:
    """An undeclared input that the caller edits, or steps from twice, reaches the env as given
    under every transport.

    A library may promise this for declared state only, which STEP-2 tests. Moving from one
    transport to another then changes the data without a word.
    """
    stepper = Stepper.of(rl_make_vector_env, Probe(form=DICT, reads="input", script=LONG))
    (step_from_edited_input if use == "edited" else step_twice_from_one_input)(stepper)


@rule("STEP-5", case="by-hand")
@needs(Trait.IN_PLACE)
def test_output_written_in_place(rl_make_vector_env: Maker[VectorEnv]) -> None:
    """An env that writes its outputs into preallocated memory, where the library offers that,
    yields the same stream."""
    Stepper.of(rl_make_vector_env, Probe(form=DICT, in_place=True)).run_episodes()


@rule("STEP-5", case="rollout")
@needs(Trait.IN_PLACE, Trait.ROLLOUT)
def test_output_written_in_place_in_a_rollout(rl_make_vector_env: Maker[VectorEnv]) -> None:
    probe, size = Probe(form=DICT, in_place=True), rl_make_vector_env.size
    judge_rollout(rl_make_vector_env(probe.times(size)), probe, size, stop_at_end=False)


@rule("STEP-6")
@needs(Trait.PARTIAL_STEP)
def test_partial_step_leaves_the_others(rl_make_vector_env: Maker[VectorEnv]) -> None:
    """Stepping some sub-envs leaves the others untouched."""
    probe = Probe(script=LONG)
    stepper = Stepper(rl_make_vector_env(probe.times(3)), probe, 3)
    for envs in ([1], None, [0, 2], [2], [2], [0, 1], None):
        stepper.step(envs)


@contextmanager
def start_method(method: str) -> Iterator[None]:
    if method not in multiprocessing.get_all_start_methods():
        raise Blocked(f"this platform cannot start processes by {method}")
    usual = multiprocessing.get_start_method()
    multiprocessing.set_start_method(method, force=True)
    try:
        yield
    finally:
        multiprocessing.set_start_method(usual, force=True)


@rule("STEP-7")
@needs(Trait.PROCESSES, Trait.TYPICAL)
@start_methods
def test_start_method_of_a_vector_env(rl_make_vector_env: Maker[VectorEnv], method: str) -> None:
    """The way worker processes are started (spawn, forkserver, fork) does not change the data."""
    with start_method(method):
        probe = Probe(form=DICT)
        Stepper(rl_make_vector_env(probe.times(2)), probe, 2).run_episodes()


@rule("STEP-7")
@needs(Trait.PROCESSES, Trait.TYPICAL)
@start_methods
def test_start_method_of_a_collector(rl_make_collector: Maker[Collector], method: str) -> None:
    with start_method(method):
        owns = rl_make_collector.has(Trait.OWNS_BUFFER)
        collection = Collection(rl_make_collector, writes="batch" if owns else "none")
        collection.collect()
        collection.judge()
