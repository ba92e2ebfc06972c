"""Backends that hang, crash and leak, for the tests of isolation."""

import ctypes
import multiprocessing
import os
import subprocess
import sys
import threading
import time
from dataclasses import replace
from multiprocessing import resource_tracker, shared_memory
from pathlib import Path

from pytest_rlconform import Refusal
from pytest_rlconform.core.probe import LONG
from rlconform_reference import VectorEnv
from rlconform_reference.sub_env import SubEnv

from ..mutants import backend_with


def note(kind, value):
    with Path(os.environ["NOTES"]).open("a") as notes:
        notes.write(f"{kind} {value}\n")


def leak():
    """A daemon in a session of its own, a semaphore, a segment in use and one left to `atexit`."""
    daemon = subprocess.Popen(
        [sys.executable, "-c", "import time; time.sleep(300)"], start_new_session=True
    )
    note("pid", daemon.pid)
    note("pid", os.getpid())
    leak.kept = shared_memory.SharedMemory(create=True, size=64), multiprocessing.Lock()
    note("shm", leak.kept[0].name)
    note("shm", "sem." + leak.kept[1]._semlock.name.lstrip("/"))
    untracked = shared_memory.SharedMemory(create=True, size=64)
    resource_tracker.unregister(f"/{untracked.name}", "shared_memory")
    untracked.close()
    note("shm", untracked.name)


def wait_for_ever():
    note("waiting", os.getpid())
    threading.Event().wait()


def segfault():
    ctypes.string_at(0)


def leave():
    os._exit(7)


def spin():
    while True:
        pass


def flood():
    for _ in range(3):  # any of which might take a signal, while this thread prints on
        threading.Thread(target=time.sleep, args=(99,), daemon=True).start()
    while True:
        print("noise" * 2_000)
        assert os.fstat(1).st_size < 10**9, "the output fills the disk"


def break_down():
    leak()
    globals()[os.environ["FAULT"]]()


# Both break in STEP-6 only, and not in the checks around it.
class InTheCheck(VectorEnv):
    def step(self, action, envs=None, state=None):
        if envs is not None:
            for worker in self.workers:
                note("pid", worker.process.pid)
            break_down()
        return super().step(action, envs, state)


class InAWorker(SubEnv):
    def step(self, action, state):
        if self.env.probe.env == 1 and self.env.probe.script == LONG:
            break_down()
        return super().step(action, state)


class Slow(SubEnv):
    def step(self, action, state):
        time.sleep(0.3)
        return super().step(action, state)


class HangsOnClose(VectorEnv):
    def close(self):
        wait_for_ever()


class Chatty(SubEnv):
    def reset(self):
        print("a worker says hello")
        return super().reset()


def _report_warmth(depth):
    note("warm", "wave" in sys.modules)
    if depth:
        start_worker(depth - 1)


def start_worker(depth):
    worker = multiprocessing.Process(target=_report_warmth, args=(depth,))
    worker.start()
    worker.join()


IN_CHECK = backend_with(InTheCheck, "shared")
IN_WORKER = backend_with(InAWorker, "shared")
SLOW = backend_with(Slow, "local")
HANGS_ON_CLOSE = backend_with(HangsOnClose, "local")
UNFORKABLE = replace(backend_with(Slow, "lazy-stack"), survived_fork=lambda: False)
CHATTY = backend_with(Chatty, "pipe")


class NoPartialSteps(VectorEnv):
    def step(self, action, envs=None, state=None):
        if envs is not None:
            raise NotImplementedError("all or none")
        return super().step(action, envs, state)


def _with_limit(backend, limit):
    return replace(
        backend, variants=[replace(v, limits={"STEP-6/*": limit}) for v in backend.variants]
    )


_ALL_OR_NONE = Refusal(NotImplementedError, "all or none", "it steps all sub-envs or none")
DECLARED_LIMIT = _with_limit(backend_with(NoPartialSteps, "local"), _ALL_OR_NONE)
OTHER_LIMIT = _with_limit(backend_with(NoPartialSteps, "local"), Refusal(ValueError, "", "another"))
STALE_LIMIT = _with_limit(backend_with(Chatty, "local"), _ALL_OR_NONE)
# Its adapter is called wrongly, before any code of the library runs.
OUR_FAULT = replace(SLOW, variants=[replace(SLOW.variants[0], build=lambda: None)])
COLD = replace(backend_with(Chatty, "local"), warm_up=lambda: 1 / 0)
