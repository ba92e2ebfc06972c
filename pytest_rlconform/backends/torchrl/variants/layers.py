"""TorchRL's transforms, each with a model of what its documentation says."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch
from torchrl import envs

from ....core.actions import VECTOR as VECTOR_ACTION
from ....core.forms import Leaf
from ....core.roles.wrapper import Wraps
from ....core.rows import Leaves
from ....core.wrapping import models
from ....core.wrapping.layers import Layer
from ....core.wrapping.models import (
    Model,
    Observes,
    adds,
    combines,
    converts,
    episode_length,
    episode_return,
)
from ....core.wrapping.scenes import DICT, IMAGE, MATRIX, PLANES, VECTOR, bare
from ....core.wrapping.statistics import NormalizesObservations
from ...features import built, declared
from ..wrapper import transformed

_KEYS = ["observation"]
_count = partial(adds, "step_count", lambda episode: [episode_length(episode)])


def _layer(name: str, does: Sequence[Model] | None, *arguments: Any, **options: Any) -> Layer:
    make = partial(built, declared(envs.transforms, name), *arguments, **options)
    return Layer(transformed(make), does)


def together(*layers: Layer) -> Layer:
    """Transforms that have nothing to do with each other, in one env to save time."""
    first, *rest = layers
    return replace(first.within(together(*rest)), traits=set()) if rest else first


def limit() -> Layer:
    return _layer("StepCounter", [models.Limits(4), _count(Wraps.LIMITS)], 4)


def _cat(
    axis: int, value: float | None = None, keys: Sequence[Any] = _KEYS, **options: Any
) -> Layer:
    paths = [key.removeprefix("observation") for key in keys]
    model = combines(
        3, partial(np.concatenate, axis=axis), "first" if value is None else value, *paths
    )
    options |= {} if value is None else {"padding": "constant", "padding_value": value}
    return _layer("CatFrames", [model], 3, axis, list(keys), **options)


def _vec_norm(name: str, *, shared: bool, **options: Any) -> Layer:
    floor = 1e-2 if name == "VecNorm" else 1e-4  # the first bounds the variance
    model = NormalizesObservations(
        shared, 0, lambda variance: np.maximum(np.sqrt(variance), floor), paths=[""]
    )
    layer = _layer(name, [model], _KEYS, decay=1.0, eps=1e-4, **options)
    return replace(layer, traits={Wraps.FREEZES, Wraps.RELOADS})


def _last_action(episode: models.Episode) -> Any:
    return np.zeros(VECTOR_ACTION.shape) if episode[-1].starts else episode[-1].action


def stateful() -> dict[str, Layer]:
    counters = {
        "step-counter": _layer("StepCounter", [_count()]),
        "reward-sum": _layer("RewardSum", [adds("episode_reward", lambda e: [episode_return(e)])]),
        "init-tracker": _layer("InitTracker", [adds("is_init", lambda e: [e[-1].starts])]),
    }
    pool = _layer("TimeMaxPool", [combines(3, partial(np.max, axis=0), "first", "")], _KEYS, T=3)
    return counters | {
        "counters": together(*counters.values()),
        "target-return": _layer(
            "TargetReturn", [adds("target_return", lambda e: [20 - episode_return(e)])], 20.0
        ),
        "last-action": replace(
            _layer("LastAction", [adds("last_action", _last_action, Wraps.CONVERTS)]),
            action=VECTOR_ACTION,
        ),
        "trajectory-counter": _layer("TrajCounter", None),
        "limit": limit(),
        # Its first horizon is drawn from 1 to the greatest, so only this one is certain.
        "random-limit": together(
            counters["step-counter"],
            _layer("RandomTruncationTransform", [models.Limits(1)], 1, 1),
        ),
        "cat": _cat(-1),
        "cat-constant": _cat(-2, 9).on(MATRIX),
        "cat-planes": _cat(-3, 0).on(PLANES),
        "cat-dict": _cat(-1, keys=["arm", "map"]).on(DICT),
        "cat-beside": _layer(
            "CatFrames",
            [
                adds("frames", lambda episode: episode[-1].observation[""], Wraps.FRAMES),
                combines(3, np.concatenate, "first", "frames"),
            ],
            3,
            -1,
            _KEYS,
            ["frames"],
        ),
        "max-pool": pool.on(replace(VECTOR, spread="offset")),
        "max-pool-signed": pool,
        "vec-norm": _vec_norm("VecNorm", shared=True),
        "vec-norm-v2": _vec_norm("VecNormV2", shared=False),
        "vec-norm-v2-reduced": _vec_norm("VecNormV2", shared=True, reduce_batch_dims=True),
        # Their decay is not modelled, so they are judged as a user's own would be.
        "vec-norm-decaying": _layer("VecNorm", None, [*_KEYS, "reward"], decay=0.9),
        "vec-norm-v2-decaying": _layer("VecNormV2", None, [*_KEYS, "reward"], decay=0.9),
        "vec-norm-v2-bytes": _vec_norm("VecNormV2", shared=False).on(IMAGE),
    }


def single_only() -> dict[str, Layer]:
    return {
        "frame-skip": _layer("FrameSkipTransform", [models.Skips(3)], 3),
        "noop-reset": _layer("NoopResetEnv", None, 1, random=False),
    }


def stateless() -> dict[str, Layer]:
    def image(pixels: Any) -> Any:
        return np.moveaxis(pixels, -1, 0) / 255

    def renamed(episode: models.Episode) -> Leaves:
        leaves = episode[-1].observation
        return {path.replace("arm", "robot.arm"): value for path, value in leaves.items()}

    def affine(standard: bool, function: Any) -> Layer:
        arguments = (torch.tensor(3.0), torch.tensor(2.0), _KEYS)
        return _layer("ObservationNorm", [converts(function)], *arguments, standard_normal=standard)

    def rewards(name: str, function: Any, *arguments: Any) -> Layer:
        return _layer(name, [models.Rewards(function)], *arguments)

    return {
        "affine": affine(False, lambda x: 2 * x + 3),
        "standardize": affine(True, lambda x: (x - 3) / 2),
        "to-image": _layer("ToTensorImage", [converts(image)], in_keys=_KEYS).on(IMAGE),
        "to-float": _layer("DoubleToFloat", [converts(np.float32)]).on(MATRIX),
        "flatten": _layer("FlattenObservation", [converts(np.ravel)], -2, -1, _KEYS).on(MATRIX),
        "permute": _layer("PermuteTransform", [converts(np.transpose)], [-1, -2], _KEYS).on(MATRIX),
        "unsqueeze": _layer("UnsqueezeTransform", [converts(lambda x: x[None])], -2, in_keys=_KEYS),
        "clip": _layer("ClipTransform", [converts(lambda x: x.clip(9, 12))], _KEYS, low=9, high=12),
        "rename": _layer("RenameTransform", [Observes(renamed)], ["arm"], [("robot", "arm")]).on(
            DICT
        ),
        "cast": _layer(
            "DTypeCastTransform", [converts(np.float64)], torch.float32, torch.float64, _KEYS
        ),
        "select": _layer("SelectTransform", None, "arm", "tag").on(DICT),
        "discretize-action": replace(_layer("ActionDiscretizer", None, 7), action=VECTOR_ACTION),
        "exclude": _layer("ExcludeTransform", None, "camera").on(DICT),
        "gray": _layer("GrayScale", None, _KEYS).on(bare("colour", Leaf(shape=(3, 2, 2)))),
        "scale-reward": rewards("RewardScaling", lambda reward: 2 * reward + 1, 1.0, 2.0),
        "clip-reward": rewards("RewardClipping", lambda reward: np.clip(reward, -2, 5), -2.0, 5.0),
        "binary-reward": rewards("BinarizeReward", lambda reward: reward > 0),
        "sign-reward": rewards("SignTransform", np.sign, ["reward"]),
    }
