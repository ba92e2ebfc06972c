"""Keeps a stage's minutes, and turns each fault into a shrunk finding with its script."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from ..core.outcomes import Blocked, Outcome
from . import scripts
from .bench import SKIPPED, Bench
from .calls import Call, locate
from .faults import Fault
from .frozen import dotted
from .inspection import signature_of
from .minutes import Finding, Minutes
from .plan import Plan, check_key
from .rules import ENV_RULES
from .shrink import Retry, Shrinker

_CONFIRMING_SHARE = 0.1  # of the time cap
_SLIGHT_HARM = "None, unless training reads this key or needs runs that repeat to the last bit."
_SHRINK_CALLS = 3000
_SHRINK_SHARE = 0.04  # of the time cap, for each finding
_MOST_SHRUNK = 6
_ACTIONS_SHOWN = 12
Writer = Callable[[Bench, Fault, Sequence[Call]], str]


class Clerk:
    def __init__(self, bench: Bench, plan: Plan) -> None:
        self.bench, self.plan, self.minutes = bench, plan, Minutes()
        self.suspected: Sequence[str] = ()
        self.shrunk = 0

    def excuse(self, outcome: Outcome, reason: str, *checks: str) -> None:
        for check in checks:
            self.minutes.excused.setdefault(check_key(check), (outcome, reason))

    def cover(self, steps: int, *checks: str) -> None:
        self.minutes.covered.update(dict.fromkeys(map(check_key, checks), steps))

    def suspect(self, *checks: str) -> None:
        """Two runs differ. The cause is worth more time, and without one it is no pass."""
        if checks:
            self.suspected = checks
            self.bench.meter.extend(self.plan.time_cap * _CONFIRMING_SHARE)

    def run_out_of_time(self) -> None:
        self.minutes.capped = True
        reason = "two runs differed, but the time cap came before the cause was found"
        self.excuse(Outcome.BLOCKED, reason, *self.suspected)

    def report(
        self,
        fault: Fault,
        calls: list[Call],
        retry: Retry | None = None,
        write: Writer = scripts.one_run,
        check: str = "",
        signature: str = "",
    ) -> None:
        driver, rule = self.bench.driver, ENV_RULES[fault.rule]
        self.suspected = ()
        signature = signature or signature_of(fault, driver)
        known = self.minutes.findings.setdefault(check_key(check or fault.rule), [])
        if any(finding.signature == signature for finding in known):
            return
        if retry:
            self.shrunk += 1
            shrinker = Shrinker(
                calls, fault, retry, _SHRINK_CALLS if self.shrunk <= _MOST_SHRUNK else 1
            )
            with self.bench.meter.allowing(self.plan.time_cap * _SHRINK_SHARE):
                shrinker.run()
            calls, fault = self._as_played(shrinker.calls, shrinker.fault)
        seed, resets, step = locate(calls, fault.at)
        steps = [call for call in calls if call.verb == "step" and not call.extra]
        known.append(
            Finding(
                rule=rule.id,
                outcome="warn" if fault.soft or rule.level == "should" else "fail",
                signature=signature,
                message=fault.message,
                harm=_SLIGHT_HARM if fault.kind in ("info", "rounding") else rule.harm,
                fix=fault.fix or rule.fix,
                key=dotted(fault.path),
                seed=seed,
                step=step if calls else None,
                where=_where(seed, resets, step) if calls else "",
                source=fault.source,
                actions=[driver.action_words(c.argument) for c in steps]
                if len(steps) <= _ACTIONS_SHOWN
                else [],
                script=write(self.bench, fault, calls),
            )
        )

    def _as_played(self, calls: list[Call], fault: Fault) -> tuple[list[Call], Fault]:
        """Without the steps that shrinking made illegal, which a script would not know to skip."""
        skipped: set[int] = set()
        with self.bench.meter.allowing(self.plan.time_cap * _SHRINK_SHARE), suppress(Blocked):
            skipped = {i for i, frame in self.bench.play(calls) if frame is SKIPPED} - {fault.at}
        played = [call for index, call in enumerate(calls) if index not in skipped]
        return played, replace(fault, at=fault.at - sum(index < fault.at for index in skipped))


def _where(seed: int | None, resets: int, step: int) -> str:
    parts = ["no seed" if seed is None else f"seed {seed}"]
    parts += [f"unseeded reset {resets}"] * bool(resets and seed is not None)
    return ", ".join([*parts, f"step {step}" if step else "at reset"])
