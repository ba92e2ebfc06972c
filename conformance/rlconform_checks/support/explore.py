"""Hypothesis, set up so that a check tries the same inputs on every run and machine."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar
from unittest import mock

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis.internal.conjecture import providers
from hypothesis.stateful import RuleBasedStateMachine, run_state_machine_as_test
from hypothesis.strategies import SearchStrategy

from pytest_rlconform.core.progress import beat

Example = TypeVar("Example")


def _settings(examples: int, steps: int = 1) -> settings:
    # Everything is spelt out, since a host project's profile would fill in the rest.
    return settings(
        max_examples=examples,
        stateful_step_count=steps,
        phases=[Phase.generate, Phase.shrink],
        database=None,
        deadline=None,
        derandomize=True,
        print_blob=False,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )


@contextmanager
def _without_local_constants() -> Iterator[None]:
    """Hypothesis mixes in constants from imported source outside site-packages, and caches them in
    the working folder. A checkout of a library would then get other inputs than its wheel."""
    with mock.patch.object(providers, "is_local_module_file", lambda _: False, create=True):
        yield


def explore(
    strategy: SearchStrategy[Example], check: Callable[[Example], None], examples: int
) -> None:
    @seed(0)
    @_settings(examples)
    @given(strategy)
    def run(example: Example) -> None:
        beat()
        check(example)

    with _without_local_constants():
        run()


def explore_states(machine: type[RuleBasedStateMachine], examples: int, steps: int) -> None:
    with _without_local_constants():
        run_state_machine_as_test(seed(0)(machine), settings=_settings(examples, steps))
