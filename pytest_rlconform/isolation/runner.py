"""The job of running checks through pytest's usual protocol, as the keeper asks for them."""

import gc
import multiprocessing
import os
import sys
import threading
import warnings
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing import resource_sharer
from typing import Any, NoReturn

import psutil
import pytest
from _pytest.runner import runtestprotocol

from ..findings import findings_of
from ..selection import backends_of, choices_of
from .heap import lasting
from .messages import Reply
from .output import Output
from .post import Post


@dataclass
class Protocol:
    """What pytest had to say about one check."""

    reports: list[dict[str, Any]] = field(default_factory=list)
    warnings: list[tuple[str, str, str, int]] = field(default_factory=list)


def warm_up(items: Sequence[pytest.Item]) -> None:
    """Do the backends' one-off work, and keep what it built out of the way of later forks."""
    played = {(c.backend.name, c.variant.role) for i in items for c in choices_of(i) if c.variant}
    with lasting(), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for backend in backends_of(items):
            findings_of(backend.extends or backend.name)
            for work in backend.warm_ups({role for name, role in played if name == backend.name}):
                with suppress(Exception):  # a library that fails here fails its checks as well
                    work()


class Runner:
    """A plugin that takes over the session's test loop."""

    def __init__(self, post: Post) -> None:
        self.post, self.protocol, self.output = post, Protocol(), Output(post.scratch)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, Any, Any]:
        """In a second session, switch off what belongs to the first."""
        vars(config.option).update(
            basetemp=str(self.post.scratch / "pytest"),
            cacheclear=False,
            dist="no",
            lf=False,
            log_file=None,
            numprocesses=0,
            stepwise=False,
            tx=[],
            xmlpath=None,
        )
        return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> NoReturn:
        warm_up(session.items)
        self.serve(session)

    def serve(self, session: pytest.Session) -> NoReturn:
        self._detach(session.config)
        items = {item.nodeid: item for item in session.items}
        helpers = self.post.prepare_for_workers()
        threads = psutil.Process().num_threads()

        def run(nodeid: str) -> Reply:
            item, self.protocol = items[nodeid], Protocol()
            self.output.skip()
            item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
            return Reply(self.protocol, spoilt=_has_leftovers(threads))

        self.post.answer(run, helpers)

    def _detach(self, config: pytest.Config) -> None:
        plugins = config.pluginmanager
        vars(plugins.get_plugin("rlconform-verdicts"))["read_output"] = self.output.read
        plugins.unregister(name="rlconform-supervisor")
        # An xdist worker's plugin would write to a channel that belongs to the supervisor.
        for listener in config.hook.pytest_warning_recorded.get_hookimpls():
            if type(listener.plugin).__name__ == "WorkerInteractor":
                plugins.unregister(listener.plugin)
        # The keeper captures in pytest's stead, so that output outlives a crash.
        if capture := plugins.unregister(name="capturemanager"):
            passive = type(capture)("no")
            plugins.register(passive, "capturemanager")
            passive.start_global_capturing()
        # Pytest would keep a thread's dying words for the end of a test that may never end.
        threading.excepthook, sys.unraisablehook = threading.__excepthook__, sys.__unraisablehook__
        warnings.resetwarnings()
        self.post.prepare_for_crashes()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> bool:
        for report in runtestprotocol(item, log=False):
            data = item.config.hook.pytest_report_to_serializable(config=item.config, report=report)
            self.protocol.reports.append(data)
        return True

    def pytest_warning_recorded(self, warning_message: warnings.WarningMessage) -> None:
        told = warning_message
        self.protocol.warnings.append(
            (told.category.__name__, str(told.message), told.filename, told.lineno)
        )


def _has_leftovers(threads: int) -> bool:
    if multiprocessing.active_children():
        return True
    if psutil.Process().num_threads() > threads:
        resource_sharer.stop(timeout=1)  # hands descriptors to workers; starts again when needed
        gc.collect()  # a queue's feeder thread ends with the queue
        for thread in threading.enumerate():
            if thread is not threading.current_thread():
                thread.join(0.005)
    return psutil.Process().num_threads() > threads


class Checks:
    """The job. A forked runner has the session; a spawned one collects the same tests again."""

    def __init__(self, session: pytest.Session) -> None:
        self.session: pytest.Session | None = session
        self.items = session.items
        self.arguments = list(map(str, session.config.invocation_params.args))
        if session.config.pluginmanager.has_plugin("_cov"):
            self.arguments.append("--cov-append")  # or it erases what earlier runners saved
        self.folder = session.config.invocation_params.dir

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"session": None, "items": []}

    def survived_fork(self) -> bool:
        return all(backend.survived_fork() for backend in backends_of(self.items))

    def warm_up(self) -> None:
        warm_up(self.items)

    def serve(self, post: Post) -> None:
        runner = Runner(post)
        if self.session:
            self.session.config.pluginmanager.register(runner, "rlconform-runner")
            runner.serve(self.session)
        os.chdir(self.folder)
        vars(runner)["__name__"] = "rlconform-runner"
        pytest.main(self.arguments, plugins=[runner])
