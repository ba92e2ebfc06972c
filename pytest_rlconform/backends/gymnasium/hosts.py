"""Ways to set up a vector env that take more than an argument. Each stands in for its class."""

from collections.abc import Callable, Sequence
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector.utils import batch_space

from ..features import offered, required

Makers = Sequence[Callable[[], Any]]


def with_options(env_class: Any, makers: Makers, *, as_text: bool = False, **options: Any) -> Any:
    """The observation mode "given" stands for a pair of spaces."""
    if options.get("observation_mode") == "given":
        single = makers[0]().observation_space
        options["observation_mode"] = (batch_space(single, len(makers)), single)
    if as_text and "autoreset_mode" in options:
        options["autoreset_mode"] = options["autoreset_mode"].value
    return env_class(makers, **required(env_class, **options))


def by_make_vec(makers: Makers, **options: Any) -> Any:
    """In-process, since every worker would be handed the same maker."""
    remaining = iter(makers)
    spec = EnvSpec("Probe-v0", entry_point=lambda **_: next(remaining)())
    make_vec = offered(gymnasium, "make_vec")
    return make_vec(spec, len(makers), vectorization_mode="sync", vector_kwargs=options)
