"""A batch of the library's own envs, which can host no probe."""

from typing import Protocol


class NativePool(Protocol): ...
