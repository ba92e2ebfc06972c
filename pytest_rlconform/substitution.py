"""Find a class among the partials and dataclasses that make up a builder, and put in another."""

import dataclasses
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any


def _parts(value: Any) -> dict[Any, Any]:
    if isinstance(value, partial):
        return {"func": value.func, "args": value.args, "keywords": value.keywords}
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {f.name: getattr(value, f.name) for f in dataclasses.fields(value) if f.init}
    if isinstance(value, tuple | list):
        return dict(enumerate(value))
    return value if isinstance(value, dict) else {}


def classes_in(value: Any) -> Iterator[type]:
    if isinstance(value, type):
        yield value
    for part in _parts(value).values():
        yield from classes_in(part)


def substituted(value: Any, old: type, new: type) -> Any:
    if value is old or old not in classes_in(value):
        return new if value is old else value
    parts = {name: substituted(part, old, new) for name, part in _parts(value).items()}
    if isinstance(value, partial):
        return partial(parts["func"], *parts["args"], **parts["keywords"])
    if isinstance(value, tuple | list):
        return getattr(value, "_make", type(value))(parts.values())
    return parts if isinstance(value, dict) else dataclasses.replace(value, **parts)


def as_class(build: Callable[..., Any], base: type, name: str) -> type:
    """Adapters ask a class for its bases, arguments and methods, which a function does not have.

    Calling the result gives what `build` returns, so no instance is of this class.
    """
    if isinstance(build, type) and issubclass(build, base):
        return build

    def call(_: type, /, *arguments: Any, **options: Any) -> Any:
        return build(*arguments, **options)

    made: type = type("StandIn", (type(base),), {"__call__": call})(name, (base,), {})
    return made
