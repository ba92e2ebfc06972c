"""Give each check a verdict, and put it on pytest's reports in words."""

import os
import shlex
from collections.abc import Callable, Generator
from dataclasses import replace
from typing import Any

import pytest

from .blame import Verdict, raised_in_building, traced_to_worker, verdict_for
from .core.backend import Refusal
from .core.outcomes import Blocked, Outcome, Unsupported
from .core.rules import Check
from .env_checks import EnvCheck
from .results import Result
from .selection import MAKERS, case_of, check_in, choices_of, variant_of
from .settings import Settings
from .suite import Families

VERDICT = pytest.StashKey[Verdict]()
_SKIPPED = (Outcome.UNSUPPORTED, Outcome.BLOCKED)


def _limit(item: pytest.Item, check: Check) -> Refusal | None:
    variant = choices_of(item)[0].variant
    return variant.limit_for(f"{check.rule.id}/{case_of(item)}") if variant else None


class Verdicts:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        # Set in an isolated runner: all that the running check and its workers have printed.
        self.read_output: Callable[[], str] | None = None

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, None, None]:
        try:
            yield
        except Exception as error:
            # Any other is from one of the host's fixtures, and says nothing of the library.
            if isinstance(error, Unsupported) or raised_in_building(error):
                self._conclude(item, error)
            raise

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        try:
            yield
            # Here and not in teardown, so that a close that fails is this check's one failure.
            for maker in item.stash.get(MAKERS, []):
                maker.close()
        except (Exception, SystemExit) as error:
            self._conclude(item, error)
            raise
        self._conclude(item, None)

    def _conclude(self, item: pytest.Item, error: BaseException | None) -> None:
        if error and self.read_output:
            for maker in item.stash.get(MAKERS, []):
                maker.abandon()
        check = check_in(item)
        if check or (choices_of(item) and isinstance(error, Unsupported | Blocked)):
            verdict = verdict_for(error, _limit(item, check) if check else None)
            if error and self.read_output:
                verdict = traced_to_worker(verdict, self.read_output())
            if check:
                item.stash[VERDICT] = verdict
            if verdict.outcome in _SKIPPED:
                pytest.skip(f"{verdict.outcome.value}: {verdict.message}")
            if error and self.read_output:
                # Pytest takes longer to format a deep traceback than the check took to run.
                raise pytest.fail.Exception(verdict.message, pytrace=False) from None

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if isinstance(item, EnvCheck) and report.when == "call":
            vars(report).update(item.told)
            if "rl_result" in item.told:
                self._show(item, report, item.told["rl_result"], item.explanation)
        verdict = item.stash.get(VERDICT, None)
        if verdict:
            del item.stash[VERDICT]
        self.annotate(item, report, verdict)
        return report

    def annotate(
        self, item: pytest.Item, report: pytest.TestReport, verdict: Verdict | None
    ) -> None:
        """`rl_result` travels with the report, also from an xdist worker."""
        check = check_in(item)
        if check is None or (verdict is None and report.passed):
            return
        if verdict is None:  # the host's own skip or broken fixture
            text = report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longreprtext
            verdict = Verdict(
                Outcome.BLOCKED if report.skipped else Outcome.ERROR,
                message=text[-300:],
                details=text,
            )
        if verdict.outcome is Outcome.FAIL and check.rule.level == "should":
            verdict = replace(verdict, outcome=Outcome.WARN)
        result = vars(report)["rl_result"] = {
            "rule": check.rule.id,
            "subject": choices_of(item)[0].backend.name,
            "variant": variant_of(item),
            "outcome": verdict.outcome.value,
            "signature": verdict.signature,
            "message": verdict.message,
            "sentence": check.rule.sentence,
            "rerun": self._rerun(item),
        }
        self._show(item, report, result, _explanation(result, verdict.details))

    def _show(
        self, item: pytest.Item, report: pytest.TestReport, told: dict[str, Any], explanation: str
    ) -> None:
        result = Result(**told)
        if result.blocks(strict=self.settings.strict):
            report.outcome, report.longrepr = "failed", explanation
        elif result.outcome in (Outcome.FAIL, Outcome.WARN):
            report.outcome, report.wasxfail = "skipped", f"{result.rule}: {result.message}"
            report.longrepr = explanation
        elif result.outcome in _SKIPPED:
            skip = report.longrepr[2] if isinstance(report.longrepr, tuple) else None
            reason = skip or f"Skipped: {result.outcome}: {result.message}"
            report.outcome = "skipped"
            report.longrepr = (item.nodeid.partition("::")[0], None, reason)  # type: ignore[assignment]

    def _rerun(self, item: pytest.Item) -> str:
        options = ["--rl-backend", choices_of(item)[0].asked_as]
        if self.settings.start_method:
            options += ["--rl-start-method", self.settings.start_method]
        if item.getparent(Families):
            return shlex.join(["pytest", "-p", "rlconform", *options, item.nodeid])
        file = os.path.relpath(item.path, item.config.invocation_params.dir)  # a user's own check
        return shlex.join(["pytest", *options, f"{file}::{item.nodeid.partition('::')[2]}"])

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> Any:
        result = getattr(report, "rl_result", {})
        outcome = result.get("outcome")
        if result.get("waived"):
            return "waived", "x", ("WAIVED", {"yellow": True})
        if outcome == Outcome.WARN and report.skipped:
            return "warned", "w", ("WARNED", {"yellow": True})
        if outcome == Outcome.ERROR:
            return "error", "E", "ERROR"
        return None


def _explanation(result: dict[str, str], details: str) -> str:
    lines = [
        f"{result['rule']}: {result['message']}",
        "",
        f"rule       {result['sentence']}",
        f"variant    {result['subject']} {result['variant']}",
        f"signature  {result['signature']}",
        f"rerun      {result['rerun']}",
    ]
    if result["outcome"] == Outcome.ERROR:
        lines += [
            "",
            "This is a fault of the suite or of its set-up, not a verdict on the library.",
        ]
    if details:
        lines += ["", details]
    return "\n".join(lines)
