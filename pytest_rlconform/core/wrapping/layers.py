"""How a backend declares a wrapper: how to apply it, what it needs beneath it, and what it does."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from ...errors import UsageError
from ..actions import DISCRETE
from ..backend import Refusal, Role, Variant
from ..forms import Leaf
from ..roles.wrapper import Wrapper, Wraps
from ..traits import Trait
from .models import Model
from .probe import WrappedProbe
from .scenes import VECTOR, Scene

Wrap = Callable[[Any], Any]


def unwrapped(env: Any) -> Any:
    return env


def depth(*, typical: bool = False, usual: bool = True) -> set[Enum]:
    """A typical variant gets every check, a usual one the main ones, and the rest wait for a
    thorough run."""
    return {Trait.TYPICAL} if typical else set() if usual else {Trait.THOROUGH}


@dataclass(frozen=True)
class Layer:
    wrap: Wrap = unwrapped
    # From the inside out. With None, only the checks that hold for any wrapper are run.
    models: Sequence[Model] | None = None
    scene: Scene = VECTOR
    action: Leaf = DISCRETE
    traits: Set[Enum] = frozenset()

    def on(self, scene: Scene) -> Layer:
        return replace(self, scene=scene)

    def taking(self, *arguments: str) -> Layer:
        """For a user's own: refuse one that needs more arguments than these."""
        try:
            inspect.signature(self.wrap).bind(*arguments)
        except TypeError as error:
            name = getattr(getattr(self.wrap, "func", self.wrap), "__name__", "it")
            raise UsageError(
                f"{name}({', '.join(arguments)}) cannot be called: {error}. Bind its other "
                f"arguments by name, as in add_checks(functools.partial({name}, option=1))."
            ) from None
        return self

    def within(self, outer: Layer) -> Layer:
        known = self.models is not None and outer.models is not None
        return replace(
            self,
            wrap=lambda env: outer.wrap(self.wrap(env)),
            models=[*(self.models or ()), *(outer.models or ())] if known else None,
            traits={Wraps.PAIR},
        )

    def variant(
        self,
        name: str,
        build: Callable[[Sequence[WrappedProbe]], Wrapper],
        traits: Set[Enum],
        size: int,
        refusals: Sequence[Refusal] = (),
    ) -> Variant:
        every = {*traits, *self.traits, *(model.trait for model in self.models or ())}
        every |= set() if self.models is None else {Wraps.MODELLED}
        every |= {Wraps.NESTED} if len(self.scene.leaves) > 1 else set()
        return _LayerVariant(name, Role.WRAPPER, build, every, size, refusals, layer=self)


@dataclass(frozen=True)
class _LayerVariant(Variant):
    layer: Layer = Layer()


def layer_of(variant: Variant) -> Layer:
    """A plain variant stands for an unknown wrapper over vectors."""
    return variant.layer if isinstance(variant, _LayerVariant) else Layer()
