"""What the `rl_make_` fixtures give: a way to build one variant, and to close what was built."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

from .backend import Variant
from .forms import DICT, FLAT_DICT
from .probe import Probe
from .progress import beat
from .rig import Rig
from .traits import Trait

Subject = TypeVar("Subject")
_ABANDONED: list[object] = []  # kept alive, since some libraries close when garbage collected


@dataclass
class Attempt:
    refusal: BaseException | None = None


class Maker(Generic[Subject]):
    def __init__(self, variant: Variant) -> None:
        self.variant = variant
        self.size = variant.size
        self.observed: dict[str, str] = {}  # conventions, by name
        self.latest: object = self  # what was built last
        self._built = ExitStack()
        self._abandoned = False
        self._folder: tempfile.TemporaryDirectory[str] | None = None

    def __call__(self, *arguments: Any) -> Subject:
        beat()
        subject: Subject = self.variant.build(*arguments)
        self.latest = subject
        if close := getattr(subject, "close", None):
            self._built.callback(close)
        return subject

    def has(self, trait: Enum) -> bool:
        return trait in self.variant.traits

    def fitted(self, probe: Probe) -> Probe:
        """The probe under the conventions that the variant declares."""
        flattened = probe.form is DICT and self.has(Trait.FLAT_DICTS)
        form = FLAT_DICT if flattened else probe.form
        return replace(probe, form=form, folds_flags=self.has(Trait.FOLDS_FLAGS))

    @cached_property
    def rig(self) -> Rig:
        self._folder = tempfile.TemporaryDirectory(prefix="rig-")
        return Rig(Path(self._folder.name))

    @contextmanager
    def may_refuse(self) -> Iterator[Attempt]:
        """Catch the variant's declared refusals, and no other exception."""
        attempt = Attempt()
        try:
            yield attempt
        except Exception as error:
            if not any(refusal.covers(error) for refusal in self.variant.refusals):
                raise
            attempt.refusal = error

    def abandon(self) -> None:
        """Never close: a broken pipeline may hang in that, and isolation will end its workers."""
        self._abandoned = True
        _ABANDONED.append(self)

    def close(self) -> None:
        """Close all that was built so far. The maker stays usable."""
        if self._abandoned:
            return
        with ExitStack() as cleanup:
            if self._folder:
                cleanup.callback(self._folder.cleanup)
                self.rig.release_all()  # a library may wait for its steps in flight
                self._folder = None
                del self.rig
            self.latest = self
            self._built.close()
