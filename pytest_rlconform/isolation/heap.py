"""An RL library's import leaves 400 MB of objects, which each collection and each fork pays for."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

_MADV_COLLAPSE = 25


@contextmanager
def lasting() -> Iterator[None]:
    """For work whose objects live as long as the process: never look for garbage among them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if was_enabled:
            gc.enable()


def use_huge_pages() -> None:
    """A fork copies a table entry for each page, and an exit frees it. A kernel may decline."""
    if sys.platform != "linux":
        return
    for region in psutil.Process().memory_maps(grouped=False):
        if region.path in ("[anon]", "[heap]") and region.anonymous > region.size / 2:
            start = ctypes.c_void_p(int(region.addr.partition("-")[0], 16))
            ctypes.CDLL(None).madvise(start, ctypes.c_size_t(region.size), _MADV_COLLAPSE)
