"""Arrays that a new process can be handed."""

import multiprocessing

import numpy as np

from pytest_rlconform.core.rows import Array


class SharedArray:
    """Starts as a copy of `like`. Pickles by reference, as an argument of a new process."""

    def __init__(self, like: Array) -> None:
        self._shape, self._dtype = like.shape, like.dtype
        self._bytes = multiprocessing.RawArray("b", like.nbytes)
        self.view()[...] = like

    def view(self) -> Array:
        return np.frombuffer(memoryview(self._bytes), self._dtype).reshape(self._shape)
