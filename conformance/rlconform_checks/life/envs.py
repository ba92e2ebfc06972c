"""The LIFE rules, for vector envs and async envs."""

import gc
import multiprocessing
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs, param, parametrize
from pytest_rlconform.core.outcomes import arrived, require
from pytest_rlconform.core.probe import LONG, Episode, Probe
from pytest_rlconform.core.rig import Rig
from pytest_rlconform.core.roles import AsyncEnv
from pytest_rlconform.core.roles.envs import EnvTrait, FullVectorEnv
from pytest_rlconform.core.rules import rule
from pytest_rlconform.core.traits import Trait

from ..support.cases import thorough, typical
from ..support.flight import Flight, released_one_by_one
from ..support.mishaps import GOOD_STEPS, descriptors, failing, never_closed, raised_by, settled
from ..support.stepping import Stepper, start_method

Make = Maker[FullVectorEnv]
mishaps = needs(EnvTrait.MISHAPS)
in_process = needs(Trait.TYPICAL, without=[Trait.PROCESSES])


@rule("LIFE-1")
@needs(Trait.TYPICAL, EnvTrait.CLOSES)
@parametrize("excess", [-1, 1], ids=["too-few", "too-many"])
def test_wrong_number_of_actions_raises(rl_make_vector_env: Make, excess: int) -> None:
    """An action batch of the wrong size raises promptly."""
    make = rl_make_vector_env
    with never_closed(make):
        env = Stepper.of(make, Probe(script=LONG)).env
        error = raised_by(partial(env.step, np.zeros(make.size + excess, np.int64)))
    require(error, "accepted", f"{make.size} sub-envs took {make.size + excess} actions")


@rule("LIFE-2")
@typical
@parametrize("state", ["unused", "twice"])
def test_close_returns(rl_make_vector_env: Make, state: str) -> None:
    """Closing returns within a time limit in any state; a second close returns or refuses promptly.

    After a sub-env has failed, closing may raise, provided that it leaves no worker running.
    """
    env = rl_make_vector_env(Probe().times(rl_make_vector_env.size))
    if state == "twice":
        env.reset()
    rl_make_vector_env.close()
    if state == "twice" and hasattr(env, "close"):
        with rl_make_vector_env.may_refuse():
            env.close()


def fail(make: Make, failure: str, envs: list[int]) -> Exception | None:
    """What the call raises in which these sub-envs fail."""
    probes = failing(make, failure, envs)
    stepper = Stepper(make(probes), probes, make.size)
    for _ in range(GOOD_STEPS):
        stepper.step()
    actions = np.zeros(make.size, np.int64)
    return raised_by(
        stepper.env.reset if failure == "reset" else partial(stepper.env.step, actions)
    )


@rule("LIFE-2", case="after")
@parametrize(
    ("failure", "env"),
    [
        param("step", -1, id="error-in-process", marks=in_process),
        param("step", -1, id="error-in-last", marks=mishaps),
        param("exit", -1, id="death-of-last", marks=mishaps),
        param("step", 0, id="error-in-first", marks=[mishaps, thorough]),
    ],
)
def test_close_returns_after_a_failure(rl_make_vector_env: Make, failure: str, env: int) -> None:
    make, others = rl_make_vector_env, set(multiprocessing.active_children())
    arrived(fail(make, failure, [env % make.size]), "the failure reaches the caller")
    if error := raised_by(make.close):
        left = settled(lambda: len(set(multiprocessing.active_children()) - others))
        message = f"closing raised {error!r}, and left {left} of the workers running"
        require(not left, "left:process", message)


@rule("LIFE-2", case="in-flight")
@needs(Trait.PROCESSES)
def test_close_returns_with_steps_in_flight(rl_make_async_env: Maker[AsyncEnv]) -> None:
    flight = Flight(rl_make_async_env)
    whole = rl_make_async_env.has(EnvTrait.WHOLE_BATCH)
    independent = rl_make_async_env.has(Trait.INDEPENDENT)
    flight.launch(held := flight.everyone if whole else flight.everyone[1:] if independent else [])
    rl_make_async_env.abandon()  # it is closed here, and a second close may refuse
    with released_one_by_one(flight.rig, held):
        flight.env.close()


@rule("LIFE-3", case="envs")
@needs(EnvTrait.CLOSES, Trait.TYPICAL)
@parametrize(
    "wrapped",
    [
        param(False, id="plain"),
        param(True, id="wrapped", marks=[needs(EnvTrait.WRAPS), in_process]),
    ],
)
def test_close_reaches_every_env(rl_make_vector_env: Make, wrapped: bool) -> None:
    """Closing closes every env and releases processes and descriptors.

    Connections to workers are closed at once. Other descriptors may last as long as the object.
    """
    make, others = rl_make_vector_env, set(multiprocessing.active_children())
    with tempfile.TemporaryDirectory(prefix="rig-") as folder:
        rig = Rig(Path(folder))
        stepper = Stepper.of(make, Probe(script=LONG, rig=rig))
        stepper.step()
        env: Any = stepper.env
        if wrapped:
            make.abandon()  # it is closed here, and a second close may refuse
        (env.wrapped() if wrapped else make).close()
        left = len(set(multiprocessing.active_children()) - others)
        require(not left, "left:process", f"{left} of the workers still run after closing")
        for number in stepper.everyone:
            closed = any(call["steps"] for call in rig.calls(number, "close"))
            require(closed, "left:env", f"the env in sub-env {number} was never closed")


@rule("LIFE-3")
@mishaps
@parametrize("what", ["connections", "descriptors"])
def test_close_releases_descriptors(rl_make_vector_env: Make, what: str) -> None:
    def use() -> object:
        stepper = Stepper.of(rl_make_vector_env, Probe(script=LONG))
        stepper.step()
        rl_make_vector_env.close()
        return stepper if what == "connections" else None

    def count() -> int:
        gc.collect()
        return descriptors(sockets_only=what == "connections")

    held = [use()]  # the first use may open what all later ones share
    before = count()
    held.append(use())
    left = settled(lambda: count() - before)
    require(not left, f"left:{what}", f"{left} {what} are still open after closing")


@rule("LIFE-4")
@typical
@parametrize(
    "dropped",
    [param("wrapper", marks=needs(EnvTrait.WRAPS)), param("another-instance", marks=in_process)],
)
def test_nothing_closes_a_held_env(rl_make_vector_env: Make, dropped: str) -> None:
    """Nothing closes an env that the caller still holds."""
    make = rl_make_vector_env
    stepper = Stepper.of(make, Probe(script=LONG, rig=make.rig))
    stepper.step()
    env: Any = stepper.env
    if dropped == "wrapper":
        env.wrapped()
    else:
        other: Make = Maker(make.variant)
        other(Probe().times(make.size)).reset()
        other.close()
    gc.collect()
    for number in stepper.everyone:
        closed = any(call["steps"] for call in make.rig.calls(number, "close"))
        require(
            not closed, "closed", f"dropping {dropped.replace('-', ' ')} closed sub-env {number}"
        )
    stepper.step()


@rule("LIFE-5")
@parametrize(
    ("failure", "everyone"),
    [
        param("step", False, id="error-in-process", marks=in_process),
        param("step", False, id="error-in-step", marks=mishaps),
        param("reset", False, id="error-in-reset", marks=mishaps),
        param("step", True, id="error-in-all", marks=mishaps),
        param("unpicklable", False, id="unpicklable-error", marks=mishaps),
        param("exit", False, id="death", marks=mishaps),
    ],
)
def test_failure_reaches_the_caller(rl_make_vector_env: Make, failure: str, everyone: bool) -> None:
    """An exception in a worker, or its death, reaches the caller within a time limit.

    It may arrive as any exception, but from the call in which it happened.
    """
    make = rl_make_vector_env
    with never_closed(make):
        error = fail(make, failure, list(range(0 if everyone else make.size - 1, make.size)))
    require(error, "swallowed", "a sub-env failed, and the call returned all the same")


@rule("LIFE-5", case="under-fork")
@mishaps
def test_failure_under_fork(rl_make_vector_env: Make) -> None:
    """Forked workers inherit each other's connections, so a death may close none."""
    make = rl_make_vector_env
    with start_method("fork"), never_closed(make):
        error = fail(make, "step", [make.size - 1])
    require(error, "swallowed", "a sub-env failed, and the call returned all the same")


@rule("LIFE-5", case="in-flight")
@mishaps
@parametrize("failure", ["step", "exit"], ids=["error", "death"])
def test_failure_of_a_step_in_flight(rl_make_async_env: Maker[AsyncEnv], failure: str) -> None:
    make = rl_make_async_env
    with never_closed(make):
        flight = Flight(make, probes=failing(make, failure, [make.size - 1]))
        for _ in range(GOOD_STEPS):
            flight.launch([])
        error = raised_by(partial(flight.launch, []))
    require(error, "swallowed", "a sub-env failed, and its step was answered all the same")


@rule("LIFE-6", level="should")
@needs(EnvTrait.CALLER_RESETS)
def test_step_after_the_end(rl_make_vector_env: Make) -> None:
    """Stepping a finished env is refused, or allowed, alike in every execution mode.

    A backend declares which of the two its library does.
    """
    make = rl_make_vector_env
    with never_closed(make):
        stepper = Stepper.of(make, Probe(script=(Episode(1),)))
        stepper.step(caller_resets=False)
        with make.may_refuse() as attempt:
            stepper.step(caller_resets=False)
    if make.has(EnvTrait.REFUSES_FINISHED):
        message = "a finished sub-env was stepped, which the library's other modes refuse"
        require(attempt.refusal, "allowed", message)
    else:
        message = f"a step that the library's other modes allow was refused: {attempt.refusal!r}"
        require(not attempt.refusal, "refused", message)
