"""Build an algorithm that never learns, for its buffer and its collection loop."""

from typing import Any

from stable_baselines3 import SAC


class _NoOptimizer:
    """The first real one costs seconds of imports."""

    def __init__(self, *parameters: Any, **options: Any) -> None:
        pass


def build(cls: Any, policy: Any, env: Any, policy_options: Any = (), **options: Any) -> Any:
    if issubclass(cls, SAC):
        options["ent_coef"] = 0.1  # a learnt one has an optimizer of its own
    network = {"net_arch": [], "optimizer_class": _NoOptimizer, **dict(policy_options)}
    return cls(policy, env, device="cpu", policy_kwargs=network, **options)
