"""`gymnasium.Env`."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar

import numpy as np

from ..columns import Column
from ..faults import Fault
from ..frozen import show
from ..masks import METHODS, plain_keys
from ..tactics import Player
from .driver import Convention, Driver, Frame, is_set, unexpected_return
from .scalars import judge_flags, judge_infos, judge_rewards
from .spaces import dial_for, judge_space, require_space

RESET, STEP = "observation, info", "observation, reward, terminated, truncated, info"


def holder_of(env: Any, name: str) -> int | None:
    """How many wrappers down an attribute lies. Wrappers do not pass attributes on."""
    depth = 0
    while name not in vars(env) and not hasattr(type(env), name):
        env, depth = vars(env).get("env"), depth + 1
        if not hasattr(env, "unwrapped"):
            return None
    return depth


def attribute(env: Any, name: str, depth: int) -> Any:
    for _ in range(depth):
        env = env.env
    return getattr(env, name)


class GymnasiumDriver(Driver):
    api = "a Gymnasium env"
    library = "gymnasium"
    imports = ("import gymnasium",)
    is_over = "terminated or truncated"
    conventions: ClassVar[Sequence[Convention]] = (
        (
            "own-generator",
            "env.unwrapped._np_random is not None",
            "reset does not call super().reset(seed=seed), so env.np_random is not seeded",
        ),
        (
            "default-seed",
            "getattr(inspect.signature(env.unwrapped.reset).parameters.get('seed'), 'default', "
            "None) is None",
            "the default of reset's seed is not None",
        ),
        (
            "unbounded-action",
            "not isinstance(env.action_space, gymnasium.spaces.Box) or "
            "env.action_space.is_bounded()",
            "the action space is unbounded, so policies cannot be scaled to it",
        ),
        (
            "render-mode",
            "env.render_mode in (None, *env.metadata.get('render_modes', ())) or "
            "env.render_mode.endswith('_list')",
            "render_mode is not in metadata['render_modes']",
        ),
        (
            "render-fps",
            "(env.metadata.get('render_fps') is None) or env.metadata['render_fps'] > 0",
            "metadata['render_fps'] is not positive",
        ),
        ("second-close", "[env.close(), env.close()]", "a second close() raises"),
    )

    def declare(self) -> None:
        self.spaces = {
            name: require_space(getattr(self.env, name, None), f"env.{name}")
            for name in ("observation_space", "action_space")
        }
        self.dial = dial_for(self.spaces["action_space"])
        self.reward_depth = holder_of(self.env, "reward_space")
        self.has_scalar_outcomes = self.reward_depth is None
        self.plain_info_keys: set[Any] = set()
        self.methods: dict[str, int] = {}
        self.foreign = {kind for kind in ("jax", "torch") if self.env.metadata.get(kind)}

    def reset(self, seed: int | None, **options: Any) -> Frame:
        result = self.env.reset(**options) if seed is None else self.env.reset(seed=seed, **options)
        if not isinstance(result, tuple) or len(result) != 2:
            raise unexpected_return(result, "reset", RESET)
        for name, declared in self.spaces.items() if seed is not None else ():
            if (space := getattr(self.env, name)) is not declared and space != declared:
                message = f"reset changed {name} from {show(declared)} to {show(space)}"
                raise Fault("ENV-1", "space-changed", message, check=f"env.{name} == make().{name}")
        if not self.frame and self.dial.maskable:  # an attribute may appear with the first reset
            depths = {name: holder_of(self.env, name) for name in METHODS}
            self.methods = {name: depth for name, depth in depths.items() if depth is not None}
        return self._began({"observation": result[0], "info": result[1]})

    def reset_with_options(self, seed: int | None) -> Frame:
        return self.reset(seed, options=self._lend("options", {}))

    def step(self, action: Any) -> Frame:
        result = self.env.step(action if type(action) is np.int64 else self._lend("action", action))
        if not isinstance(result, tuple) or len(result) != 5:
            raise unexpected_return(result, "step", STEP)
        observation, reward, terminated, truncated, info = result
        if terminated is not False or truncated is not False:
            self._note_end(terminated, truncated)
        self.frame = frame = {
            "observation": observation,
            "reward": reward,
            "terminated": terminated,
            "truncated": truncated,
            "info": info,
        }
        return frame

    def _note_end(self, terminated: Any, truncated: Any) -> None:
        terminated, truncated = is_set(terminated), is_set(truncated)
        if terminated or truncated:
            self.over = True
            self.ends["episodes"] += 1
            self.ends["terminations"] += terminated
            self.ends["truncations"] += truncated

    def chooser(self, player: Player) -> Callable[[], Any]:
        stream = player[None, self.dial]
        if not self.dial.maskable:
            return stream.__next__
        if self.rows or self.methods or isinstance(self.frame["observation"], dict):
            return super().chooser(player)

        def choose() -> Any:
            """Only the info is left for a mask to be in, and its keys seldom change."""
            info = self.frame["info"]
            if info and not (type(info) is dict and plain.issuperset(info)):
                plain.update(plain_keys(info))
                return self.choose(player)
            return next(stream)

        plain = self.plain_info_keys
        return choose

    def mask(self) -> Any:
        frame = self.frame
        if not (frame["info"] or self.methods or isinstance(frame["observation"], dict)):
            return None
        mask = self._mask_in(self.dial, frame)
        return (
            self._mask_in(self.dial, self._offered_masks())
            if mask is None and self.methods
            else mask
        )

    def _offered_masks(self) -> dict[str, Any]:
        offered = {}
        for name, depth in list(self.methods.items()):
            found = attribute(self.env, name, depth)
            try:
                offered[name] = found() if callable(found) else found
            except TypeError as error:
                if error.__traceback__ and error.__traceback__.tb_next:
                    raise
                del self.methods[name]  # a helper that takes arguments
        return offered

    def judge(self, frames: Column) -> Iterator[Fault]:
        observations = frames["observation"]
        space = self.spaces["observation_space"]
        faults = [
            *judge_space(observations, space, "env.observation_space"),
            *self._judge_rewards(frames["reward"]),
            *self._judge_flags(frames["terminated"]),
            *self._judge_flags(frames["truncated"]),
            *judge_infos(frames["info"]),
        ]
        # By its metadata an env may return another framework's arrays.
        return (f for f in faults if not (self.foreign and f.kind == "wrong-type"))

    def _judge_rewards(self, rewards: Column) -> Iterator[Fault]:
        depth = self.reward_depth
        # A wrapper that makes the rewards scalar leaves the inner env's space in place.
        if depth is None or (depth and not any(type(value) is tuple for value in rewards.values)):
            return judge_rewards(rewards)
        space = attribute(self.env, "reward_space", depth)
        return judge_rewards(rewards, space=space, code=f"env{'.env' * depth}.reward_space")

    def _judge_flags(self, flags: Column) -> Iterator[Fault]:
        return judge_flags(flags)

    @property
    def nondeterministic(self) -> bool:
        specs = (getattr(env, "spec", None) for env in (self.env, self.env.unwrapped))
        return any(getattr(spec, "nondeterministic", False) for spec in specs)
