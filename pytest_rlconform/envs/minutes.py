"""What a stage of certifying reports back to the caller."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

from ..core.outcomes import Outcome


@dataclass
class Finding:
    rule: str
    outcome: str
    signature: str
    message: str
    harm: str
    fix: str
    key: str = ""
    seed: int | None = None
    step: int | None = None
    where: str = ""  # in words
    source: str = ""
    actions: list[str] = field(default_factory=list)
    script: str = ""
    script_file: str = ""
    waived: str = ""  # the reason


@dataclass
class Minutes:
    """All by check."""

    findings: dict[str, list[Finding]] = field(default_factory=dict)
    covered: Counter[str] = field(default_factory=Counter)  # steps
    excused: dict[str, tuple[Outcome, str]] = field(default_factory=dict)
    capped: bool = False
    facts: dict[str, Any] = field(default_factory=dict)  # for the certificate, and later stages

    def absorb(self, later: "Minutes") -> None:
        for check, findings in later.findings.items():
            known = self.findings.setdefault(check, [])
            known += [f for f in findings if f.signature not in {k.signature for k in known}]
        self.covered.update(later.covered)
        errors = {key: why for key, why in later.excused.items() if why[0] is Outcome.ERROR}
        self.excused = later.excused | self.excused | errors
        self.facts |= later.facts

    def in_brief(self) -> "Minutes":
        light = {
            key: [replace(f, script="") for f in found] for key, found in self.findings.items()
        }
        facts = {name: fact for name, fact in self.facts.items() if name != "fingerprint"}
        return replace(self, findings=light, facts=facts)

    def failed_checks(self) -> list[str]:
        return [
            check
            for check, found in self.findings.items()
            if any(f.outcome == Outcome.FAIL for f in found)
        ]

    def failed(self) -> list[str]:
        return list(dict.fromkeys(check.partition("/")[0] for check in self.failed_checks()))
