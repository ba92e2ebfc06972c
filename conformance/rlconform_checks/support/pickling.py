"""Blame a buffer that cannot be pickled, though the error comes from Python's own code."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from pytest_rlconform.core.outcomes import Violation

_PYTHONS_WORDS = re.compile(
    r"(?i)can(not|'t) (pickle|get local object)|through inheritance"
    r"|bad file descriptor"  # of shared memory that the buffer let go while it was pickled
)


@contextmanager
def pickling(story: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not _PYTHONS_WORDS.search(str(error)):
            raise
        raise Violation("unpicklable", f"{story}: pickling it raised {error!r}") from error
