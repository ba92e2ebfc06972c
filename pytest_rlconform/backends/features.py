"""Ask the installed release of a library what it has."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..core.outcomes import Blocked, Unsupported


def offered(owner: Any, *names: str) -> Any:
    """The first of these attributes that this release has."""
    for name in names:
        if hasattr(owner, name):
            return getattr(owner, name)
    title = getattr(owner, "__name__", type(owner).__name__)
    raise Unsupported(f"in this release, {title} has no {names[0]}")


@dataclass(frozen=True)
class _Absent:
    reason: Exception

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        raise type(self.reason)(*self.reason.args)


def declared(*where: Any, find: Callable[..., Any] = offered) -> Any:
    """A class for a variant to name, so that a user's subclass can take its place.

    If this release lacks it, the variant says so when it is built.
    """
    try:
        return find(*where)
    except (Unsupported, Blocked) as reason:
        return _Absent(reason)


def present(cls: Any) -> Any:
    """A declared class, if this release has it."""
    return cls() if isinstance(cls, _Absent) else cls


def accepts(callable_: Any, argument: str) -> bool:
    functions = (
        [inspect.getattr_static(base, "__init__") for base in callable_.__mro__]
        if inspect.isclass(present(callable_))
        else [callable_]
    )
    return any(argument in inspect.signature(function).parameters for function in functions)


def required(callable_: Any, **arguments: Any) -> dict[str, Any]:
    """These arguments, without which the variant would be another."""
    for argument in arguments:
        if not accepts(callable_, argument):
            raise Unsupported(f"in this release, {callable_.__name__} has no {argument}=")
    return arguments


def optional(callable_: Any, **arguments: Any) -> dict[str, Any]:
    """Those of these arguments that exist. Each names what earlier releases always did."""
    return {name: value for name, value in arguments.items() if accepts(callable_, name)}


def built(cls: Any, /, *arguments: Any, **options: Any) -> Any:
    """An instance, if this release has the class and each of these options."""
    return cls(*arguments, **required(cls, **options))
