"""`gymnasium.vector.VectorEnv`, in each autoreset mode."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector.utils import batch_space

from ..columns import Column
from ..faults import Fault
from ..frozen import show
from .driver import Frame
from .gymnasium_env import GymnasiumDriver
from .scalars import judge_flags, judge_rewards
from .spaces import dial_for, judge_space, require_space

_BY_MASK = "env.reset(options={'reset_mask': %s})"


def _reads_reset_mask(env: Any) -> bool:
    """The option is not part of the base API, and an env that lacks it ignores it."""
    methods = [method for base in type(env).__mro__ for method in vars(base).values()]
    return any("reset_mask" in m.__code__.co_consts for m in methods if hasattr(m, "__code__"))


class VectorDriver(GymnasiumDriver):
    api = "a Gymnasium vector env"
    conventions = ()
    is_over = "False"

    def declare(self) -> None:
        super().declare()
        self.has_scalar_outcomes = False
        self.rows = getattr(self.env, "num_envs", 0)
        for name in ("observation_space", "action_space"):
            single = require_space(getattr(self.env, f"single_{name}", None), f"env.single_{name}")
            if not self.rows or batch_space(single, self.rows).shape != self.spaces[name].shape:
                message = f"{name} is {show(self.spaces[name])}, not num_envs of single_{name}"
                check = f"env.{name}.shape == (env.num_envs, *env.single_{name}.shape)"
                raise Fault("ENV-1", "unbatched-space", message, check=check)
        self.dial = dial_for(self.env.single_action_space, (self.rows,))
        mode = self.env.metadata.get("autoreset_mode")
        self.mode = str(getattr(mode, "value", mode)).lower()
        self.resets_itself = self.mode != "disabled"
        self.ended = np.zeros(self.rows, bool)
        self.resets_rows = not self.resets_itself or _reads_reset_mask(self.env.unwrapped)
        self.asks_sub_envs = self.dial.maskable and self._sub_envs_offer_masks()

    def _sub_envs_offer_masks(self) -> bool:
        inner = self.env.unwrapped
        if not isinstance(inner, gymnasium.vector.AsyncVectorEnv | gymnasium.vector.SyncVectorEnv):
            return False
        # Asking a worker for what it lacks would end it, so ask whether it has it.
        return hasattr(gymnasium.Env, "has_wrapper_attr") and all(
            inner.call("has_wrapper_attr", "action_masks")
        )

    def reset_rows_source(self, rows: list[int]) -> str:
        return "observation, info = " + _BY_MASK % f"np.isin(np.arange(env.num_envs), {rows})"

    def step_source(self, before: str) -> str:
        ended = "terminated | truncated"
        by_caller = f"\nif ({ended}).any():\n    restarted = {_BY_MASK % ended}[0]"
        return super().step_source(before) + ("" if self.resets_itself else by_caller)

    def step(self, action: Any) -> Frame:
        before, self.ended = self.ended & ("reward" in self.frame), np.zeros(self.rows, bool)
        frame = super().step(action)
        if self.mode == "nextstep" and (stuck := before & self.ended).any():
            row = int(stuck.argmax())
            message = f"row {row} ended on the last step, and has not been reset by this one"
            check = f"not (terminated[{row}] or truncated[{row}])"
            raise Fault(
                "ENV-6", "no-autoreset", message, check=check, fix="Reset it, and clear its flags."
            )
        if self.ended.any() and not self.resets_itself:
            return frame | {"restarted": self._reset_by(self.ended)["observation"]}
        return frame

    def _note_end(self, terminated: Any, truncated: Any) -> None:
        for name, flags in (("terminations", terminated), ("truncations", truncated)):
            with suppress(ValueError):  # the judge says what is wrong with them
                self.ended |= np.asarray(flags, bool)
                self.ends[name] += int(np.count_nonzero(flags))
        self.ends["episodes"] += int(self.ended.sum())

    def _reset_by(self, mask: Any) -> Frame:
        return self.reset(None, options={"reset_mask": mask})

    def reset_rows(self, rows: list[int]) -> Frame:
        return self._reset_by(np.isin(np.arange(self.rows), rows))

    def mask(self) -> Any:
        mask = super().mask()
        if mask is None and self.asks_sub_envs:
            offered = np.array(self.env.unwrapped.call("action_masks"))
            return self._mask_in(self.dial, {"action_masks": offered})
        return mask

    def judge(self, frames: Column) -> Iterator[Fault]:
        yield from super().judge(frames)
        yield from judge_space(
            frames["restarted"],
            self.spaces["observation_space"],
            "env.observation_space",
        )
        infos = frames["info"].where(lambda info: type(info) is dict)
        for key in ("final_obs", "final_observation"):
            finals = infos[key].by_position()
            for row in range(self.rows if finals.values else 0):
                given = finals[row].where(lambda value: value is not None)
                yield from judge_space(
                    given, self.env.single_observation_space, "env.single_observation_space"
                )

    def _judge_rewards(self, rewards: Column) -> Iterator[Fault]:
        space = getattr(self.env.unwrapped, "reward_space", None)
        shapes = [(self.rows,)] + ([(self.rows, space.shape[-1])] if space is not None else [])
        return judge_rewards(rewards, tuple(shapes))

    def _judge_flags(self, flags: Column) -> Iterator[Fault]:
        return judge_flags(flags, (self.rows,))
