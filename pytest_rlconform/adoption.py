"""Make a user's own class a variant of the backend whose library it builds on."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from .core import actions
from .core.backend import Backend, Variant
from .core.forms import Leaf
from .core.outcomes import Unsupported
from .core.wrapping import scenes
from .core.wrapping.layers import Layer, layer_of
from .errors import UsageError, unknown
from .registry import LIBRARIES, load_backend
from .substitution import as_class, classes_in, substituted

Entry = Literal["flat", "image"] | Leaf
Observation = Entry | Literal["dict"] | Mapping[str, Entry]
Action = Literal["discrete", "continuous"] | Leaf

_BACKEND_OF = {module: name for name, module in LIBRARIES.items()} | {
    "rlconform_reference": "reference",
    "tensordict": "torchrl",
}
_ENTRIES = {"flat": Leaf(), "image": Leaf(shape=(16, 20, 3), dtype="uint8")}
_ACTIONS = {"discrete": actions.DISCRETE, "continuous": actions.VECTOR}


def _package(cls: type) -> str:
    return cls.__module__.partition(".")[0]


def _library_of(lineage: Sequence[type]) -> str:
    for base in lineage:
        if _package(base) in _BACKEND_OF:
            return _BACKEND_OF[_package(base)]
    raise UsageError(
        f"{lineage[0].__name__} derives from no class of {', '.join(LIBRARIES)}. If it is built "
        "and called like one, name that class with like=; if not, write a backend for it."
    )


def _leaf(what: str, given: Any, named: Mapping[str, Leaf], more: str = "") -> Leaf:
    if isinstance(given, Leaf):
        return given
    if not isinstance(given, str) or given not in named:
        raise unknown(what, str(given), list(named), f"{', '.join(named)}{more} or a Leaf")
    return named[given]


def _scene(observation: Observation) -> scenes.Scene:
    if observation == "dict":
        return scenes.DICT
    if isinstance(observation, dict) and observation:
        leaves = {key: _leaf("observation", one, _ENTRIES) for key, one in observation.items()}
        return scenes.Scene("own", leaves)
    return scenes.bare("own", _leaf("observation", observation, _ENTRIES, ", dict, {key: entry}"))


def _beneath(layer: Layer) -> str:
    def told(leaf: Leaf) -> str:
        return "discrete" if leaf.kind == "discrete" else f"{leaf.dtype}{list(leaf.shape)}"

    shown = ", ".join(f"{key} {told(leaf)}".strip() for key, leaf in layer.scene.leaves.items())
    return f"observations ({shown}) and actions ({told(layer.action)})"


def _kin(library: Backend, lineage: Sequence[type]) -> list[Variant]:
    """The variants of the nearest base among the library's own wrappers."""
    found = (
        [v for v in library.variants if base in classes_in(layer_of(v).wrap)] for base in lineage
    )
    return next(filter(None, found), [])


def _as_wrapper(
    library: Backend,
    subject: Any,
    cls: type,
    observation: Observation | None,
    action: Action | None,
) -> Backend | None:
    """It may compute anything, so it keeps no model of its base, only what that needs beneath."""
    kin = _kin(library, cls.__mro__)
    usual = next((layer for layer in map(layer_of, kin) if layer.models != []), Layer())
    layer = Layer(
        subject,
        scene=usual.scene if observation is None else _scene(observation),
        action=usual.action if action is None else _leaf("action", action, _ACTIONS),
    )
    if not (variants := list(library.adopt(cls, layer))):
        return None
    advice = (
        f"The env beneath it had {_beneath(layer)}. If it needs others, give add_checks "
        "observation= or action=."
    )
    names = [variant.name for variant in kin]
    return replace(library, variants=variants, kin=names, advice=advice)


def _unless_option_is_lacking(build: Callable[..., Any], cls: type, *arguments: Any) -> Any:
    """A subclass need not offer every option of its base."""
    try:
        return build(*arguments)
    except TypeError as error:
        lacking = rf"(.*\.)?{cls.__name__}\.__init__\(\) got an unexpected keyword argument '(\w+)'"
        if match := re.match(lacking, str(error)):
            raise Unsupported(f"{cls.__name__} takes no {match[2]}=, unlike its base") from error
        raise


def _in_place_of_base(library: Backend, subject: Any, cls: type, title: str) -> Backend:
    built = {variant.name: set(classes_in(variant.build)) for variant in library.variants}
    every = set().union(*built.values())
    if not (base := next((base for base in cls.__mro__ if base in every), None)):
        packages = set(map(_package, cls.__mro__))
        known = sorted({c.__name__ for c in every if _package(c) in packages})
        raise UsageError(
            f"the backend {library.name} builds none of the bases of {title}. With like=, name "
            f"the class that it is built and called like: {', '.join(known)}. An env has "
            "no base here: check it with certify."
        )
    own = as_class(subject, cls, title)
    variants = [
        replace(v, build=partial(_unless_option_is_lacking, substituted(v.build, base, own), own))
        for v in library.variants
        if base in built[v.name]
    ]
    advice = (
        f"{title} is called with the arguments of {base.__name__}. If it needs more, give "
        f"add_checks a functools.partial of it, or a function and like={base.__name__}."
    )
    return replace(library, variants=variants, advice=advice)


def backend_for(
    subject: Any,
    *,
    like: type | None = None,
    observation: Observation | None = None,
    action: Action | None = None,
    modelled: bool = False,
    backend: str | None = None,
    name: str | None = None,
) -> Backend:
    """A backend with `subject` in the place of its nearest base that a library's backend builds.

    `subject` is a class, a partial of one, or a function that builds one. `like` names the base,
    for a function or a class that does not derive from it. `backend` is for a base that belongs
    to none of the bundled backends.

    A wrapper or transform gets the rules that hold whatever it computes, over an env with this
    `observation` and `action`. If `modelled`, it must compute just what its base does.
    """
    origin = subject.func if isinstance(subject, partial) else subject
    if not callable(subject) or not inspect.isclass(cls := like or origin):
        raise UsageError(
            f"{subject!r} is not a class. Give the class, not an instance; for a function that "
            "builds one, also give like=, the library's class that it stands in for."
        )
    library = load_backend(backend or _library_of(cls.__mro__), Path.cwd())
    title = name or getattr(origin, "__name__", cls.__name__).strip("<>")
    own = None if modelled else _as_wrapper(library, subject, cls, observation, action)
    if not own and (observation or action):
        raise UsageError("observation= and action= are for a wrapper that is not modelled")
    own = own or _in_place_of_base(library, subject, cls, title)
    return replace(own, name=title, extends=library.name)
