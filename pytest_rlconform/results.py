"""One check's result, and the JSON report that holds them all."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .files import write_whole

FORMAT = 1
_ALWAYS = ("rule", "subject", "variant", "outcome", "signature", "message", "seconds", "rerun")
_IF_SET = ("waived",)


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

    @property
    def family(self) -> str:
        return self.rule.partition("-")[0]

    @property
    def order(self) -> tuple[str, str, int, str]:
        return self.subject, self.family, int(self.rule.partition("-")[2]), self.variant

    def blocks(self, *, strict: bool) -> bool:
        red = self.outcome in ("fail", "error") or (strict and self.outcome == "warn")
        return red and not self.waived

    def as_entry(self) -> dict[str, Any]:
        names = (*_ALWAYS, *(name for name in _IF_SET if getattr(self, name)))
        return {name: getattr(self, name) for name in names}


def report_of(
    results: Iterable[Result],
    versions: Mapping[str, str],
    certificates: Sequence[Mapping[str, Any]],
    *,
    complete: bool,
) -> dict[str, Any]:
    entries = [result.as_entry() for result in sorted(results, key=lambda result: result.order)]
    report = {
        "format": FORMAT,
        "complete": complete,
        "versions": dict(versions),
        "results": entries,
    }
    return report | ({"certificates": list(certificates)} if certificates else {})


def write_reports(report: Mapping[str, Any], paths: Iterable[Path]) -> list[str]:
    """Returns what could not be done."""
    problems = []
    for path in paths:
        try:
            write_whole(path, json.dumps(report, indent=1) + "\n")
        except OSError as error:
            problems.append(f"the report {path} could not be written: {error.strerror}")
    return problems
