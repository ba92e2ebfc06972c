"""The plugin that hands checks to the keeper, and reports their results as pytest's own."""

import builtins
import multiprocessing
import os
import signal
import sys
import warnings
from collections.abc import Generator
from contextlib import suppress
from typing import Any, Literal

import pytest

from ..blame import Verdict
from ..core.outcomes import Outcome
from ..selection import choices_of
from ..settings import Settings
from . import warm_fork
from .keeper import keep
from .messages import Brief, Reply

_PHASES: tuple[Literal["setup", "call", "teardown"], ...] = ("setup", "call", "teardown")


class Keeper:
    """The supervisor's end of the keeper."""

    def __init__(self, brief: Brief, session: pytest.Session) -> None:
        context: Any = multiprocessing.get_context("fork" if brief.forks else "spawn")
        self.pipe, theirs = context.Pipe()
        inherited = (self.pipe, session) if brief.forks else (None, None)
        self.process = context.Process(target=keep, args=(brief, theirs, *inherited))
        with warm_fork.without_main_module(), theirs, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about forking beside a maths library's idle threads
            self.process.start()

    def run(self, nodeid: str) -> Reply:
        self.pipe.send(nodeid)
        while not self.pipe.poll(1):
            if not self.process.is_alive():
                raise EOFError
        reply: Reply = self.pipe.recv()
        return reply

    def stop(self) -> None:
        with suppress(OSError), self.pipe:
            self.pipe.send(None)
        self.process.join(15)
        if os.name == "posix":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)  # whatever the keeper could not end
        self.process.kill()
        self.process.join()


class Supervisor:
    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        self.config = config
        self.keeper: Keeper | None = None
        option = config.option
        self.in_process = any(
            getattr(option, name, False) for name in ("usepdb", "trace", "setuponly")
        )
        self.asked_method = settings.start_method
        # Forking a process that has loaded the system's frameworks is not safe on macOS.
        method = settings.start_method or ("forkserver" if sys.platform == "linux" else "spawn")
        self.brief = Brief(
            start_method=method,
            hang_seconds=settings.hang_seconds,
            echo=getattr(option, "capture", "no") == "no",
            arguments=tuple(map(str, config.invocation_params.args)),
            folder=config.invocation_params.dir,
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
            # Now, before a test of the host can start threads or CUDA, which a fork would break.
            self.keeper = Keeper(self.brief, session)
        try:
            return (yield)
        finally:
            self._stop()

    def _stop(self) -> None:
        keeper, self.keeper = self.keeper, None
        if keeper:
            keeper.stop()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(
        self, item: pytest.Item, nextitem: pytest.Item | None
    ) -> bool | None:
        if self.in_process or not choices_of(item):
            return None
        item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        reply = self._run(item)
        for category, text, file, line in reply.warnings:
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
        self.keeper = self.keeper or Keeper(self.brief, item.session)
        try:
            return self.keeper.run(item.nodeid)
        except pytest.fail.Exception as timeout:  # from pytest-timeout
            loss = Verdict(Outcome.FAIL, "hang", f"the check was stopped: {timeout}")
        except (EOFError, ConnectionError):
            loss = Verdict(Outcome.ERROR, "suite:keeper", "the process that watches checks died")
        self._stop()
        return Reply(loss=loss)

    def _reports(self, item: pytest.Item, reply: Reply) -> list[pytest.TestReport]:
        if reply.loss is None:
            load = self.config.hook.pytest_report_from_serializable
            return [load(config=self.config, data=data) for data in reply.reports]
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
