"""`add_checks`: one line in a test module that brings the suite's checks for a class of its own."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .adoption import Action, Observation, backend_for
from .catalogue import rules_named
from .core.backend import Backend
from .errors import UsageError

__all__ = ["add_checks", "backend_for"]


@dataclass(frozen=True)
class Added:
    """The plugin knows it by the attribute below, so as not to import this module."""

    backend: Backend
    rules: frozenset[str]
    rl_added = True


def add_checks(
    subject: Any,
    *,
    like: type | None = None,
    observation: Observation | None = None,
    action: Action | None = None,
    modelled: bool = False,
    backend: str | None = None,
    name: str | None = None,
    rules: str | Sequence[str] = (),
) -> None:
    """At the top level of a test module: add every check that fits `subject` to that module.

    `subject` is a `Backend`, or what `backend_for` takes. `rules` chooses by id or family.
    """
    caller = inspect.stack(context=0)[1]
    if caller.function != "<module>":
        raise UsageError(
            "call add_checks at the top level of a test module; it runs nothing itself"
        )
    if not isinstance(subject, Backend):
        subject = backend_for(
            subject,
            like=like,
            observation=observation,
            action=action,
            modelled=modelled,
            backend=backend,
            name=name,
        )
    chosen = rules_named([rules] if isinstance(rules, str) else rules)
    added = Added(subject, frozenset(rule.id for rule in chosen))
    if caller.frame.f_globals.setdefault(f"test_{subject.name}", added) is not added:
        raise UsageError(f"this module has a test_{subject.name} already; give another name=")
