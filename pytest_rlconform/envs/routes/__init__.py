"""Ways through each library's training stack. A route translates, and never repairs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from typing import Any

ROUTES = {
    "gymnasium": ("sync", "async-shared", "async-pipes"),
    "torchrl": ("serial", "parallel-shared", "parallel-pipes", "collector", "buffer"),
    "tianshou": ("dummy", "subproc", "shmem", "collector"),
    "sb3": ("dummy", "subproc"),
}
MODULES = {"sb3": "stable_baselines3"}  # where the name to import is not the backend's

Maker = Callable[[], Any]
Stream = list[dict[str, Any]]


@dataclass
class Lane:
    """What one sub-env is to do: a seed for each episode, and all their actions in a row."""

    seeds: list[int] = field(default_factory=list)
    actions: list[Any] = field(default_factory=list)
    rows: Stream = field(default_factory=list)  # as the env gave them directly
    frames: list[dict[str, Any]] = field(default_factory=list)  # for a stand-in to play back


def route_module(backend: str) -> Any:
    return import_module(f".{backend}_route", __name__)


def _seeded(make: Maker, seeds: Sequence[int]) -> Any:
    """Libraries seed in their own ways, and reset more often than they must. So the env itself
    takes the next seed at each reset that follows a step."""
    env = make()
    is_torchrl = hasattr(env, "set_seed") and hasattr(env, "_step")
    names = ("_reset", "_step") if is_torchrl else ("reset", "step")
    reset, step = (getattr(env, name) for name in names)
    state = env.__dict__["replay"] = {"episode": 0, "steps": 0, "at_reset": 0, "seeding": False}

    def seeded_reset(*arguments: Any, **options: Any) -> Any:
        state["episode"] += state["steps"] > state["at_reset"]
        state["at_reset"] = state["steps"]
        seed = seeds[state["episode"]] if state["episode"] < len(seeds) else None
        if not is_torchrl:
            return reset(*arguments, **options | {"seed": seed})
        if seed is not None and not state["seeding"]:  # a wrapper's set_seed may reset
            state["seeding"] = True
            env.set_seed(seed)
            state["seeding"] = False
        return reset(*arguments, **options)

    def counted_step(*arguments: Any) -> Any:
        state["steps"] += 1
        return step(*arguments)

    env.__dict__.update(zip(names, (seeded_reset, counted_step), strict=True))
    return env


def play(backend: str, route: str, makers: Sequence[Maker], lanes: Sequence[Lane]) -> list[Stream]:
    """The rows of each lane that the route uses, until the first runs out of actions."""
    seeded = [partial(_seeded, make, lane.seeds) for make, lane in zip(makers, lanes, strict=True)]
    streams: list[Stream] = route_module(backend).play(
        route, seeded, [lane.actions for lane in lanes]
    )
    return streams


def transition(
    before: Any, after: Any, reward: Any, terminated: Any, truncated: Any
) -> dict[str, Any]:
    flags = {"terminated": terminated, "truncated": truncated}
    return {"observation": before, "next_observation": after, "reward": reward, **flags}
