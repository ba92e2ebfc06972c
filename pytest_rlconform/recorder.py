"""Gather the results, write the JSON report, and keep a run that checked nothing from passing."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pytest

from rlconform_checks import FAMILIES

from .core.backend import Backend
from .core.outcomes import Outcome
from .gate.baseline import Baseline
from .gate.changes import Key, has_blocking_change, key_of
from .reports import save_scripts, write_reports
from .results import Result, entry_for, report_of
from .scope import Scope
from .settings import Settings

_NO_MATCH = "the selection matches no check"


class Recorder:
    def __init__(
        self,
        settings: Settings,
        backends: Mapping[str, Backend],
        baseline: Baseline | None,
        scope: Scope,
    ) -> None:
        self.settings, self.baseline, self.scope = settings, baseline, scope
        self.backends = {backend.name: entry_for(backend) for backend in backends.values()}
        self.report: dict[str, Any] = {}
        self._conventions: dict[Key, Any] = {}
        self._fingerprints: dict[str, Any] = {}
        self.problems: list[str] = []
        self.certificates: dict[str, Any] = {}
        self._results: dict[str, Result] = {}
        self._seconds: dict[str, float] = defaultdict(float)
        self._added: set[str] = set()  # the subjects of `add_checks`
        self._used_fixtures = self._ran_a_test = self._ran_one_of_ours = False

    @property
    def results(self) -> list[Result]:
        return sorted(self._results.values(), key=lambda result: result.order)

    @property
    def versions(self) -> dict[str, str]:
        entries = [*self.backends.values(), *self.certificates.values()]
        return {name: version for entry in entries for name, version in entry["versions"].items()}

    @property
    def checked_backends(self) -> list[dict[str, Any]]:
        subjects = {result.subject for result in self._results.values()}
        return [entry for name, entry in self.backends.items() if name in subjects]

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._seconds[report.nodeid] += report.duration
        self._used_fixtures |= "rlconform" in report.keywords
        found, known = getattr(report, "rl_result", None), self._results.get(report.nodeid)
        if found and (known is None or known.outcome == Outcome.PASS):
            known = self._results[report.nodeid] = Result(**found)
        if entry := getattr(report, "rl_backend", None):
            self.backends[entry["subject"]] = entry
            self._added.add(entry["subject"])
        if entry := getattr(report, "rl_certificate", None):
            self.certificates[entry["subject"]] = entry
        if entry := getattr(report, "rl_fingerprint", None):
            self._fingerprints[entry["subject"]] = entry
        if hasattr(report, "rl_conventions"):
            self._conventions |= {key_of(entry): entry for entry in report.rl_conventions}
            return
        if (problem := getattr(report, "rl_problem", None)) and problem not in self.problems:
            self.problems.append(problem)
        if known and known.subject not in self.certificates:  # an env's are timed by stage
            known.seconds = round(self._seconds[report.nodeid], 3)
        if report.when == "call" and (not report.skipped or hasattr(report, "wasxfail")):
            self._ran_a_test = True
            self._ran_one_of_ours |= "rlconform" in report.keywords

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        option, status = session.config.option, session.exitstatus
        if (
            option.collectonly
            or option.setuponly
            or option.showfixtures
            or option.show_fixtures_per_test
        ):
            if status == pytest.ExitCode.NO_TESTS_COLLECTED:
                self.problems.append(_NO_MATCH)
        elif status != pytest.ExitCode.USAGE_ERROR:
            self._write_reports(
                complete=status != pytest.ExitCode.INTERRUPTED and not session.shouldfail
            )
            if status in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
                self._refuse_an_empty_run()
                if self._has_other_cause_to_fail():
                    session.exitstatus = pytest.ExitCode.TESTS_FAILED
        if self.problems:
            session.exitstatus = pytest.ExitCode.USAGE_ERROR

    def _refuse_an_empty_run(self) -> None:
        asked = self.settings.typed.keys() & {"backend", "rule", "report", "env", "baseline"}
        results = self.results
        for subject in () if self.settings.shard else sorted(self._added):
            own = [result for result in results if result.subject == subject]
            if all(result.outcome in (Outcome.UNSUPPORTED, Outcome.BLOCKED) for result in own):
                self.problems.append(f"nothing was checked of {subject}: {own[0].message}")
        if not self.scope.with_suite and (self._ran_a_test or not self._results):
            if "env" in asked:
                self.problems.append("to certify an env, add -p rlconform")
            elif asked and not self._used_fixtures:
                self.problems.append(
                    "no test used an rl_ fixture; to run the suite, add -p rlconform"
                )
        elif not self._checked_something() and not self.problems:
            reason = "each check chosen was unsupported or blocked" if self._results else _NO_MATCH
            self.problems.append(f"nothing was checked: {reason}")

    def _checked_something(self) -> bool:
        """A host's own tests will do, unless all of ours ran beside them with no verdict."""
        ran_all = 0 < len(self.scope.collected) <= len(self._results)
        return self._ran_one_of_ours if ran_all else self._ran_a_test

    def _has_other_cause_to_fail(self) -> bool:
        """What belongs to no one test."""
        strict = self.settings.strict
        stale = strict and any(entry["stale_waivers"] for entry in self.certificates.values())
        return stale or has_blocking_change(self.report, strict=strict)

    def _write_reports(self, *, complete: bool) -> None:
        self.report = report_of(
            self.results,
            self.versions,
            complete=complete and not self.problems,
            backends=sorted(self.checked_backends, key=lambda entry: entry["subject"]),
            certificates=[self.certificates[subject] for subject in sorted(self.certificates)],
            conventions=[self._conventions[key] for key in sorted(self._conventions)],
            fingerprints=[self._fingerprints[subject] for subject in sorted(self._fingerprints)],
        )
        if shard := self.settings.shard:
            self.report["shards"] = {"held": [shard[0]], "of": shard[1], "run": self.scope.digest}
        if self.baseline:
            gone = self.scope.gone(list(self.baseline.checks), {*FAMILIES, "ENV"})
            whole = self.report["complete"] and len(self._results) >= len(self.scope.collected)
            self.problems += self.baseline.conclude(self.report, gone.__contains__, whole=whole)
        self.problems += write_reports(self.report, self.settings.reports)
        if folder := self.settings.get("replays"):
            self.problems += save_scripts(self.report, self.settings.path("replays", folder))
