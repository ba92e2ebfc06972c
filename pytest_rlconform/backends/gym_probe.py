"""The probe as a Gymnasium env."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from ..core.actions import CHOICES, HIGH, LOW
from ..core.forms import LIMIT, PACKED_LIMIT, TEXT_ALPHABET, Leaf
from ..core.probe import Probe


def _leaf_space(leaf: Leaf, choices: int, low: float, high: float) -> spaces.Space[Any]:
    if leaf.kind == "discrete":
        return spaces.Discrete(choices)
    if leaf.kind == "multi-discrete":
        return spaces.MultiDiscrete(np.full(leaf.shape, min(choices, LIMIT)))
    if leaf.kind == "multi-binary":
        return spaces.MultiBinary(leaf.size)
    if leaf.kind == "text":
        return spaces.Text(40, charset=TEXT_ALPHABET)
    high = {"bool": 1, "uint8": 255}.get(leaf.dtype, high)
    return spaces.Box(low, high, leaf.shape, np.dtype(leaf.dtype).type)


def _composed(tree: Any) -> Any:
    if isinstance(tree, dict):
        return spaces.Dict({key: _composed(child) for key, child in tree.items()})
    if isinstance(tree, tuple):
        return spaces.Tuple(map(_composed, tree))
    return tree


def action_space(probe: Probe) -> spaces.Space[Any]:
    return _leaf_space(probe.action, CHOICES, LOW, HIGH)


class GymProbe(gymnasium.Env[Any, Any]):
    def __init__(self, probe: Probe) -> None:
        self.inner = probe()
        leaves = probe.form.leaves.items()
        tree = probe.form.tree(
            {path: _leaf_space(leaf, PACKED_LIMIT, 0, LIMIT) for path, leaf in leaves}
        )
        self.observation_space = _composed(tree)
        self.action_space = action_space(probe)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        return self.inner.reset()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        return self.inner.step(action)
