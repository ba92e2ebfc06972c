"""The STEP rules, on probes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import cast

from pytest_rlconform.core.actions import ACTION_SPACES
from pytest_rlconform.core.forms import DICT, SPACES, Form, Leaf, team
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs, param, parametrize
from pytest_rlconform.core.outcomes import Blocked, Violation, require
from pytest_rlconform.core.probe import LONG, Episode, Probe
from pytest_rlconform.core.roles import Collector, VectorEnv
from pytest_rlconform.core.roles.envs import EnvTrait, FullVectorEnv
from pytest_rlconform.core.rules import rule
from pytest_rlconform.core.traits import Trait

from ..support.cases import cases
from ..support.collecting import Collection
from ..support.env_spaces import GYMNASIUM_ACTIONS, GYMNASIUM_FORMS, RANK_2, TEXT_IN_DICT, UNEVEN
from ..support.stepping import Stepper, judge_rollout, start_method

# Long enough that a rollout which stops at the first end has stepped from a stepped observation.
READS_INPUT = Probe(
    form=DICT, reads="input", script=(Episode(4), Episode(6, False, True), Episode(5))
)
start_methods = parametrize("method", ["spawn", "forkserver", "fork"])
rollouts = parametrize("stop_at_end", [True, False], ids=["to-first-end", "nonstop"])
all_spaces = needs(EnvTrait.ALL_SPACES, Trait.TYPICAL)


def named(*forms: Form) -> dict[str, Form]:
    return {form.name: form for form in forms}


@rule("STEP-1")
@parametrize(
    "form",
    [
        *cases("form", named(*SPACES, RANK_2), ["box", "discrete", "dict"]).cases,
        *(param(form, id=form.name, marks=all_spaces) for form in GYMNASIUM_FORMS),
        param(UNEVEN, id=UNEVEN.name, marks=needs(EnvTrait.UNEVEN)),
    ],
)
def test_every_space_gives_the_true_stream(
    rl_make_vector_env: Maker[VectorEnv], form: Form
) -> None:
    """In-process, piped and shared-memory execution give the same, correct stream for every kind
    of space."""
    Stepper.of(rl_make_vector_env, Probe(form=form)).run_episodes()


@rule("STEP-2", case="action")
@parametrize(
    "space",
    [
        *cases("space", ACTION_SPACES, everywhere=["box-2x3"]).cases,
        *(param(space, id=name, marks=all_spaces) for name, space in GYMNASIUM_ACTIONS.items()),
    ],
)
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
    step_some(rl_make_vector_env, Probe(script=LONG))


@rule("STEP-6")
@needs(Trait.PARTIAL_STEP, Trait.TYPICAL)
@parametrize(
    "probe",
    [
        param(Probe(form=DICT), id="episodes"),
        param(Probe(form=team("", [{}, {}]), script=LONG), id="team", marks=needs(Trait.TEAMS)),
        param(Probe(form=TEXT_IN_DICT, script=LONG), id="text", marks=needs(Trait.STEP_INPUT)),
    ],
)
def test_partial_step_of_other_data(rl_make_vector_env: Maker[VectorEnv], probe: Probe) -> None:
    step_some(rl_make_vector_env, rl_make_vector_env.fitted(probe))


def step_some(make: Maker[VectorEnv], probe: Probe) -> None:
    stepper = Stepper(make(probe.times(3)), probe, 3)
    for envs in ([1], None, [0, 2], [2], [2], [0, 1], None):
        stepper.step(envs)


@rule("STEP-7")
@needs(Trait.PROCESSES, Trait.TYPICAL)
@start_methods
def test_start_method_of_a_vector_env(rl_make_vector_env: Maker[VectorEnv], method: str) -> None:
    """The way worker processes are started (spawn, forkserver, fork) does not change the data."""
    with start_method(method):
        probe = rl_make_vector_env.fitted(Probe(form=DICT))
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


@rule("STEP-8")
@needs(EnvTrait.ATTRIBUTES, Trait.TYPICAL)
@parametrize("use", ["all", "some", "value-for-each", "method"])
def test_attributes_reach_the_chosen_envs(
    rl_make_vector_env: Maker[FullVectorEnv], use: str
) -> None:
    """A call or an attribute reaches the sub-envs that it is addressed to and no others, and their
    answers come back in that order."""
    stepper = Stepper.of(rl_make_vector_env, Probe(script=LONG))
    env, everyone = cast(FullVectorEnv, stepper.env), stepper.everyone
    labels = [f"env {number}" for number in everyone]

    def expect(got: Sequence[object], due: Sequence[object], what: str) -> None:
        require(list(got) == list(due), "wrong:answer", f"{what} gave {list(got)}, not {list(due)}")

    stepper.step()
    if use == "all":
        env.set_attribute("label", "new", None)
        labels = ["new"] * len(labels)
    elif use == "some":
        env.set_attribute("label", "new", everyone[-1:])
        labels[-1] = "new"
        expect(env.get_attribute("label", everyone[::-1]), labels[::-1], "reading in reverse")
    elif use == "value-for-each":
        labels = [f"new {number}" for number in everyone]
        env.set_attribute("label", list(labels), None)
    else:
        expect(env.call("echo", None, 1, second=2), [(own, 1, 2) for own in labels], "the call")
    expect(env.get_attribute("label", None), labels, "reading the attribute")
    stepper.step()
