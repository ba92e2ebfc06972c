"""One backend name over several behaviours, as the releases of a library are."""

import os
import time
from dataclasses import replace

from rlconform_reference import VectorEnv

from ..mutants import backend_with
from ..mutants.legal import NextStepAutoreset
from ..mutants.step import FoldsTruncationIntoTermination, GathersInReverse


class Sound(VectorEnv):
    pass


class HangsOnClose(VectorEnv):
    def close(self):
        time.sleep(3600)


RELEASES = {
    "sound": Sound,
    "swaps": GathersInReverse,
    "folds": FoldsTruncationIntoTermination,
    "next-step": NextStepAutoreset,
    "hangs": HangsOnClose,
}
_all = backend_with(
    RELEASES[os.environ.get("RELEASE", "sound")], os.environ.get("VARIANTS", "local")
)
BACKEND = replace(_all, name="lib", versions={"lib": os.environ.get("RELEASE", "sound")})
