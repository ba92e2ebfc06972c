"""What certifying found and covered. It never says that an env is correct."""

import re
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from hashlib import sha256
from itertools import chain
from pathlib import Path
from typing import Any

from ..core.outcomes import Outcome
from ..results import Result
from .minutes import Finding, Minutes
from .plan import Plan, Waiver
from .rules import ENV_RULES
from .stages import Stage
from .wording import describe

_COUNTS = (
    "steps",
    "resets",
    "episodes",
    "terminations",
    "truncations",
    "policy_steps",
    "recorded_steps",
)


@dataclass(repr=False)
class Certificate:
    """True if no finding stands: `assert certify(make)`."""

    target: str
    api: str
    results: list[Result]
    coverage: dict[str, Any]
    versions: dict[str, str]
    stale_waivers: list[Waiver]
    strict: bool
    by_check: dict[str, list[Finding]]
    stage_seconds: dict[str, float]
    fingerprint: dict[str, Any] | None

    @property
    def findings(self) -> list[Finding]:
        """Each cause once, the failures first."""
        distinct: dict[tuple[str, str], Finding] = {}
        for finding in chain(*self.by_check.values()):
            distinct.setdefault((finding.rule, finding.signature), finding)
        return sorted(distinct.values(), key=lambda f: (bool(f.waived), f.outcome != "fail"))

    @property
    def checked_anything(self) -> bool:
        return any(r.outcome not in (Outcome.BLOCKED, Outcome.UNSUPPORTED) for r in self.results)

    @property
    def ok(self) -> bool:
        stale = self.strict and self.stale_waivers
        red = any(result.blocks(strict=self.strict) for result in self.results)
        return self.checked_anything and not red and not stale

    def __bool__(self) -> bool:
        return self.ok

    def save_scripts(self, folder: Path) -> None:
        """Write each finding's replay script, and remove those of this env's earlier findings."""
        words = re.sub(r"[^A-Za-z0-9]+", "-", self.target)[-40:].strip("-")
        stem = f"{words}-{sha256(self.target.encode(errors='replace')).hexdigest()[:4]}"
        for old in folder.glob(f"{stem}-ENV-*.py"):
            old.unlink()
        numbers: Counter[str] = Counter()
        for finding in (f for found in self.by_check.values() for f in found if f.script):
            if not folder.exists():
                folder.mkdir(parents=True, exist_ok=True)
                (folder / ".gitignore").write_text("*\n")
            numbers[finding.rule] += 1
            suffix = f"-{numbers[finding.rule]}" * (numbers[finding.rule] > 1)
            path = folder / f"{stem}-{finding.rule}{suffix}.py"
            path.write_text(finding.script, encoding="utf-8")
            finding.script_file = str(path)

    def as_entry(self) -> dict[str, Any]:
        """For the JSON report."""
        return {
            "subject": self.target,
            "api": self.api,
            "versions": self.versions,
            "coverage": self.coverage,
            "findings": [asdict(finding) for finding in self.findings],
            "stale_waivers": [asdict(waiver) for waiver in self.stale_waivers],
        }

    def __repr__(self) -> str:
        return "\n".join(describe(self.as_entry(), self.results))


def _result(target: str, check: str, minutes: Minutes, capped: bool) -> Result:
    rule, _, variant = check.partition("/")
    found = minutes.findings.get(check, [])
    standing = sorted(
        [f for f in found if not f.waived] or found, key=lambda f: f.outcome != "fail"
    )
    excuse, steps = minutes.excused.get(check), minutes.covered[check]
    signature = waived = ""
    if excuse and excuse[0] is Outcome.ERROR:
        outcome, message, signature = "error", excuse[1], "suite:error"
    elif standing:
        first = standing[0]
        outcome, message, waived = (
            first.outcome,
            f"{first.message} ({first.where})".removesuffix(" ()"),
            first.waived,
        )
        signature = " + ".join(sorted(f.signature for f in standing))
    # One route of a stack may not fit while the others ran.
    elif excuse and not (steps and rule == "ENV-23"):
        outcome, message = excuse[0].value, excuse[1]
    elif steps:
        outcome, message = "pass", f"no violation in {steps:,} steps"
    elif check == "ENV-23/own" and not minutes.facts.get("stopped") and not capped:
        outcome, message = "unsupported", "its library has no stack, or is a named backend"
    else:
        outcome, message = (
            "blocked",
            minutes.facts.get("stopped")
            or ("the time cap came first" if capped else "no step could be replayed"),
        )
    return Result(
        rule,
        target,
        variant,
        outcome,
        signature,
        message,
        ENV_RULES[rule].sentence,
        "",
        waived=waived,
    )


def issue(
    target: str, plan: Plan, minutes: Minutes, capped: list[str], seconds: dict[Stage, float]
) -> Certificate:
    used = set()
    for finding in (finding for found in minutes.findings.values() for finding in found):
        for waiver in plan.waivers:
            if waiver.rule == finding.rule and waiver.signature in ("", finding.signature):
                finding.waived = waiver.reason
                used.add(waiver)
    results = [_result(target, check, minutes, bool(capped)) for check in plan.checks]
    for check, result in zip(plan.checks, results, strict=True):
        result.seconds = round(
            sum(s / len(stage.keys) for stage, s in seconds.items() if check in stage.keys), 3
        )
    # A waiver is stale only if its rule was judged, and in full.
    outcomes = defaultdict(set)
    for result in results:
        outcomes[result.rule].add(result.outcome)
    judged = {
        rule for rule, seen in outcomes.items() if not seen & {"blocked", "error"} and not capped
    }
    facts = minutes.facts
    coverage = {name: facts.get(name, 0) for name in _COUNTS} | {
        "masks": facts.get("masks", []),
        "routes": [key.removeprefix("route ") for key in facts if key.startswith("route ")],
        "budget": plan.budget,
        "time_cap": plan.time_cap,
        "capped": capped,
        "gentle": plan.gentle,
        "single_instance": facts.get("single_instance", False),
        "tolerance": plan.tolerance,
        "ignored": list(plan.ignore),
    }
    return Certificate(
        target,
        facts.get("api", "an env"),
        results,
        coverage,
        facts.get("versions", {}),
        [waiver for waiver in plan.waivers if waiver not in used and waiver.rule in judged],
        plan.strict,
        {check: minutes.findings[check] for check in plan.checks if check in minutes.findings},
        {stage.name: taken for stage, taken in seconds.items()},
        {"subject": target, **facts["fingerprint"]} if "fingerprint" in facts else None,
    )
