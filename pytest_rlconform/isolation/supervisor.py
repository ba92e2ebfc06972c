"""The plugin that hands checks to the keeper, and reports their results as pytest's own."""

import builtins
import multiprocessing
import time
import warnings
from collections.abc import Generator
from typing import Any, Literal

import pytest

from ..blame import Verdict
from ..core.outcomes import Outcome
from ..selection import choices_of
from ..settings import Settings
from .client import Keeper
from .heap import use_huge_pages
from .messages import Brief, Reply, start_method
from .runner import Checks, Protocol

_PHASES: tuple[Literal["setup", "call", "teardown"], ...] = ("setup", "call", "teardown")
_MANY = 20  # checks with workers, from which on huge pages save more time than they take


class Supervisor:
    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        self.config = config
        self.keeper: Keeper | None = None
        self.spare: Keeper | None = None
        option = config.option
        self.in_process = any(
            getattr(option, name, False) for name in ("usepdb", "trace", "setuponly")
        )
        self.asked_method = settings.start_method
        self.brief = Brief(
            start_method=start_method(settings.start_method),
            hang_seconds=settings.hang_seconds or 4.0,
            echo=getattr(option, "capture", "no") == "no",
        )

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, Any, Any]:
        items = [item for item in session.items if choices_of(item)]
        is_runner = self.config.pluginmanager.has_plugin("rlconform-runner")
        if items and self.in_process:
            multiprocessing.set_start_method(self.asked_method or "spawn", force=True)
        elif items and not is_runner and not self.config.option.collectonly:
            if any("tmp_path_factory" in getattr(item, "fixturenames", ()) for item in items):
                vars(self.config)["_tmp_path_factory"].getbasetemp()  # or each runner clears it
            with_workers = sum(bool(item.get_closest_marker("rl_processes")) for item in items)
            if self.brief.forks and with_workers >= _MANY:
                use_huge_pages()
            # Now, before a test of the host can start threads or CUDA, which a fork would break.
            self.keeper = Keeper(self.brief, Checks(session))
        try:
            return (yield)
        finally:
            self._stop()

    def _stop(self) -> None:
        keepers, self.keeper, self.spare = (self.keeper, self.spare), None, None
        for keeper in filter(None, keepers):
            keeper.stop()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(
        self, item: pytest.Item, nextitem: pytest.Item | None
    ) -> bool | None:
        if self.in_process or not choices_of(item):
            return None
        item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        reply = self._run(item)
        for category, text, file, line in (reply.answer or Protocol()).warnings:
            kind = getattr(builtins, category, None) or type(category, (Warning,), {})
            item.ihook.pytest_warning_recorded.call_historic(
                kwargs={
                    "warning_message": warnings.WarningMessage(kind(text), kind, file, line),
                    "when": "runtest",
                    "nodeid": item.nodeid,
                    "location": None,
                }
            )
        # What an earlier test left set up for this one, which did not run here.
        item.session._setupstate.teardown_exact(nextitem)
        for report in self._reports(item, reply):
            if reply.output and not self.brief.echo and (report.when == "call" or report.failed):
                report.sections.append(("Captured stdout call", reply.output))
            item.ihook.pytest_runtest_logreport(report=report)
        item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True

    def _run(self, item: pytest.Item) -> Reply:
        self.keeper = self.keeper or Keeper(self.brief, Checks(item.session))
        suspect_at = time.monotonic() + self.brief.hang_seconds / 4

        def prepare_for_a_loss() -> None:
            """A spawned runner imports everything anew, so a second does that on the side."""
            if not (self.spare or self.brief.forks) and time.monotonic() > suspect_at:
                self.spare = Keeper(self.brief, Checks(item.session))
                self.spare.get_ready()

        try:
            reply = self.keeper.ask(item.nodeid, prepare_for_a_loss)
            if reply.spoilt and self.spare:
                self.keeper.get_ready()
                self.keeper, self.spare = self.spare, self.keeper
            if not (reply.loss and reply.loss.signature == "suite:keeper"):
                return reply
        except pytest.fail.Exception as timeout:  # from pytest-timeout
            reply = Reply(loss=Verdict(Outcome.FAIL, "hang", f"the check was stopped: {timeout}"))
        self._stop()
        return reply

    def _reports(self, item: pytest.Item, reply: Reply) -> list[pytest.TestReport]:
        if reply.loss is None:
            load = self.config.hook.pytest_report_from_serializable
            return [load(config=self.config, data=data) for data in reply.answer.reports]
        keywords = dict.fromkeys(item.keywords, 1)
        setup, call, teardown = (
            pytest.TestReport(item.nodeid, item.location, keywords, "passed", None, phase)  # type: ignore[arg-type]
            for phase in _PHASES
        )
        call.outcome, call.duration = "failed", reply.seconds
        call.longrepr = f"{reply.loss.message}\n\n{reply.loss.details}"
        verdicts: Any = self.config.pluginmanager.get_plugin("rlconform-verdicts")
        verdicts.annotate(item, call, reply.loss)
        return [setup, call, teardown]
