"""How one env is to be certified, whichever interface asked."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import UsageError, unknown
from .routes import ROUTES
from .rules import ENV_RULES

STEPS = 10_000
_SECONDS = 120.0
_DEEP = 10


@dataclass(frozen=True)
class Waiver:
    """Accepts a rule's findings, or only those with one signature."""

    rule: str
    reason: str
    signature: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "rule", self.rule.strip().upper())
        if self.rule not in ENV_RULES:
            raise unknown("rule in a waiver:", self.rule, ENV_RULES, "ENV-1 and its family")
        if not self.reason.strip():
            raise UsageError(f"the waiver of {self.rule} needs a reason")


@dataclass(frozen=True)
class Plan:
    """The keyword arguments of `certify`. The page on certifying an env describes each."""

    arguments: Mapping[str, Any] = field(default_factory=dict)
    steps: int | None = None
    max_seconds: float | None = None
    deep: bool = False
    single_instance: bool = False
    gentle: bool = False
    tolerance: float = 0.0
    ignore: Sequence[str] = ()
    not_masks: Sequence[str] = ()
    policy: Callable[..., Any] | str | None = None
    actions: Sequence[Any] | Path | str | None = None
    backends: Sequence[str] = ()
    rules: Sequence[str] = ()
    waivers: Sequence[Waiver] = ()
    strict: bool = False
    hang_seconds: float | None = None
    start_method: str | None = None
    fingerprint: bool = False

    def __post_init__(self) -> None:
        for name in ("ignore", "not_masks", "backends", "rules"):
            if isinstance(value := getattr(self, name), str):
                object.__setattr__(self, name, [value])
        for name in ("steps", "max_seconds", "hang_seconds"):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise UsageError(f"{name.replace('_', '-')} must be a positive number, not {value}")
        if not 0 <= self.tolerance < math.inf:
            raise UsageError(f"tolerance must be zero or a positive number, not {self.tolerance}")
        object.__setattr__(self, "backends", list(dict.fromkeys(map(str.lower, self.backends))))
        for name in self.backends:
            if name not in ROUTES:
                raise unknown("backend for an env:", name, ROUTES)
        for name in self.rules:
            if name.upper() not in ("ENV", *ENV_RULES):
                raise unknown("rule for an env:", name, ENV_RULES, "ENV-1 and its family")
        if not all(isinstance(waiver, Waiver) for waiver in self.waivers):
            raise UsageError("each waiver must be a pytest_rlconform.Waiver(rule, reason)")

    @property
    def budget(self) -> int:
        return int(self.steps or STEPS * (_DEEP if self.deep else 1))

    @property
    def time_cap(self) -> float:
        return self.max_seconds or _SECONDS * max(1, self.budget / STEPS)

    @property
    def checks(self) -> list[str]:
        """Each is "rule/variant". They do not depend on the env, so pytest can list them."""
        variants = {"ENV-14": ["after-end", "mid-episode"], "ENV-23": ["own", *self.backends]}
        chosen = {name.upper() for name in self.rules} or {"ENV"}
        return [
            f"{rule}/{variant}"
            for rule in ENV_RULES
            if chosen & {rule, "ENV"}
            for variant in variants.get(rule, ["default"])
        ]


def check_key(check: str) -> str:
    return check if "/" in check else f"{check}/default"
