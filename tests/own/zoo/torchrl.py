import torch
from torchrl import envs
from torchrl.data import Unbounded

from . import wrapper


class Scales(envs.ObservationTransform):
    def __init__(self, factor=1):
        super().__init__(in_keys=["observation"], out_keys=["observation"])
        self.factor = factor

    def _apply_transform(self, obs):
        return obs * self.factor

    def _reset(self, tensordict, reset):
        return self._call(reset)

    def transform_observation_spec(self, spec):
        spec["observation"] = Unbounded(spec["observation"].shape)
        return spec


@wrapper()
class Noise(Scales):
    def _apply_transform(self, obs):
        return obs + 0.2 * torch.randn_like(obs)


@wrapper()
class Bonus(envs.Transform):
    def _step(self, tensordict, after):
        return after.set("reward", after["reward"] + after["observation"][..., :1])


@wrapper(action="continuous")
class Squashes(envs.Transform):
    def __init__(self):
        super().__init__(in_keys_inv=["action"], out_keys_inv=["action"])

    def _inv_apply_transform(self, action):
        return action.tanh()


class Velocity(envs.Transform):
    def _reset(self, tensordict, reset):
        return reset.set("velocity", torch.zeros_like(reset["observation"]))

    def _step(self, tensordict, after):
        return after.set("velocity", after["observation"] - tensordict["observation"])

    def transform_observation_spec(self, spec):
        spec["velocity"] = Unbounded(spec["observation"].shape)
        return spec


@wrapper()
class Stateful(Velocity):
    last = None

    def _reset(self, tensordict, reset):
        mask = None if tensordict is None else tensordict.get("_reset", None)
        obs = reset["observation"].clone()
        self.restart(obs, mask)
        return super()._reset(tensordict, reset)

    def restart(self, obs, mask):
        self.last = obs if mask is None else torch.where(mask, obs, self.last)

    def _step(self, tensordict, after):
        before, self.last = self.last, after["observation"].clone()
        return after.set("velocity", self.last - before)


@wrapper(needs={"N": 2, "dim": -1, "in_keys": ["observation"]})
class PlainFrames(envs.CatFrames):
    pass


@wrapper(observation={"pixels": "image"})
class Darker(envs.ToTensorImage):
    def _apply_transform(self, pixels):
        return super()._apply_transform(pixels) / 2


@wrapper(("RESET-3", "disturbed:observation"))
class RestartsAll(Stateful):
    def restart(self, obs, mask):
        self.last = obs if mask is None else obs * mask


@wrapper(("WRAP-3", "leftover:observation"))
class NeverRestarts(Stateful):
    def restart(self, obs, mask):
        self.last = obs if self.last is None else self.last


@wrapper(("DATA-3", "out-of-bounds"), needs={"factor": 3})
class KeepsTheSpec(Scales):
    def transform_observation_spec(self, spec):
        return spec


@wrapper(("WRAP-5", "untransformed:first-observation"), needs={"factor": 0.5})
class SparesTheReset(Scales):
    def _reset(self, tensordict, reset):
        return reset
