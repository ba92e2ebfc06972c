"""All that needs private parts of `multiprocessing`, in one place."""

import importlib
import multiprocessing
import os
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from multiprocessing import connection, resource_tracker
from pathlib import Path
from types import ModuleType
from typing import Any


def start_forkserver() -> int:
    """Make the forkserver a fork of this process, which has imported everything already.

    Workers still get their arguments by pickling, as under spawn. Returns the server's pid.
    """
    # Absent on Windows. Each worker would import the second anew.
    from multiprocessing import forkserver, popen_forkserver  # noqa: F401

    server: Any = forkserver._forkserver
    address = vars(connection)["arbitrary_address"]("AF_UNIX")
    alive_read, alive_write = os.pipe()
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address)
        listener.listen()
        # Before the fork, so that workers inherit it: each would otherwise start a cold server
        # for its own workers.
        server._forkserver_address = address
        server.ensure_running = vars(forkserver)["ensure_running"] = lambda: None
        pid = os.fork()
        if pid == 0:
            try:
                os.close(alive_write)
                forkserver.main(listener.detach(), alive_read, [])
            finally:
                os._exit(0)
    os.close(alive_read)
    server._forkserver_alive_fd = alive_write
    return pid


def use_own_resource_tracker() -> None:
    """A tracker frees semaphores and shared memory when its last user dies, so it must be ours."""
    tracker: Any = resource_tracker._resource_tracker
    tracker._fd = tracker._pid = None


def list_segments_in(file: Path) -> None:
    """A library may take its segments from the tracker, to free them in an `atexit` call that a
    killed process never makes."""
    posix: Any = importlib.import_module("_posixshmem")
    open_segment = posix.shm_open

    def open_and_list(name: str, flags: int, mode: int = 0o777) -> int:
        descriptor: int = open_segment(name, flags, mode=mode)
        if flags & os.O_EXCL:
            with file.open("a") as names:
                print(name.lstrip("/"), file=names)
        return descriptor

    posix.shm_open = open_and_list


def keep_sockets_in(folder: str) -> None:
    """Directly, since the path of a socket may only be about 100 characters long."""
    vars(multiprocessing.current_process())["_config"]["tempdir"] = folder


@contextmanager
def main_module(spec: ModuleSpec | None) -> Iterator[None]:
    """New processes run the parent's main module again, which would be pytest or its caller."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    sys.modules["__main__"].__spec__ = spec
    try:
        yield
    finally:
        sys.modules["__main__"] = main
