"""Estimators that differ from the reference and break no rule."""

import numpy as np

from rlconform_reference.hindsight import Hindsight
from rlconform_reference.returns import Advantage, last_steps

from . import backend_with


class SinglePrecision(Advantage):
    def __call__(self, steps):
        rows = super().__call__(steps)
        return rows | {key: rows[key].astype(np.float32) for key in ("advantage", "target")}


class RelabelsOneLaneWithFinalGoals(Hindsight):
    def sources(self, steps):
        return last_steps(steps)

    def __call__(self, steps):
        rows = super().__call__(steps).copy()
        for key, column in steps.columns.items():
            rows[key][1:] = column[1:]
        return rows


SINGLE_PRECISION = backend_with(SinglePrecision, "advantage")
FINAL_GOALS = backend_with(RelabelsOneLaneWithFinalGoals, "hindsight")
