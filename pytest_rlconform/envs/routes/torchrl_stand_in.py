"""The stand-in for a TorchRL env."""

from typing import Any

from torchrl.envs import EnvBase

from ..drivers.torchrl_specs import Layout, as_data, as_tree
from . import Lane
from .stand_ins import Playback


class TorchRLStandIn(EnvBase):  # type: ignore[misc]
    def __init__(self, specs: dict[str, Any], device: Any, lane: Lane) -> None:
        super().__init__(batch_size=specs["observation"].shape, device=device)
        for role, spec in specs.items():
            setattr(self, f"full_{role}_spec", spec.clone())
        self.layout, self.playback, self.seed = Layout(**specs), Playback(lane), None

    def _set_seed(self, seed: Any) -> None:
        self.seed = seed

    def _reset(self, tensordict: Any, **options: Any) -> Any:
        seed, self.seed = self.seed, None
        return as_data(self.playback.reset(seed)["reset"], self.layout)

    def _step(self, tensordict: Any) -> Any:
        action = as_tree(tensordict.select(*self.action_keys), None)
        return as_data(self.playback.step(action)["next"], self.layout)
