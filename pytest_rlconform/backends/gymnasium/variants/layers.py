"""Gymnasium's wrappers, each with a model of what its documentation says."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from gymnasium import spaces

from ....core.actions import ACTION_SPACES, HIGH, LOW
from ....core.forms import Leaf
from ....core.roles.wrapper import Wraps
from ....core.rows import Leaves
from ....core.wrapping import models, scenes
from ....core.wrapping.layers import Layer, Wrap
from ....core.wrapping.models import Episode, Observes, combines, converts
from ....core.wrapping.scenes import DICT, IMAGE, INTEGERS, MATRIX, MIXED, TUPLE, bare
from ....core.wrapping.statistics import NormalizesObservations, ScalesRewards
from ..releases import PlainWrapper
from ..wrapper_releases import transform_observation, with_spec, wrap, wrapper_class

MATRIX_ACTION, VECTOR_ACTION = ACTION_SPACES["box-2x3"], ACTION_SPACES["box-2"]
_LIMIT, _BINS = 4, 4
_DOUBLED = spaces.Box(-1_000, 1_000, (8,))
_CHOICE = bare("choice", Leaf("discrete", (), "int64"), "offset")
_DIALS = bare("dials", Leaf("multi-discrete", (2,), "int64"), "offset")
_LAMPS = bare("lamps", Leaf("multi-binary", (5,), "int8"))


def _seen(function: Callable[[Leaves], Leaves]) -> list[models.Model]:
    return [Observes(lambda episode: function(episode[-1].observation))]


def _flat(leaves: Leaves) -> Leaves:
    return {"": np.concatenate([np.ravel(leaf) for leaf in leaves.values()])}


def _doubled(observation: Any) -> Any:
    return np.concatenate([observation, 2 * observation], axis=-1)


def _gray(image: Any) -> Any:
    return (image * [0.2125, 0.7154, 0.0721]).sum(-1).astype(np.uint8)


def _mirrored(action: Any) -> Any:
    return LOW + HIGH - action


def _affine(reward: Any) -> Any:
    return 2 * reward + 1


def twofold(*, vector: bool) -> dict[str, Layer]:
    """Those with one form for an env and one for a vector env."""
    named = partial(wrap, vector=vector)
    normalize = Layer(
        named("NormalizeObservation"),
        [NormalizesObservations(shared=vector)],
        traits={Wraps.FREEZES},
    )

    def scale(gamma: float) -> Layer:
        model = ScalesRewards(shared=vector, gamma=gamma, restarts=None)
        return Layer(named("NormalizeReward", gamma), [model], traits={Wraps.FREEZES})

    def cast(dtype: Any, scene: scenes.Scene) -> Layer:
        return Layer(named("DtypeObservation", dtype), [converts(dtype)], scene)

    def acting(wrap: Wrap, function: Callable[[Any], Any]) -> Layer:
        return Layer(wrap, [models.Acts(function)], action=MATRIX_ACTION)

    def gray(keep: bool) -> Layer:
        model = converts(lambda image: _gray(image)[..., None] if keep else _gray(image))
        return Layer(named("GrayscaleObservation", keep), [model], IMAGE)

    flatten = Layer(named("FlattenObservation"), _seen(_flat), DICT)
    return {
        "statistics": Layer(
            named("RecordEpisodeStatistics"), [models.Reports()], traits={Wraps.LOGS}
        ),
        "normalize": normalize,
        "normalize-bytes": normalize.on(IMAGE),
        "normalize-doubles": normalize.on(MATRIX),
        "scale-rewards": scale(0.9),
        "scale-undiscounted": scale(0.0),
        "clip-reward": Layer(
            named("ClipReward", -2, 5), [models.Rewards(lambda reward: np.clip(reward, -2, 5))]
        ),
        "map-reward": Layer(named("TransformReward", _affine), [models.Rewards(_affine)]),
        "clip-action": acting(named("ClipAction"), lambda action: np.clip(action, LOW, HIGH)),
        "rescale-action": acting(
            named("RescaleAction", -1.0, 3.0), lambda action: LOW + (action + 1) * (HIGH - LOW) / 4
        ),
        "map-action": acting(named("TransformAction", _mirrored, None), _mirrored),
        "flatten": flatten,
        "flatten-tuple": flatten.on(TUPLE),
        "flatten-mixed": replace(flatten, scene=MIXED, models=None),
        "filter": Layer(
            named("FilterObservation", ["map", "arm"]),
            _seen(lambda leaves: {path: leaves[path] for path in ("map", "arm")}),
            DICT,
        ),
        "filter-tuple": Layer(
            named("FilterObservation", [1]), _seen(lambda leaves: {"0": leaves["1"]}), TUPLE
        ),
        "gray": gray(False),
        "gray-channel": gray(True),
        "reshape": Layer(
            named("ReshapeObservation", (3, 2)), [converts(lambda x: x.reshape(3, 2))], MATRIX
        ),
        "rescale": Layer(named("RescaleObservation", 1.0, 3.0), [converts(lambda x: x / 16 + 2)]),
        "cast": cast(np.float32, MATRIX),
        "cast-integers": cast(np.float64, INTEGERS),
        "cast-discrete": cast(np.int32, _CHOICE),
        "cast-multi-discrete": cast(np.int32, _DIALS),
        "cast-multi-binary": cast(np.float32, _LAMPS),
    }


def _vectorized(name: str, single: str, **options: Any) -> Wrap:
    return lambda env: wrapper_class(name, vector=True)(env, wrapper_class(single), **options)


def vector_only() -> dict[str, Layer]:
    double = [converts(_doubled)]
    return {
        "base": Layer(PlainWrapper, []),
        "info-list": Layer(wrap("DictInfoToList", vector=True), []),
        "map": Layer(
            wrap("TransformObservation", _doubled, vector=True, single_observation_space=_DOUBLED),
            double,
        ),
        "vectorized-map": Layer(
            _vectorized(
                "VectorizeTransformObservation",
                "TransformObservation",
                func=_doubled,
                observation_space=_DOUBLED,
            ),
            double,
        ),
        "vectorized-map-same-space": Layer(
            _vectorized(
                "VectorizeTransformObservation",
                "TransformObservation",
                func=np.floor,
                observation_space=None,
            ),
            [converts(np.floor)],
        ),
        "vectorized-map-action": Layer(
            _vectorized(
                "VectorizeTransformAction", "TransformAction", func=_mirrored, action_space=None
            ),
            [models.Acts(_mirrored)],
            action=MATRIX_ACTION,
        ),
        "vectorized-map-reward": Layer(
            _vectorized("VectorizeTransformReward", "TransformReward", func=_affine),
            [models.Rewards(_affine)],
        ),
    }


def _stack(padding: Any, option: Any = None) -> Layer:
    options = {} if option is None else {"padding_type": option}
    return Layer(wrap("FrameStackObservation", 3, **options), [combines(3, np.stack, padding)])


def _timed(observe: Callable[[Episode], Leaves], **options: Any) -> Layer:
    timed = Layer(wrap("TimeAwareObservation", **options), [Observes(observe, Wraps.COUNTS)])
    return replace(Layer(with_spec, []).within(LIMIT).within(timed), traits=set())


def _with_time(episode: Episode, scale: float = 1) -> Leaves:
    return {"obs": episode[-1].observation[""], "time": [models.episode_length(episode) / scale]}


def _binned(observation: Any) -> Any:
    return (np.ravel(observation) + 16) * _BINS // 32


def _centres(bins: Any) -> Any:
    return LOW + (np.asarray(bins) + 0.5) * (HIGH - LOW) / _BINS


LIMIT = Layer(wrap("TimeLimit", _LIMIT), [models.Limits(_LIMIT)])


def single_only() -> dict[str, Layer]:
    delay = Layer(wrap("DelayObservation", 2), [combines(3, lambda frames: frames[0], 0)])
    timed_dict = _timed(
        lambda episode: episode[-1].observation | {"time": [models.episode_length(episode)]},
        flatten=False,
    )
    return {
        "limit": LIMIT,
        "stack": _stack("first"),
        "stack-zero": _stack(0, "zero"),
        "stack-custom": _stack(9, np.full(4, 9, np.float32)),
        "stack-dict": _stack("first", "reset").on(DICT),
        "stack-zero-tuple": _stack(0, "zero").on(TUPLE),
        "stack-zero-mixed": replace(_stack(0, "zero"), scene=MIXED, models=None),
        "delay": delay,
        "delay-dict": delay.on(DICT),
        "delay-mixed": replace(delay, scene=MIXED, models=None),
        "max-and-skip": Layer(
            wrap("MaxAndSkipObservation", 3),
            [combines(2, partial(np.max, axis=0), "first"), models.Skips(3)],
        ),
        "repeat": Layer(wrap("RepeatAction", 3), [models.Skips(3)]),
        "time": _timed(lambda episode: _flat(_with_time(episode))),
        "time-fraction": _timed(
            partial(_with_time, scale=_LIMIT), flatten=False, normalize_time=True
        ),
        "time-dict": timed_dict.on(DICT),
        "sticky": Layer(wrap("StickyAction", 0.6), [models.Sticks()]),
        "sticky-long": Layer(
            wrap("StickyAction", 0.6, repeat_action_duration=(2, 4)),
            [models.Sticks()],
            action=VECTOR_ACTION,
        ),
        "map": Layer(
            partial(transform_observation, function=_doubled, space=_DOUBLED), [converts(_doubled)]
        ),
        "bins": Layer(wrap("DiscretizeObservation", _BINS, True), [converts(_binned)], MATRIX),
        "bins-joint": Layer(
            wrap("DiscretizeObservation", _BINS),
            [converts(lambda x: np.ravel_multi_index(_binned(x).astype(int), [_BINS] * 4))],
        ),
        "action-bins": Layer(
            wrap("DiscretizeAction", _BINS, True),
            [models.Acts(lambda bins: np.resize(_centres(bins), MATRIX_ACTION.shape))],
            action=MATRIX_ACTION,
        ),
        "action-bins-joint": Layer(
            wrap("DiscretizeAction", _BINS),
            [models.Acts(lambda number: _centres(divmod(number, _BINS)))],
            action=VECTOR_ACTION,
        ),
        "order-enforcing": Layer(wrap("OrderEnforcing"), []),
        "passive-checker": Layer(wrap("PassiveEnvChecker"), []),
    }
