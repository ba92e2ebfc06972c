"""The rule declaration, from which the catalogue and the reports are drawn."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeVar

Level = Literal["must", "should"]
CheckFunction = TypeVar("CheckFunction", bound=Callable[..., None])


@dataclass(frozen=True)
class Rule:
    id: str
    level: Level
    sentence: str
    notes: str

    @property
    def family(self) -> str:
        return self.id.partition("-")[0]

    @property
    def number(self) -> int:
        return int(self.id.partition("-")[2])


@dataclass(frozen=True)
class Check:
    rule: Rule
    case: str


RULES: dict[str, Rule] = {}
_BUNDLED: set[str] = set()


def rule(
    id: str, *, level: Level = "must", case: str = ""
) -> Callable[[CheckFunction], CheckFunction]:
    """Mark a test as a check of a rule.

    The first check of a rule declares it: its docstring's first paragraph is the rule's sentence
    and the rest are notes for the catalogue. Further checks give only the id and a `case` that
    tells their results apart. Outside the suite, that is the function's name unless one is given.
    """
    if not isinstance(id, str) or not re.fullmatch(r"[A-Z]+-\d{1,9}", id, re.ASCII):
        raise ValueError(f"a rule id looks like STEP-3, not {id!r}")
    if level not in ("must", "should"):
        raise ValueError(f"the level of {id} is 'must' or 'should', not {level!r}")

    def declare(function: CheckFunction) -> CheckFunction:
        is_ours = function.__module__.startswith("rlconform_checks.")
        # A user's check of one of our rules may be imported first, and must not reword it.
        if id not in (_BUNDLED if is_ours else RULES):
            if not function.__doc__:
                raise ValueError(f"{function.__name__} declares {id}, so it needs a docstring")
            sentence, _, notes = inspect.cleandoc(function.__doc__).partition("\n\n")
            RULES[id] = Rule(id, level, " ".join(sentence.split()), " ".join(notes.split()))
        _BUNDLED.update([id] * is_ours)
        own_case = function.__name__.removeprefix("test_")
        function.__dict__["rl_check"] = Check(RULES[id], case if is_ours else case or own_case)
        return function

    return declare


def check_of(function: object) -> Check | None:
    return getattr(function, "rl_check", None)
