"""Make a user's own class a variant of the backend whose library it builds on."""

import dataclasses
import inspect
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from .core.backend import Backend
from .errors import UsageError
from .registry import LIBRARIES, load_backend

_BACKEND_OF = {module: name for name, module in LIBRARIES.items()} | {
    "rlconform_reference": "reference",
    "tensordict": "torchrl",
}


def _parts(value: Any) -> dict[Any, Any]:
    """What a variant's builder is put together from."""
    if isinstance(value, partial):
        return {"func": value.func, "args": value.args, "keywords": value.keywords}
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {f.name: getattr(value, f.name) for f in dataclasses.fields(value) if f.init}
    if isinstance(value, tuple | list):
        return dict(enumerate(value))
    return value if isinstance(value, dict) else {}


def _classes_in(value: Any) -> Iterator[type]:
    if isinstance(value, type):
        yield value
    for part in _parts(value).values():
        yield from _classes_in(part)


def _substituted(value: Any, old: type, new: Any) -> Any:
    if value is old or old not in _classes_in(value):
        return new if value is old else value
    parts = {name: _substituted(part, old, new) for name, part in _parts(value).items()}
    if isinstance(value, partial):
        return partial(parts["func"], *parts["args"], **parts["keywords"])
    if isinstance(value, tuple | list):
        return getattr(value, "_make", type(value))(parts.values())
    return parts if isinstance(value, dict) else dataclasses.replace(value, **parts)


def _package(cls: type) -> str:
    return cls.__module__.partition(".")[0]


def _library_of(lineage: tuple[type, ...]) -> str:
    for base in lineage:
        if _package(base) in _BACKEND_OF:
            return _BACKEND_OF[_package(base)]
    raise UsageError(
        f"{lineage[0].__name__} derives from no class of {', '.join(LIBRARIES)}. If it is built "
        "and called like one, name that class with like=; if not, write a backend for it."
    )


def backend_for(
    subject: Any, *, like: type | None = None, backend: str | None = None, name: str | None = None
) -> Backend:
    """A backend with `subject` in the place of its nearest base that a library's backend builds.

    A wrapper or transform with no such base gets the rules that hold for any wrapper. `like` names
    the base, for a factory or a class that does not derive from it. `backend` is for a base that
    belongs to none of the bundled backends.
    """
    if not callable(subject) or not inspect.isclass(like or subject):
        raise UsageError(
            f"{subject!r} is not a class. Give the class, not an instance; for a function that "
            "builds one, also give like=, the library's class that it stands in for."
        )
    lineage = (like or subject).__mro__
    library = load_backend(backend or _library_of(lineage), Path.cwd())
    title = name or getattr(getattr(subject, "func", subject), "__name__", "").strip("<>")
    built = {variant.name: set(_classes_in(variant.build)) for variant in library.variants}
    for base in lineage:
        variants = [
            dataclasses.replace(variant, build=_substituted(variant.build, base, subject))
            for variant in library.variants
            if base in built[variant.name]
        ]
        if variants := variants or list(library.adopt(base, subject)):
            return dataclasses.replace(library, name=title, variants=variants, extends=library.name)
    packages = set(map(_package, lineage))
    known = sorted({c.__name__ for some in built.values() for c in some if _package(c) in packages})
    raise UsageError(
        f"the backend {library.name} builds none of the bases of {title}. With like=, name the "
        f"class that it is built and called like: {', '.join(known)}."
    )
