"""Which variants a test runs on."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

import pytest

from .core.backend import Backend, Role, Variant
from .core.maker import Maker
from .core.outcomes import Unsupported
from .core.roles.replay import for_a_host
from .core.rules import Check, check_of
from .core.traits import Trait

MAKERS = pytest.StashKey[list[Maker[Any]]]()
OWN_BACKEND = pytest.StashKey[Backend]()  # on a collector whose checks are for that one alone


@dataclass(frozen=True)
class Choice:
    """A fixture's parameter. With no variant, it stands for a rule that the backend cannot meet."""

    asked_as: str  # empty if a test module brought the backend
    backend: Backend = field(repr=False)
    variant: Variant | None = field(repr=False)

    @property
    def id(self) -> str:
        return f"{self.backend.name}/{self.variant.name if self.variant else 'none'}"


def choices_of(item: pytest.Item) -> list[Choice]:
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    return [parameter for parameter in parameters if isinstance(parameter, Choice)]


def backends_of(items: Iterable[pytest.Item]) -> list[Backend]:
    return list({c.backend.name: c.backend for item in items for c in choices_of(item)}.values())


def check_in(item: pytest.Item) -> Check | None:
    return check_of(getattr(item, "function", None)) if choices_of(item) else None


def case_of(item: pytest.Item) -> str:
    """The declared case, followed by the ids of the test's own parameters."""
    check = check_in(item)
    variants = "-".join(choice.id for choice in choices_of(item))
    parameters = item.callspec.id.removeprefix(variants).removeprefix("-")  # type: ignore[attr-defined]
    return "-".join(part for part in (check.case if check else "", parameters) if part)


def variant_of(item: pytest.Item) -> str:
    variants = [choice.variant for choice in choices_of(item)]
    if not all(variants):
        return "none"
    names = "+".join(variant.name for variant in variants if variant)
    return f"{names}/{case_of(item)}".removesuffix("/")


def maker_for(request: pytest.FixtureRequest) -> Maker[Any]:
    if not hasattr(request, "param"):
        raise pytest.UsageError(f"{request.fixturename} must be named as an argument of the test")
    choice: Choice = request.param
    if choice.variant is None:
        raise Unsupported(f"no variant of {choice.backend.name} has what this rule is about")
    maker: Maker[Any] = Maker(choice.variant)
    request.node.stash.setdefault(MAKERS, []).append(maker)
    return maker


def _meets(traits: Set[Enum], needs: Iterable[pytest.Mark]) -> bool:
    return all(
        traits >= set(mark.args) and traits.isdisjoint(mark.kwargs.get("without", ()))
        for mark in needs
    )


def _fits(item: pytest.Item) -> bool:
    needs = list(item.iter_markers("rl_needs"))
    return all(_meets(c.variant.traits, needs) for c in choices_of(item) if c.variant)


def _label(item: pytest.Item) -> None:
    item.add_marker("rlconform")
    if any(c.variant and Trait.PROCESSES in c.variant.traits for c in choices_of(item)):
        item.add_marker("rl_processes")
    if check := check_in(item):
        item.extra_keyword_matches.update([check.rule.id, variant_of(item)])


def without_spare_placeholders(items: Sequence[pytest.Item]) -> list[pytest.Item]:
    """Keep one placeholder for each rule that fits no variant of a backend."""

    def key(item: pytest.Item) -> tuple[str, str] | None:
        check = check_in(item)
        return (choices_of(item)[0].backend.name, check.rule.id) if check else None

    real = {item for item in items if all(choice.variant for choice in choices_of(item))}
    covered = {key(item) for item in real}
    kept = []
    for item in items:
        if item in real or key(item) not in covered:
            covered.add(key(item))
            kept.append(item)
    return kept


def _variants_for(metafunc: pytest.Metafunc, backend: Backend, role: Role) -> list[Variant]:
    variants = [variant for variant in backend.variants if variant.role is role]
    needs = list(metafunc.definition.iter_markers("rl_needs"))
    if not metafunc.function.__module__.startswith("rlconform_checks."):
        variants = for_a_host(variants, [trait for mark in needs for trait in mark.args])
    # Items are dear to make. With none at all, pytest would make one that is skipped.
    return [variant for variant in variants if _meets(variant.traits, needs)] or variants[:1]


class Selection:
    def __init__(self, backends: Mapping[str, Backend]) -> None:
        self.backends = backends

    def parametrize(self, metafunc: pytest.Metafunc, fixtures: Sequence[str]) -> None:
        check = check_of(metafunc.function)
        nodes = metafunc.definition.listchain()
        own = [("", node.stash[OWN_BACKEND]) for node in nodes if OWN_BACKEND in node.stash]
        for fixture in fixtures:
            role, choices = Role(fixture.removeprefix("rl_make_")), []
            for name, backend in own or self.backends.items():
                if check and check.rule.id in backend.exempt:
                    continue
                choices += [
                    Choice(name, backend, v) for v in _variants_for(metafunc, backend, role)
                ]
                if check and not backend.extends:
                    choices.append(Choice(name, backend, None))
            metafunc.parametrize(fixture, choices, indirect=True, ids=[c.id for c in choices])


def fitting(collected: list[Any]) -> list[Any]:
    """Of the items that pytest made from one function."""
    kept = [item for item in collected if not choices_of(item) or _fits(item)]
    for item in filter(choices_of, kept):
        _label(item)
    return without_spare_placeholders(kept)
