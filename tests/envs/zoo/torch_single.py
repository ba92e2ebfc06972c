"""Unbatched TorchRL envs."""

import torch
from tensordict import TensorDict
from torchrl.data import Binary, Bounded, Categorical, Composite, OneHot, Unbounded
from torchrl.envs import ActionMask, Compose, EnvBase, RewardSum, StepCounter, TransformedEnv

from . import fault


class _Seeded(EnvBase):
    def __init__(self, batch_size=()):
        super().__init__(batch_size=batch_size)
        self.rng = torch.Generator()
        self.reward_spec = Unbounded((*batch_size, 1))
        flag = Categorical(2, (*batch_size, 1), dtype=torch.bool)
        self.done_spec = Composite(
            done=flag, terminated=flag.clone(), truncated=flag.clone(), shape=batch_size
        )

    def _set_seed(self, seed):
        if seed is not None:
            self.rng.manual_seed(seed)

    def _rand(self, *shape):
        return torch.rand(shape, generator=self.rng)

    def _flags(self, terminated, truncated):
        shape = (*self.batch_size, 1)
        terminated = torch.as_tensor(terminated).expand(shape).clone()
        truncated = torch.as_tensor(truncated).expand(shape).clone()
        return {"terminated": terminated, "truncated": truncated, "done": terminated | truncated}


class Centrifuge(_Seeded):
    """Spin a sample until it separates; above 0.7 the rotor wobbles and the bearing wears."""

    def __init__(self):
        super().__init__()
        rotor = Composite(speed=Bounded(0.0, 1.0, (1,)), wobble=Unbounded((1,)))
        self.observation_spec = Composite(rotor=rotor, separated=Bounded(0.0, 1.0, (1,)))
        self.action_spec = Bounded(-1.0, 1.0, (1,))
        self.wear = 0.0

    def _reset(self, tensordict):
        self._service()
        self.speed, self.separated, self.tick = 0.2 * self._rand(1), torch.zeros(1), 0
        return TensorDict(self._observe(torch.zeros(1)))

    def _step(self, tensordict):
        self.speed = (self.speed + self._torque(tensordict["action"])).clamp(0, 1)
        wobble = torch.zeros(1)
        if self.speed > 0.7:
            wobble = self._wobble()
            self.wear += 0.01
        self.separated = self._separate()
        self.tick += 1
        flags = self._flags(self.separated >= 1, self.tick >= 50)
        return TensorDict({**self._observe(wobble), **flags, "reward": self._reward()})

    def _service(self):
        self.wear = 0.0

    def _torque(self, action):
        return 0.06 * torch.where(action < 0, 0.5 * action, action)

    def _wobble(self):
        return self._rand(1) + self.wear

    def _separate(self):
        return (self.separated + 0.04 * self.speed).clamp(max=1)

    def _reward(self):
        return torch.ones(1) if self.separated >= 1 else -0.01 * self.speed

    def _observe(self, wobble):
        rotor = {"speed": self.speed.clone(), "wobble": wobble}
        return {"rotor": rotor, "separated": self.separated.clone()}


@fault("global_rng", "contract")
class CentrifugeGlobalWobble(Centrifuge):
    """rand_like takes the global generator, and is reached only at high speed."""

    def _wobble(self):
        return torch.rand_like(self.speed) + self.wear


@fault("state_leak", "contract")
class CentrifugeWornBearing(Centrifuge):
    """Wear survives reset; it builds up, and shows, only at high speed."""

    def _service(self):
        pass


@fault("reward_type", "contract")
class CentrifugeIntegerPrize(Centrifuge):
    """The reward for success is an int64 tensor, although its spec is float32."""

    def _reward(self):
        return torch.tensor([1]) if self.separated >= 1 else super()._reward()


@fault("argument_changed", "contract")
class CentrifugeScaledAction(Centrifuge):
    """Braking is weakened in place, so negative actions are not stored as they were chosen."""

    def _torque(self, action):
        action[action < 0] *= 0.5
        return 0.06 * action


@fault("end_flags", "contract")
class CentrifugeDoneAtLimitOnly(Centrifuge):
    """done follows only the time limit, so it stays false when the sample separates."""

    def _flags(self, terminated, truncated):
        return {**super()._flags(terminated, truncated), "done": torch.tensor([truncated])}


@fault("obs_layout", "contract")
class CentrifugeScalarWobble(Centrifuge):
    """At high speed the nested wobble has shape (), although its spec is (1,)."""

    def _wobble(self):
        return self._rand() + self.wear


class _Keyring(_Seeded):
    """Try six keys in a lock; trying one twice raises."""

    def __init__(self):
        super().__init__()
        self.observation_spec = Composite(action_mask=Binary(6, dtype=torch.bool))
        self.action_spec = Categorical(6)

    def _reset(self, tensordict):
        self.untried, self.fits = torch.ones(6, dtype=torch.bool), int(6 * self._rand())
        return TensorDict(self._observe())

    def _step(self, tensordict):
        key = self._key(tensordict["action"])
        if not self.untried[key]:
            raise ValueError("that key has been tried")
        opened = key == self.fits
        # The key that fits stays available, so the mask is never empty.
        self.untried[key] = opened
        reward = torch.tensor([float(opened)])
        return TensorDict({**self._observe(), **self._flags(opened, False), "reward": reward})

    def _key(self, action):
        return int(action)

    def _observe(self):
        return {"action_mask": self.untried.clone()}


class KeyringTransformed(TransformedEnv):
    """Stock transforms mask the action spec, count steps and sum rewards."""

    def __init__(self):
        super().__init__(_Keyring(), Compose(ActionMask(), StepCounter(4), RewardSum()))


class KeyringSpecMask(_Keyring):
    """One-hot actions whose mask is in the action spec and nowhere else."""

    def __init__(self):
        super().__init__()
        self.observation_spec = Composite(left=Bounded(0, 6, (1,), dtype=torch.int64))
        self.action_spec = OneHot(6)

    def _key(self, action):
        return int(action.long().argmax())

    def _observe(self):
        self.action_spec.update_mask(self.untried.clone())
        return {"left": self.untried.sum(0, keepdim=True)}


class Seesaw(_Seeded):
    """Stateless: each step reads its whole state from the tensordict it is given."""

    def __init__(self):
        super().__init__()
        self.observation_spec = Composite(
            tilt=Bounded(-1.0, 1.0, (1,)), tick=Bounded(0, 30, (1,), dtype=torch.int64)
        )
        self.state_spec = self.observation_spec.clone()
        self.action_spec = Composite(push=Bounded(-1.0, 1.0, (1,)), brace=Categorical(2))

    def _reset(self, tensordict):
        return TensorDict(tilt=0.4 * self._rand(1) - 0.2, tick=torch.zeros(1, dtype=torch.int64))

    def _step(self, tensordict):
        push = tensordict["push"] / (5 + 5 * tensordict["brace"])
        tilt, tick = (1.1 * tensordict["tilt"] + push).clamp(-1, 1), tensordict["tick"] + 1
        flags = self._flags(tilt.abs() >= 1, tick >= 30)
        return TensorDict(tilt=tilt, tick=tick, reward=-tilt.abs(), **flags)
