"""Native Gymnasium vector envs."""

from typing import ClassVar

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorEnv
from gymnasium.vector.utils import batch_space

from . import fault
from .gym_odd import Hanoi


class _Vats(VectorEnv):
    """Cool (0), leave (1) or warm (2) four brewing vats; a change takes a step to arrive."""

    def __init__(self):
        self.num_envs = n = 4
        self.single_observation_space = spaces.Box(0.0, 1.0, (2,), np.float32)
        self.single_action_space = spaces.Discrete(3)
        self.observation_space = batch_space(self.single_observation_space, n)
        self.action_space = batch_space(self.single_action_space, n)
        self.rngs = [np.random.default_rng() for _ in range(n)]
        self.warmth, self.sugar, self.jacket = np.zeros((3, n))
        self.age, self.ended = np.zeros(n, int), np.zeros(n, bool)

    def reset(self, *, seed=None, options=None):
        rows = np.array((options or {}).get("reset_mask", np.ones(self.num_envs, bool)))
        if seed is not None:
            self._seed(seed, rows)
        self._forget_ends(rows)
        self._fill(rows)
        return self._observe(), {}

    def _seed(self, seed, rows):
        seeds = range(seed, seed + self.num_envs) if np.isscalar(seed) else seed
        for row in np.flatnonzero(rows):
            if seeds[row] is not None:
                self.rngs[row] = np.random.default_rng(seeds[row])

    def _draw(self, rows):
        return np.array([self.rngs[row].random() for row in np.flatnonzero(rows)])

    def _forget_ends(self, rows):
        self.ended = self.ended & ~rows

    def _fill(self, rows):
        self.warmth[rows] = 0.3 + 0.4 * self._draw(rows)
        self.sugar[rows], self.jacket[rows] = 1.0, 0.0
        self.age[rows] = 0

    def _brew(self, actions):
        self.warmth = np.clip(self.warmth + self.jacket, 0, 1)
        self.jacket = 0.05 * (np.asarray(actions) - 1)
        foaming = self.warmth > 0.6
        self.warmth[foaming] -= 0.02 * self._draw(foaming)
        self.sugar = self.sugar - self._fermented()
        self.age += 1
        return -np.abs(self.warmth - 0.5), self.sugar <= 0, self.age >= 45

    def _fermented(self):
        return np.where(self.warmth > 0.95, 0.0, 0.05 * self.warmth)

    def _observe(self):
        return np.stack([self.warmth, self.sugar.clip(0)], 1).astype(np.float32)


class VatsNextStep(_Vats):
    """A finished row restarts on the next step, which ignores its action."""

    metadata: ClassVar = {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def step(self, actions):
        reward, terminated, truncated = self._brew(actions)
        rows = self.ended
        if rows.any():
            self._fill(rows)
            reward[rows] = 0.0
            terminated, truncated = self._lower(terminated, rows), self._lower(truncated, rows)
        self.ended = np.logical_or(terminated, truncated)
        return self._observe(), reward, terminated, truncated, {}

    def _lower(self, flags, rows):
        return flags & ~rows


@fault("rows", "contract")
class VatsAllStall(VatsNextStep):
    """A scalar `if` became any(), so one overheated vat stalls all of them."""

    def _fermented(self):
        return 0.0 if (self.warmth > 0.95).any() else 0.05 * self.warmth


@fault("state_leak", "contract")
class VatsPendingRestart(VatsNextStep):
    """reset keeps pending autoresets, so a row that had just ended restarts a second time."""

    def _forget_ends(self, rows):
        pass


@fault("end_flags", "contract")
class VatsFloatFlags(VatsNextStep):
    """Flags are masked by multiplication, so they are floats on steps that restart a row."""

    def _lower(self, flags, rows):
        return flags * (1.0 - rows)


class VatsOneGenerator(VatsNextStep):
    """Rows share a generator and draw only when foaming, so one shifts the others' noise."""

    def _seed(self, seed, rows):
        self.np_random = np.random.default_rng(seed)

    def _draw(self, rows):
        return self.np_random.random(rows.sum())


class VatsSameStep(_Vats):
    """A finished row restarts at once, and its last observation goes into info."""

    metadata: ClassVar = {"autoreset_mode": AutoresetMode.SAME_STEP}

    def step(self, actions):
        reward, terminated, truncated = self._brew(actions)
        rows, info = terminated | truncated, {}
        if rows.any():
            last = self._last_observations()
            for row in np.flatnonzero(rows):
                info = self._add_info(info, {"final_obs": last[row], "final_info": {}}, row)
            self._fill(rows)
        return self._observe(), reward, terminated, truncated, info

    def _last_observations(self):
        return self._observe()


@fault("obs_bounds", "contract")
class VatsRawFinal(VatsSameStep):
    """final_obs is built from the raw state, where the sugar has gone below zero."""

    def _last_observations(self):
        return np.stack([self.warmth, self.sugar], 1).astype(np.float32)


@fault("returned_changes", "contract")
class VatsReusedFinal(VatsSameStep):
    """final_obs holds views of one buffer, which the next row to finish overwrites."""

    def __init__(self):
        super().__init__()
        self.last = np.zeros((self.num_envs, 2), np.float32)

    def _last_observations(self):
        self.last[:] = self._observe()
        return self.last


class VatsManualReset(_Vats):
    """No autoreset: stepping a finished row raises until reset_mask has restarted it."""

    metadata: ClassVar = {"autoreset_mode": AutoresetMode.DISABLED}

    def step(self, actions):
        if self.ended.any():
            raise RuntimeError("reset the finished rows first")
        reward, terminated, truncated = self._brew(actions)
        self.ended = terminated | truncated
        return self._observe(), reward, terminated, truncated, {}


@fault("partial_reset", "contract")
class VatsCooledTogether(VatsManualReset):
    """Resetting one row also cancels the unobserved heating that is pending in the others."""

    def _fill(self, rows):
        super()._fill(rows)
        self.jacket[:] = 0.0


class HanoiBatch(SyncVectorEnv):
    """Each row has its own mask in the batched info, and a masked move raises."""

    def __init__(self):
        super().__init__([Hanoi] * 3)
