"""How a library presents itself: its variants, their traits and their declared limits."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from enum import Enum
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any

from .traits import Trait

if TYPE_CHECKING:
    from .wrapping.layers import Layer


class Role(Enum):
    VECTOR_ENV = "vector_env"
    ASYNC_ENV = "async_env"
    COLLECTOR = "collector"
    BUFFER = "buffer"
    CONTAINER = "container"
    WRAPPER = "wrapper"
    ESTIMATOR = "estimator"
    NATIVE_POOL = "native_pool"


@dataclass(frozen=True)
class Refusal:
    """An exception with which the library says, on purpose, that it does not do something."""

    raises: type[BaseException] | tuple[type[BaseException], ...]
    match: str
    reason: str

    def covers(self, error: BaseException) -> bool:
        return isinstance(error, self.raises) and re.search(self.match, str(error)) is not None


@dataclass(frozen=True)
class Variant:
    """One way to set up one role: a class of the library, with options."""

    name: str
    role: Role
    build: Callable[..., Any]
    traits: Set[Enum] = frozenset()
    size: int = 1  # sub-envs, or lanes of a buffer
    # What counts as refusing, where a rule says "or refuses".
    refusals: Sequence[Refusal] = ()
    # Checks that must end in a refusal, by a pattern of "RULE/case". Passing one is a failure.
    limits: Mapping[str, Refusal] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.role, Role) or not callable(self.build):
            raise TypeError(
                f"variant {self.name} needs a Role and something to call, in that order"
            )
        if not re.fullmatch(r"[\w.+-]+", self.name, re.ASCII):
            raise ValueError(f"variant name {self.name!r} may hold only letters, digits and ._+-")

    def limit_for(self, check: str) -> Refusal | None:
        fitting = (limit for pattern, limit in self.limits.items() if fnmatchcase(check, pattern))
        return next(fitting, None)


@dataclass(frozen=True)
class Backend:
    name: str
    variants: Sequence[Variant]
    versions: Mapping[str, str] = field(default_factory=dict)
    # Slow one-off work, such as compiling kernels. It runs before any deadline starts.
    warm_up: Callable[[], None] = lambda: None
    # Asked in a fork of pytest's process. If the library cannot work there, spawn is used.
    survived_fork: Callable[[], bool] = lambda: True
    # Rules that have no meaning for this backend. Others that fit no variant show as unsupported.
    exempt: Container[str] = frozenset()
    # The variants for a user's own class and its `Layer`. None, unless it is a kind of wrapper.
    adopt: Callable[[type, "Layer"], Iterable[Variant]] = lambda cls, layer: ()
    extends: str = ""  # the backend that a user's class was put into, whose findings it inherits
    kin: Sequence[str] = ()  # that backend's variants for the base of a user's wrapper
    advice: str = ""  # for a check that ends in an exception, which may be down to the set-up
    # As `warm_up`, for work that only a run with a check of that role needs.
    role_warm_ups: Mapping[Role, Callable[[], None]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w.+-]+", self.name, re.ASCII):
            raise ValueError(f"backend name {self.name!r} may hold only letters, digits and ._+-")
        for name, count in Counter(variant.name for variant in self.variants).items():
            if count > 1:
                raise ValueError(f"backend {self.name} has {count} variants named {name}")

    @property
    def missing_roles(self) -> list[str]:
        played = {variant.role for variant in self.variants}
        return [] if self.extends else [role.value for role in Role if role not in played]

    def warm_ups(self, roles: Container[Role]) -> list[Callable[[], None]]:
        wanted = (work for role, work in self.role_warm_ups.items() if role in roles)
        return [self.warm_up, *dict.fromkeys(wanted)]

    def at_depth(self, *, thorough: bool) -> "Backend":
        """A thorough run has every variant, and gives each of them every case."""
        if not thorough:
            usual = [variant for variant in self.variants if Trait.THOROUGH not in variant.traits]
            return replace(self, variants=usual or self.variants)
        more = {Trait.TYPICAL, Trait.THOROUGH}
        return replace(self, variants=[replace(v, traits=v.traits | more) for v in self.variants])
