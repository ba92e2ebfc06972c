"""One check's result, and the JSON report that holds them all."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .core.backend import Backend

FORMAT = 1
_ALWAYS = ("rule", "subject", "variant", "outcome", "signature", "message", "seconds", "rerun")
_IF_SET = ("waived", "change", "note", "finding", "picture", "script")


def natural(rule: str) -> tuple[str, int]:
    """STEP-9 comes before STEP-10. Any other name sorts as text."""
    family, _, number = rule.partition("-")
    return (family, int(number)) if number.isdecimal() else (rule, 0)


@dataclass
class Result:
    rule: str
    subject: str
    variant: str
    outcome: str
    signature: str
    message: str
    sentence: str
    rerun: str
    seconds: float = 0.0
    waived: str = ""  # the reason
    change: str = ""  # since the baseline
    note: str = ""  # in the baseline
    finding: str = ""  # the known one that explains it
    picture: Sequence[Mapping[str, Any]] = ()
    script: str = ""

    @property
    def family(self) -> str:
        return self.rule.partition("-")[0]

    @property
    def order(self) -> tuple[str, str, int, str]:
        return self.subject, *natural(self.rule), self.variant

    def blocks(self, *, strict: bool) -> bool:
        if self.change:
            return self.change == "regressed" or (strict and self.change == "fixed")
        red = self.outcome in ("fail", "error") or (strict and self.outcome == "warn")
        return red and not self.waived

    def as_entry(self) -> dict[str, Any]:
        names = (*_ALWAYS, *(name for name in _IF_SET if getattr(self, name)))
        return {name: getattr(self, name) for name in names}


def entry_for(backend: Backend) -> dict[str, Any]:
    versions, missing = dict(backend.versions), backend.missing_roles
    return {"subject": backend.name, "versions": versions, "missing_roles": missing}


def report_of(
    results: Iterable[Result],
    versions: Mapping[str, str],
    *,
    complete: bool,
    **sections: Sequence[Mapping[str, Any]],
) -> dict[str, Any]:
    entries = [result.as_entry() for result in sorted(results, key=lambda result: result.order)]
    report = {
        "format": FORMAT,
        "complete": complete,
        "versions": dict(versions),
        "results": entries,
    }
    return report | {name: list(section) for name, section in sections.items() if section}
