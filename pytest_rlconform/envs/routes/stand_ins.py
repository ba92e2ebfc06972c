"""Envs that only play back what the real one gave. What fails with these is the library's fault."""

import copy
from typing import Any

import gymnasium

from ..frozen import differences, freeze
from . import Lane


class Playback:
    def __init__(self, lane: Lane) -> None:
        starts = [i for i, frame in enumerate(lane.frames) if not {"reward", "next"} & frame.keys()]
        self.lane, self.starts = lane, dict(zip(lane.seeds, starts, strict=True))
        self.position = self.steps = 0

    def reset(self, seed: int | None) -> dict[str, Any]:
        # With no seed it is the reset that follows a step: of some rows, or past the lane's end.
        self.position = self.starts.get(seed, self.position)  # type: ignore[arg-type]
        frame = self.lane.frames[self.position]
        return copy.deepcopy(
            frame if "reset" in frame or "observation" in frame else self.lane.frames[0]
        )

    def step(self, action: Any) -> dict[str, Any]:
        if any(differences(freeze(action), freeze(self.lane.actions[self.steps]))):
            raise ValueError(f"the env was given {action}, not {self.lane.actions[self.steps]}")
        self.position, self.steps = self.position + 1, self.steps + 1
        return copy.deepcopy(self.lane.frames[self.position])


class GymnasiumStandIn(gymnasium.Env[Any, Any]):
    def __init__(self, observation_space: Any, action_space: Any, lane: Lane) -> None:
        self.observation_space, self.action_space = observation_space, action_space
        self.playback = Playback(lane)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        return self.playback.reset(seed)["observation"], {}

    def step(self, action: Any) -> Any:
        frame = self.playback.step(action)
        return *(frame[key] for key in ("observation", "reward", "terminated", "truncated")), {}
