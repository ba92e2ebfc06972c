"""How Gymnasium's wrappers differ between releases."""

from functools import partial
from importlib.util import find_spec
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec
from packaging.version import Version

from ...core.outcomes import Blocked
from ...core.wrapping.layers import Wrap
from ..features import built, declared, offered, optional

_BEFORE_1 = hasattr(gymnasium.wrappers, "AutoResetWrapper")
REFUSES_WITHOUT_WORDS = Version(gymnasium.__version__).release < (1, 4)  # by bare assertions
_OLD_NAMES = {
    "Autoreset": "AutoResetWrapper",
    "DictInfoToList": "VectorListInfo",
    "FrameStackObservation": "FrameStack",
    "GrayscaleObservation": "GrayScaleObservation",
}
# Before 1.0, these take a vector env as well as a single one, and no others do.
_TAKE_BOTH = (
    "RecordEpisodeStatistics",
    "NormalizeObservation",
    "NormalizeReward",
    "DictInfoToList",
)


def wrapper_class(name: str, *, vector: bool = False) -> Any:
    if _BEFORE_1 and not vector and name == "GrayscaleObservation" and not find_spec("cv2"):
        raise Blocked("this release needs OpenCV for gray images")
    if vector and not (_BEFORE_1 and name in _TAKE_BOTH):
        return offered(offered(gymnasium.wrappers, "vector"), name)
    return offered(gymnasium.wrappers, name, _OLD_NAMES.get(name, name))


def _applied(cls: Any, arguments: Any, options: Any, env: Any) -> Any:
    return built(cls, env, *arguments, **options)


def wrap(name: str, *arguments: Any, vector: bool = False, **options: Any) -> Wrap:
    cls = declared(name, find=partial(wrapper_class, vector=vector))
    return partial(_applied, cls, arguments, options)


def transform_observation(env: Any, function: Any, space: Any) -> Any:
    """Before 1.0, it is for the caller to declare the new space."""
    found = gymnasium.wrappers.TransformObservation
    wrapped = found(env, function, **optional(found, observation_space=space))
    if _BEFORE_1:
        wrapped.observation_space = space
    return wrapped


def with_spec(env: Any) -> Any:
    """In 1.0, a step limit shows only in the spec, which an env gets by being registered."""
    if gymnasium.__version__.startswith("1.0."):
        env.unwrapped.spec = EnvSpec("Probe-v0")
    return env
