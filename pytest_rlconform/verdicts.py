"""Give each check a verdict, and put it on pytest's reports in words."""

import os
import shlex
from collections.abc import Callable, Generator
from dataclasses import asdict, replace
from typing import Any, cast

import pytest

from .blame import Verdict, raised_in_building, traced_to_worker, verdict_for
from .core.backend import Backend, Refusal
from .core.outcomes import Blocked, Outcome, Unsupported
from .core.rules import Check
from .env_checks import EnvCheck
from .findings import explaining
from .gate.baseline import Baseline
from .results import Result, entry_for
from .selection import MAKERS, case_of, check_in, choices_of, variant_of
from .settings import Settings
from .standalone import script_for
from .suite import Conventions, Families

VERDICT = pytest.StashKey[Verdict]()
_SKIPPED = (Outcome.UNSUPPORTED, Outcome.BLOCKED)


def _limit(item: pytest.Item, check: Check) -> Refusal | None:
    variant = choices_of(item)[0].variant
    return variant.limit_for(f"{check.rule.id}/{case_of(item)}") if variant else None


def _known(backend: Backend, result: dict[str, Any]) -> dict[str, str]:
    """A subclass is not to blame for its library's known defects."""
    library = backend.extends or backend.name
    waived = backend.extends and f"inherited from {library}"
    own, slash, case = result["variant"].partition("/")
    for variant in (own, *backend.kin):
        for found in explaining(
            library, result["rule"], variant + slash + case, result["signature"]
        ):
            return {"finding": found.name, "waived": waived}
    return {}


class Verdicts:
    def __init__(self, settings: Settings, baseline: Baseline | None) -> None:
        self.settings, self.baseline = settings, baseline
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
            limit, makers = _limit(item, check) if check else None, item.stash.get(MAKERS, [])
            verdict = verdict_for(error, limit, makers, cast(pytest.Function, item).function)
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
        if item.getparent(Conventions):
            self._pass_on_conventions(item, report)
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
        result: dict[str, Any] = {
            "rule": check.rule.id,
            "subject": choices_of(item)[0].backend.name,
            "variant": variant_of(item),
            "outcome": verdict.outcome.value,
            "signature": verdict.signature,
            "message": verdict.message,
            "sentence": check.rule.sentence,
            "rerun": self._rerun(item),
            "picture": list(verdict.picture),
        }
        backend = choices_of(item)[0].backend
        if backend.advice and verdict.signature.startswith(("raises:", "suite:", "worker-died:")):
            result["message"] = f"{verdict.message.rstrip('.')}. {backend.advice}"
        if verdict.outcome in (Outcome.FAIL, Outcome.WARN):
            result |= _known(backend, result)
            if item.getparent(Families):
                result["script"] = self._script(item, result)
        if not choices_of(item)[0].asked_as:  # the run's options do not tell of this one
            vars(report)["rl_backend"] = entry_for(backend)
        self._show(item, report, result, _explanation(result, verdict.details))

    def _show(
        self, item: pytest.Item, report: pytest.TestReport, told: dict[str, Any], explanation: str
    ) -> None:
        result = Result(**told)
        if self.baseline:
            self.baseline.mark(result)
        vars(report)["rl_result"] = asdict(result)
        if result.blocks(strict=self.settings.strict):
            since = {
                "regressed": "This is worse than the baseline.",
                "fixed": "This is better than the baseline, which a strict run wants updated.",
            }
            report.outcome = "failed"
            report.longrepr = f"{explanation}\n\n{since.get(result.change, '')}".strip()
        elif result.outcome in (Outcome.FAIL, Outcome.WARN):
            report.outcome, report.wasxfail = "skipped", f"{result.rule}: {result.message}"
            report.longrepr = explanation
        elif result.outcome in _SKIPPED:
            skip = report.longrepr[2] if isinstance(report.longrepr, tuple) else None
            reason = skip or f"Skipped: {result.outcome}: {result.message}"
            report.outcome = "skipped"
            report.longrepr = (item.nodeid.partition("::")[0], None, reason)  # type: ignore[assignment]

    def _pass_on_conventions(self, item: pytest.Item, report: pytest.TestReport) -> None:
        """What goes wrong while observing is for the rules to report."""
        if report.failed:
            report.outcome = "skipped"
            report.longrepr = ("rlconform/conventions", None, "Skipped: not all could be observed")  # type: ignore[assignment]
        where = {"subject": choices_of(item)[0].backend.name, "variant": variant_of(item)}
        observed = [pair for maker in item.stash.get(MAKERS, []) for pair in maker.observed.items()]
        vars(report)["rl_conventions"] = [
            where | {"name": name, "value": value} for name, value in observed
        ]

    def _script(self, item: Any, result: dict[str, Any]) -> str:
        choice = choices_of(item)[0]
        assert choice.variant
        where = {
            "backend": choice.asked_as,
            "variant": choice.variant.name,
            "name": f"{result['rule']}/{case_of(item)}",
            "start_method": self.settings.start_method,
            "thorough": self.settings.thorough,
        }
        parameters = {
            name: value for name, value in item.callspec.params.items() if value is not choice
        }
        return script_for(item.function, parameters, choice.backend, result, where)

    def _rerun(self, item: pytest.Item) -> str:
        asked_as = choices_of(item)[0].asked_as
        options = ["--rl-backend", asked_as] if asked_as else []
        if self.settings.start_method:
            options += ["--rl-start-method", self.settings.start_method]
        options += ["--rl-thorough"] * self.settings.thorough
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
        if result.get("change") in ("expected", "new", "fixed") and hasattr(report, "wasxfail"):
            word = "expected" if result["change"] == "expected" else "reported"
            return word, "x", (word.upper(), {"yellow": True})
        if outcome == Outcome.WARN and report.skipped:
            return "warned", "w", ("WARNED", {"yellow": True})
        if outcome == Outcome.ERROR:
            return "error", "E", "ERROR"
        return None


def _explanation(result: dict[str, Any], details: str) -> str:
    lines = [
        f"{result['rule']}: {result['message']}",
        "",
        f"rule       {result['sentence']}",
        f"variant    {result['subject']} {result['variant']}",
        f"signature  {result['signature']}",
        f"rerun      {result['rerun']}",
    ]
    if result.get("finding"):
        lines.append(f"known      rlconform explain {result['finding']}")
    if result["outcome"] == Outcome.ERROR:
        lines += [
            "",
            "This is a fault of the suite or of its set-up, not a verdict on the library.",
        ]
    if details:
        lines += ["", details]
    return "\n".join(lines)
