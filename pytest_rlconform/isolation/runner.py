"""The process that runs checks, through pytest's usual protocol, as the keeper asks for them."""

import faulthandler
import gc
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
import warnings
from collections.abc import Generator, Iterable
from multiprocessing import resource_sharer
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NoReturn

import psutil
import pytest
from _pytest.runner import runtestprotocol

from ..core.progress import HEARTBEAT_VARIABLE
from ..selection import backends_of
from . import warm_fork
from .messages import Brief, Reply
from .output import Output, redirect_output

CRASH_BANNER = "Fatal Python error"


def warm_up(items: Iterable[pytest.Item]) -> None:
    """Do the backends' one-off work, and keep what it built out of the way of later forks."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for backend in backends_of(items):
            backend.warm_up()
    gc.collect()
    gc.freeze()


def _print_stack_on_exit() -> None:
    """`os._exit` is the one way to die that faulthandler does not see."""
    leave = os._exit

    def print_and_leave(status: int) -> NoReturn:
        caller = sys._getframe(1).f_globals.get("__name__", "")
        if not caller.startswith(("multiprocessing.", __package__)):
            os.write(2, f"{CRASH_BANNER}: os._exit({status}) in process {os.getpid()}\n".encode())
            faulthandler.dump_traceback(2)
        leave(status)

    os._exit = print_and_leave


def _settle_in(scratch: Path) -> None:
    """Send all output and all temporary files to where the keeper finds them."""
    redirect_output(scratch)
    tempfile.tempdir = str(scratch)
    os.environ.update(TMPDIR=str(scratch), PYTHONFAULTHANDLER="1", PYTHONUNBUFFERED="1")
    os.environ[HEARTBEAT_VARIABLE] = str(scratch / "heartbeat")
    if os.name == "posix":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # not the keeper's: workers would inherit it
    warm_fork.use_own_resource_tracker()
    warm_fork.keep_sockets_in(str(scratch))


class Runner:
    """A plugin that takes over the session's test loop."""

    def __init__(self, brief: Brief, pipe: Connection, scratch: Path) -> None:
        self.brief, self.pipe, self.scratch = brief, pipe, scratch
        self.reply = Reply()
        self.output = Output(scratch)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, Any, Any]:
        """In a second session, switch off what belongs to the first."""
        vars(config.option).update(
            basetemp=str(self.scratch / "pytest"),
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
        multiprocessing.set_start_method(self.brief.start_method, force=True)
        with warm_fork.without_main_module():
            helpers = [warm_fork.start_forkserver()] if self.brief.forks else []
            threads = psutil.Process().num_threads()
            self.pipe.send(helpers)
            while True:
                item, self.reply = items[self.pipe.recv()], Reply()
                self.output.skip()
                item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
                self.reply.spoilt = _has_leftovers(threads)
                self.pipe.send(self.reply)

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
        for stream in (sys.__stdout__, sys.__stderr__):
            stream.reconfigure(line_buffering=True)  # type: ignore[union-attr]
        # Pytest would keep a thread's dying words for the end of a test that may never end.
        threading.excepthook, sys.unraisablehook = threading.__excepthook__, sys.__unraisablehook__
        warnings.resetwarnings()
        faulthandler.enable(2)
        _print_stack_on_exit()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> bool:
        for report in runtestprotocol(item, log=False):
            data = item.config.hook.pytest_report_to_serializable(config=item.config, report=report)
            self.reply.reports.append(data)
        return True

    def pytest_warning_recorded(self, warning_message: warnings.WarningMessage) -> None:
        told = warning_message
        self.reply.warnings.append(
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


def run_forked(brief: Brief, pipe: Connection, scratch: Path, session: pytest.Session) -> None:
    _settle_in(scratch)
    runner = Runner(brief, pipe, scratch)
    session.config.pluginmanager.register(runner, "rlconform-runner")
    runner.serve(session)


def run_spawned(brief: Brief, pipe: Connection, scratch: Path, session: None) -> None:
    _settle_in(scratch)
    os.chdir(brief.folder)
    runner = Runner(brief, pipe, scratch)
    vars(runner)["__name__"] = "rlconform-runner"
    pytest.main(list(brief.arguments), plugins=[runner])
