"""The suite's policy in the place of an algorithm's networks."""

from typing import Any

import numpy as np
import torch

from ...core.actions import HIGH, LOW
from ...core.policy import Policy
from ...core.roles.collector import value_of
from ...core.rows import Rows, flatten


def _as_numpy(observation: Any) -> Any:
    if isinstance(observation, dict):
        return {key: value.numpy() for key, value in observation.items()}
    return observation.numpy()


class _Scripted:
    """Comes before one of SB3's policy classes, which gives it the other attributes."""

    decide: Policy
    normaliser: Any = None
    squash_output: bool
    weights: Any

    def _predict(self, observation: Any, deterministic: bool = False) -> Any:
        if self.normaliser and self.normaliser.clip_obs < np.inf:  # which cannot be undone
            observation = self.normaliser.get_original_obs()
        elif self.normaliser:
            observation = self.normaliser.unnormalize_obs(_as_numpy(observation))
        columns = flatten(observation, "observation")
        count = len(next(iter(columns.values())))
        action = self.decide(Rows(columns, (count,)), int(self.weights))["action"]
        if self.squash_output and not self.decide.normalised:  # then SB3 always rescales
            action = (action - LOW) / (HIGH - LOW) * 2 - 1
        return torch.as_tensor(action)

    def predict_values(self, observation: Any) -> Any:
        return value_of(flatten(observation)[self.decide.probe.form.anchor])[:, None]

    def forward(self, observation: Any, deterministic: bool = False) -> Any:
        """As the on-policy algorithms call it."""
        values = self.predict_values(observation)
        return self._predict(observation), values, torch.zeros(len(values))


def policy_class(algorithm: Any, policy: Policy) -> type:
    base = algorithm.policy_aliases["MultiInputPolicy" if policy.probe.form.anchor else "MlpPolicy"]
    return type("ProbePolicy", (_Scripted, base), {"decide": policy})
