"""Stable-Baselines3's wrappers, each with a model of what its documentation says."""

import tempfile
import weakref
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from gymnasium.wrappers import TimeLimit
from stable_baselines3.common import atari_wrappers as atari
from stable_baselines3.common import vec_env
from stable_baselines3.common.monitor import Monitor

from ....core.actions import VECTOR as VECTOR_ACTION
from ....core.forms import Leaf
from ....core.roles.wrapper import Wraps
from ....core.wrapping import models
from ....core.wrapping.layers import Layer
from ....core.wrapping.models import Model, Observes, combines, converts
from ....core.wrapping.scenes import DICT, IMAGE, INTEGERS, MATRIX, PLANES, TUPLE, Scene
from ....core.wrapping.statistics import NormalizesObservations, ScalesRewards

# The algorithms' default networks want images of some size, which would only cost time.
FLAT_DICT = Scene("flat-dict", {path: DICT.leaves[path] for path in ("arm", "map")})
_DOUBLES = Scene("doubles", {"arm": Leaf(dtype="float64"), "map": DICT.leaves["map"]})
_WITH_GEAR = Scene("geared", {"arm": Leaf(), "gear": Leaf("discrete", (), "int64")})
_WITH_PLANES = Scene("planes-dict", {"arm": Leaf(), "planes": PLANES.leaves[""]})


def normalize(**options: Any) -> Layer:
    epsilon = options.get("epsilon", 1e-8)
    shared: dict[str, Any] = {"deviation": lambda variance: np.sqrt(variance + epsilon)}
    does: list[Model] = []
    if options.get("norm_obs", True):
        paths, clip = options.get("norm_obs_keys", ()), options.get("clip_obs", 10)
        does.append(NormalizesObservations(paths=paths, clip=clip, **shared))
    if options.get("norm_reward", True):
        gamma, clip = options.get("gamma", 0.99), options.get("clip_reward", 10)
        does.append(ScalesRewards(gamma=gamma, clip=clip, **shared))
    traits = {Wraps.FREEZES, Wraps.RELOADS}
    return Layer(partial(vec_env.VecNormalize, **options), does, traits=traits)


def stack(axes: int | Mapping[str, int], order: Any = None, frames: int = 3) -> Layer:
    """`axes` is where the frames are joined: in every leaf, or by path."""
    by_path = {(): axes} if isinstance(axes, int) else {(path,): at for path, at in axes.items()}
    return Layer(
        partial(vec_env.VecFrameStack, n_stack=frames, channels_order=order),
        [combines(frames, partial(np.concatenate, axis=at), 0, *p) for p, at in by_path.items()],
    )


class _Undone(vec_env.VecEnvWrapper):
    """What a user does to get the env's own values back out of `VecNormalize`."""

    venv: Any

    def __init__(self, venv: Any, *, recalled: bool, **options: Any) -> None:
        super().__init__(vec_env.VecNormalize(venv, clip_obs=1e6, clip_reward=1e6, **options))
        self.recalled = recalled

    def reset(self) -> Any:
        return self._observation(self.venv.reset())

    def step_wait(self) -> Any:
        observation, reward, done, infos = self.venv.step_wait()
        for info in infos:
            if "terminal_observation" in info:
                info["terminal_observation"] = self.venv.unnormalize_obs(
                    info["terminal_observation"]
                )
        own = (
            self.venv.get_original_reward()
            if self.recalled
            else self.venv.unnormalize_reward(reward)
        )
        return self._observation(observation), own, done, infos

    def _observation(self, normalized: Any) -> Any:
        self.venv.unnormalize_obs(normalized)  # as for a log, which must leave it as it was
        return (
            self.venv.get_original_obs() if self.recalled else self.venv.unnormalize_obs(normalized)
        )


def _undone(*, recalled: bool, **options: Any) -> Layer:
    return Layer(partial(_Undone, recalled=recalled, **options), [], _DOUBLES)


def _logging_monitor(env: Any) -> Any:
    folder = tempfile.TemporaryDirectory()
    monitor = vec_env.VecMonitor(env, folder.name, info_keywords=("tag",))
    weakref.finalize(monitor, folder.cleanup)
    return monitor


def _channels_first(image: Any) -> Any:
    return np.moveaxis(image, -1, 0)


def vec_wrappers() -> dict[str, Layer]:
    orders = {"arm": "last", "camera": "first", "map": "first"}
    extract = Observes(lambda episode: {"": episode[-1].observation["map"]})
    check = Layer(partial(vec_env.VecCheckNan, raise_exception=True), [], action=VECTOR_ACTION)
    return {
        "normalize": normalize(),
        "normalize-options": normalize(clip_obs=1.1, clip_reward=0.7, gamma=0.5, epsilon=0.5),
        "normalize-observations": normalize(norm_reward=False).on(MATRIX),
        "normalize-rewards": normalize(norm_obs=False).on(DICT),
        "normalize-image": normalize().on(IMAGE),
        "normalize-integers": normalize().on(INTEGERS),
        "normalize-dict": normalize().on(DICT),
        "normalize-flat-dict": normalize().on(FLAT_DICT),
        "normalize-keys": normalize(norm_obs_keys=["arm"]).on(_WITH_GEAR),
        "normalize-undone": _undone(recalled=False, epsilon=0.5).on(MATRIX),
        "normalize-undone-dict": _undone(recalled=False, norm_reward=False, norm_obs_keys=["map"]),
        "normalize-recalled": _undone(recalled=True),
        "stack": stack(-1),
        "stack-one": stack(-1, frames=1),
        "stack-matrix": stack(-1, frames=2).on(MATRIX),
        "stack-matrix-first": stack(0, "first").on(MATRIX),
        "stack-image": stack(-1, frames=4).on(IMAGE),
        "stack-planes": stack(0).on(PLANES),
        "stack-planes-last": stack(-1, "last").on(PLANES),
        "stack-dict": stack({"arm": -1, "planes": 0}).on(_WITH_PLANES),
        "stack-dict-first": stack(0, "first").on(DICT),
        "stack-dict-orders": stack({"arm": -1, "camera": 0, "map": 0}, orders).on(DICT),
        "monitor": Layer(vec_env.VecMonitor, [models.Reports()]),
        "monitor-file": Layer(_logging_monitor, [models.Reports()], traits={Wraps.LOGS}),
        "transpose": Layer(vec_env.VecTransposeImage, [converts(_channels_first)], IMAGE),
        "transpose-dict": Layer(
            vec_env.VecTransposeImage, [converts(_channels_first, "camera")], DICT
        ),
        "transpose-skipped": Layer(partial(vec_env.VecTransposeImage, skip=True), [], IMAGE),
        "extract": Layer(partial(vec_env.VecExtractDictObs, key="map"), [extract], DICT),
        "check-nan": check,
        "check-nan-dict": check.on(DICT),
        "check-nan-tuple": check.on(TUPLE),
    }


def _with_joystick(wrapper: Any, *arguments: Any) -> Layer:
    def wrap(env: Any) -> Any:
        env.get_action_meanings = lambda: ["NOOP", "FIRE", "UP"]
        return wrapper(env, *arguments)

    return Layer(wrap)


def env_wrappers() -> dict[str, Layer]:
    limit = Layer(partial(TimeLimit, max_episode_steps=4), [models.Limits(4)])
    pooled = [combines(2, partial(np.max, axis=0), "first"), models.Skips(3)]
    return {
        "monitor": Layer(Monitor, [models.Reports()], traits={Wraps.LOGS}),
        "limit": limit,
        "sticky": replace(_with_joystick(atari.StickyActionEnv, 0.6), models=[models.Sticks(0)]),
        "noop-reset": _with_joystick(atari.NoopResetEnv, 2),
        "fire-reset": _with_joystick(atari.FireResetEnv),
        "max-and-skip": Layer(partial(atari.MaxAndSkipEnv, skip=3), pooled),
        "clip-reward": Layer(atari.ClipRewardEnv, [models.Rewards(np.sign)]),
    }
