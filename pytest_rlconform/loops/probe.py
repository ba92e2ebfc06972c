"""The probe for users' own loops. Its script is fixed, so an audit needs nothing but the rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.actions import DISCRETE, HIGH, LOW, VECTOR
from ..core.forms import BOX, Form, Leaf
from ..core.probe import Probe, ProbeEnv
from ..core.rows import Leaves
from ..core.stamp import Stamp

SIDE = 64  # large enough for the usual convolutional networks
BAND = SIDE // 16


class Stripes(Form):
    """A grey band for each byte of the stamp, which reads alike with channels first or last."""

    def encode(self, stamp: Stamp) -> Leaves:
        bands = np.array(stamp, "<u4").view(np.uint8).repeat(BAND)
        return {"": np.broadcast_to(bands[:, None, None], (SIDE, SIDE, 3)).copy()}


DICT = Form("dict", {"stamp": Leaf(), "sensor": Leaf(shape=(3,))})
OBSERVATIONS = {
    "flat": BOX,
    "dict": DICT,
    "image": Stripes("image", {"": Leaf(shape=(SIDE, SIDE, 3), dtype="uint8")}),
}
ACTIONS = {"discrete": DISCRETE, "continuous": VECTOR}


class LoopProbeEnv(ProbeEnv):
    def reset(self, *arguments: Any, **options: Any) -> tuple[Any, dict[str, Any]]:
        # A reset that follows a reset keeps the episode's number, so a gap in those is a loss.
        if self._episodes and not self._stamp.step:
            self._episodes -= 1
        return super().reset(*arguments, **options)

    def step(
        self, action: Any, state: Mapping[str, Any] | None = None
    ) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        # So that a loop may store its action before or after clipping it.
        return super().step(np.clip(action, LOW, HIGH) if self.probe.action == VECTOR else action)


@dataclass(frozen=True)
class LoopProbe(Probe):
    def __call__(self) -> ProbeEnv:
        return LoopProbeEnv(self)
