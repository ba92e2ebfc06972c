"""Batched TorchRL envs, some with nested multi-agent keys."""

import torch
from tensordict import TensorDict
from torchrl.data import Bounded, Categorical, Composite, Unbounded

from . import fault
from .torch_single import _Seeded


class _Batched(_Seeded):
    def _rows(self, tensordict):
        every = torch.ones(*self.batch_size, 1, dtype=torch.bool)
        return every if tensordict is None else tensordict.get("_reset", every)


class SkiLifts(_Batched):
    """Set the speed of each lift; an unobserved motor heats up and slows it down."""

    def __init__(self, batch_size=(3,)):
        super().__init__(batch_size)
        shape = (*batch_size, 1)
        self.observation_spec = Composite(queue=Bounded(0.0, 1.0, shape), shape=batch_size)
        self.action_spec = Bounded(0.0, 1.0, shape)
        self.queue, self.motor, self.clock = (torch.zeros(shape) for _ in range(3))

    def _reset(self, tensordict):
        rows = self._rows(tensordict)
        self.queue = torch.where(rows, 0.3 + 0.6 * self._draw(rows), self.queue)
        self._cool(rows)
        self._rewind(rows)
        return TensorDict(queue=self._observe(), batch_size=self.batch_size)

    def _step(self, tensordict):
        speed = tensordict["action"]
        self.motor = 0.9 * self.motor + 0.1 * speed
        carried = 0.1 * speed * (1 - 0.5 * self.motor)
        self.queue = (self.queue + 0.04 * self._draw(self.queue < 0.5) - carried).clamp(0, 1)
        self.clock = self.clock + 1
        flags = self._flags(self.queue <= 0, self.clock >= 35)
        data = {"queue": self._observe(), "reward": carried - self._repairs(), **flags}
        return TensorDict(data, self.batch_size)

    def _draw(self, rows):
        return self._rand(*rows.shape) * rows

    def _cool(self, rows):
        self.motor = self.motor.masked_fill(rows, 0)

    def _rewind(self, rows):
        self.clock = self.clock.masked_fill(rows, 0)

    def _repairs(self):
        return (self.motor - 0.65).clamp(min=0)

    def _observe(self):
        return self.queue.clone()


@fault("partial_reset", "contract")
class SkiLiftsOneClock(SkiLifts):
    """Any reset rewinds every row's clock, which only delays the others' time limit."""

    def _rewind(self, rows):
        self.clock = torch.zeros_like(self.clock)


@fault("rows", "contract")
class SkiLiftsSharedBill(SkiLifts):
    """A sum without a dimension bills every row for any overheated motor."""

    def _repairs(self):
        return super()._repairs().sum()


@fault("unseeded_reset", "contract")
class SkiLiftsRewoundSeed(SkiLifts):
    """The seed is applied again by every full reset, so each starts the same episode."""

    def _reset(self, tensordict):
        if self._rows(tensordict).all():
            self.rng.manual_seed(self.rng.initial_seed())
        return super()._reset(tensordict)


class SkiLiftsSparseDraws(SkiLifts):
    """Rows draw from one generator only when they need to, so one shifts the others' noise."""

    def _draw(self, rows):
        return torch.zeros(rows.shape).masked_scatter(rows, self._rand(int(rows.sum())))


class SkiLiftsGrid(SkiLifts):
    """A batch with two dimensions."""

    def __init__(self):
        super().__init__((2, 3))


class Sheepdogs(_Batched):
    """Three dogs in each of three fields close in on a flock; their keys nest under "dogs"."""

    # As many dogs as fields, so that a mix-up of the two dimensions still broadcasts.
    def __init__(self):
        super().__init__((3,))

        def per_dog(**specs):
            return Composite(dogs=Composite(specs, shape=(3, 3)), shape=(3,))

        self.observation_spec = per_dog(
            place=Bounded(-1.0, 1.0, (3, 3, 1)), gap=Bounded(0.0, 2.0, (3, 3, 1))
        )
        self.action_spec = per_dog(action=Categorical(3, (3, 3)))
        self.reward_spec = per_dog(reward=Unbounded((3, 3, 1)))
        self.place, self.flock = torch.zeros(3, 3), torch.zeros(3, 1)
        self.daylight = torch.zeros(3, 1)

    def _reset(self, tensordict):
        rows = self._rows(tensordict)
        self.place = torch.where(self._called_back(rows), self._rand(3, 3) - 0.5, self.place)
        self.flock = torch.where(rows, self._rand(3, 1) - 0.5, self.flock)
        self.daylight = torch.where(rows, 20 + 20 * self._rand(3, 1), self.daylight)
        return self._observe()

    def _step(self, tensordict):
        self.place = self._run(0.05 * (tensordict["dogs", "action"] - 1))
        self.daylight = self.daylight - 1
        out = self._observe()
        out["dogs", "reward"] = -out["dogs", "gap"]
        return out.update(self._flags(False, self.daylight <= 0))

    def _called_back(self, rows):
        return rows

    def _run(self, stride):
        return (self.place + stride).clamp(-1, 1)

    def _gap(self):
        return (self.place - self.flock).abs()

    def _observe(self):
        dogs = {"place": self.place[..., None].clone(), "gap": self._gap()[..., None]}
        return TensorDict({"dogs": TensorDict(dogs, (3, 3))}, (3,))


@fault("partial_reset", "contract")
class SheepdogsWrongAxis(Sheepdogs):
    """The squeezed reset mask broadcasts over dogs, so it moves one dog in every field."""

    def _called_back(self, rows):
        return rows.squeeze(-1)


@fault("obs_bounds", "contract")
class SheepdogsPastTheFence(Sheepdogs):
    """The clamp comes before the move, so a dog that keeps running ends a stride outside."""

    def _run(self, stride):
        return self.place.clamp(-1, 1) + stride


class SheepdogsOwnFlags(Sheepdogs):
    """Each dog has nested end flags that may rise early; only the root's flags end a row."""

    def __init__(self):
        super().__init__()
        flag = Categorical(2, (3, 3, 1), dtype=torch.bool)
        spec = self.full_done_spec.clone()
        spec["dogs"] = Composite(done=flag, terminated=flag.clone(), shape=(3, 3))
        self.done_spec = spec

    def _run(self, stride):
        # A dog that has reached the fence stays there, so its flag never falls again.
        return torch.where(self.place.abs() >= 1, self.place, super()._run(stride))

    def _observe(self):
        out = super()._observe()
        strayed = out["dogs", "place"].abs() >= 1
        out["dogs", "done"], out["dogs", "terminated"] = strayed, strayed.clone()
        return out


class SkiLiftsInGears(SkiLifts):
    """Discrete actions. TorchRL blanks the last one in some partial resets, which is no fault."""

    def __init__(self):
        super().__init__()
        self.action_spec = Categorical(3, (3,))

    def _step(self, tensordict):
        return super()._step(tensordict.clone().set("action", tensordict["action"][:, None] / 2))
