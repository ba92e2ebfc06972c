"""A bundled check's cases and needs, as plain data, so that it also runs without pytest."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., None])


class _Mark:
    def __call__(self, function: Function) -> Function:
        vars(function).setdefault("rl_marks", []).append(self)
        return function


@dataclass
class Needs(_Mark):
    traits: Sequence[Enum]
    without: Sequence[Enum]


@dataclass
class Case:
    values: Sequence[Any]
    id: str | None = None
    needs: Sequence[Needs] = ()


@dataclass
class Cases(_Mark):
    names: list[str]
    cases: list[Case]


def marks_of(function: object) -> list[Needs | Cases]:
    return getattr(function, "rl_marks", [])


def needs(*traits: Enum, without: Sequence[Enum] = ()) -> Needs:
    return Needs(traits, without)


def param(*values: Any, id: str | None = None, marks: Needs | Sequence[Needs] = ()) -> Case:
    return Case(values, id, [marks] if isinstance(marks, Needs) else marks)


def parametrize(names: str | Sequence[str], cases: Iterable[Any], ids: Sequence[str] = ()) -> Cases:
    """As pytest's, for one name or with `param`."""
    made = [case if isinstance(case, Case) else Case([case]) for case in cases]
    for case, id in zip(made, ids, strict=False):
        case.id = id
    return Cases([names] if isinstance(names, str) else list(names), made)
