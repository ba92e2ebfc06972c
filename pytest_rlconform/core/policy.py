"""The suite's policy. Its action reveals what it was shown and which weights it had."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from .actions import HIGH, LOW, action_for
from .probe import Probe
from .rows import Array, Rows, under
from .stamp import Stamp


@dataclass(frozen=True)
class Policy:
    probe: Probe
    # "counter" is recurrent: it counts its calls in the column `state`, which starts at zero.
    # "any" ignores state, and an adapter may carry a dummy one if its collector expects that.
    state: Literal["any", "none", "counter"] = "any"
    reads_info: bool = False
    normalised: bool = False  # acts between -1 and 1, for the library to rescale

    def __call__(self, rows: Rows, weights: int = 0) -> Rows:
        """Map `observation`, and `info.tag` and `state` if used, to `action` and `state`."""
        actions = []
        for row in rows.each():
            # Libraries try policies on blank input while they set up.
            stamp = self.probe.form.decode(under(row, "observation")) or Stamp(0, 0, 0, 0)
            offset = weights
            if self.reads_info:
                offset += int(row["info.tag"])
            if self.state == "counter":
                offset += int(row["state"][0])
            actions.append(self.action(stamp, offset))
        action = np.stack(actions).reshape(rows.shape + self.probe.action.shape)
        if self.normalised:
            action = (action - LOW) / (HIGH - LOW) * 2 - 1
        state = {"state": rows["state"] + 1} if self.state == "counter" else {}
        return Rows({"action": action, **state}, rows.shape)

    def action(self, stamp: Stamp, offset: int = 0) -> Array:
        return action_for(self.probe.action, stamp.digest + offset)

    def due(self, stamp: Stamp, weights: int = 0) -> Array:
        """The action that the env receives if the policy is shown the right things."""
        info = stamp.tag if self.reads_info else 0
        calls = stamp.step if self.state == "counter" else 0
        return self.action(stamp, weights + info + calls)
