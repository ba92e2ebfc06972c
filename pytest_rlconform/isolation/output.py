"""One file takes all that a runner and its workers print, so that it outlives a crash."""

import os
import sys
from pathlib import Path

_NAME = "output"
_LIMIT = 200_000  # bytes kept of one check's output
_LARGEST_FILE = 100 * _LIMIT


def redirect_output(scratch: Path) -> None:
    with (scratch / _NAME).open("ab") as file:
        for descriptor in (1, 2):
            os.dup2(file.fileno(), descriptor)


class Output:
    """A reader's place in that file."""

    def __init__(self, scratch: Path) -> None:
        self._path = scratch / _NAME
        self._path.touch()
        self._read = self._echoed = 0

    def skip(self) -> None:
        self._read = self._echoed = self._path.stat().st_size

    def read(self) -> str:
        """What is new. Of a flood, only the end."""
        size = self._path.stat().st_size
        start = max(self._read if self._read <= size else 0, size - _LIMIT)
        with self._path.open("rb") as file:
            file.seek(start)
            text = file.read(_LIMIT)
        self._read = start + len(text)
        return text.decode(errors="replace")

    def trim(self) -> None:
        """Keep a flood from filling the disk. Writers append, so they follow the new end."""
        if self._path.stat().st_size > _LARGEST_FILE:
            unread = self.read()
            os.truncate(self._path, 0)
            with self._path.open("ab") as file:
                self._read, self._echoed = 0, file.write(unread.encode())

    def echo(self) -> None:
        """Print what is new, without counting it as read."""
        with self._path.open("rb") as file:
            file.seek(self._echoed)
            self._echoed += sys.stdout.buffer.write(file.read())
        sys.stdout.flush()
