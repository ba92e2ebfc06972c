"""The variants of the pool role, and what each declares."""

from collections.abc import Iterator
from enum import Enum
from functools import partial
from typing import Any

from ....core.backend import Role, Variant
from ....core.roles.native_pool import PoolTrait
from ....core.traits import Trait
from ..native_pool import DmPool, GymnasiumPool, MaskedPool
from ..releases import make_task

_RANDOM, _STEADY = PoolTrait.RANDOM_STARTS, PoolTrait.STEADY
_CARTPOLE: set[Enum] = {PoolTrait.CARTPOLE, _RANDOM, _STEADY}
_PLAIN: set[Enum] = {_RANDOM, _STEADY}
_RARE: set[Enum] = {Trait.THOROUGH}

# A task of each family that needs no system library, and the options that change its data.
_TASKS: dict[str, tuple[str, dict[str, Any], set[Enum]]] = {
    "pendulum": ("Pendulum-v1", {}, _PLAIN | {Trait.TYPICAL}),
    "acrobot": ("Acrobot-v1", {}, _PLAIN),
    "mountain-car": ("MountainCar-v0", {}, _PLAIN),
    "mountain-car-continuous": ("MountainCarContinuous-v0", {}, _PLAIN),
    "frozen-lake": ("FrozenLake8x8-v1", {}, {Trait.TYPICAL}),
    "taxi": ("Taxi-v3", {}, {_STEADY}),
    "chain": ("NChain-v0", {}, set()),
    "catch": ("Catch-v0", {}, {_STEADY}),
    "lunar-lander": ("LunarLander-v3", {}, {_RANDOM}),
    "bipedal-walker": ("BipedalWalker-v3", {}, _PLAIN),
    "car-racing": ("CarRacing-v3", {}, {_RANDOM} | _RARE),
    "minigrid": ("MiniGrid-DoorKey-8x8-v0", {}, {_STEADY, Trait.TYPICAL}),
    "highway": ("HighwayFast-v0", {}, {_RANDOM}),
    "maze": ("Maze-v0", {}, set()),
    "hopper": ("Hopper-v4", {}, _PLAIN | {Trait.TYPICAL}),
    "ant": ("Ant-v5", {}, _PLAIN),
    "hopper-stacked": ("Hopper-v4", {"frame_stack": 3}, _PLAIN),
    "control-suite": ("CartpoleBalance-v1", {}, _PLAIN),
    "control-suite-stacked": ("CartpoleBalance-v1", {"frame_stack": 3}, _PLAIN | _RARE),
    "fetch": ("FetchReach-v4", {}, _PLAIN | _RARE),
    "metaworld": ("MetaWorld/Reach-v3", {}, set()),
    "breakout-lives": ("Breakout-v5", {"episodic_life": True}, {PoolTrait.LIVES}),
    "pong-sticky": ("Pong-v5", {"repeat_action_probability": 0.25}, _RARE),
}
_COSTLY = ("car-racing", "control-suite", "fetch", "metaworld", "breakout", "pong")  # to build


def _variant(
    name: str,
    task: str,
    options: dict[str, Any],
    traits: set[Enum],
    adapter: type[GymnasiumPool] = GymnasiumPool,
) -> Variant:
    is_async = PoolTrait.ASYNC in traits
    traits = traits | {PoolTrait.OWN_SEEDS, PoolTrait.SEED_LIST}
    traits |= set() if is_async else {PoolTrait.BY_ID}
    # The discount of a task that has none of its own is documented as 1 - done.
    traits |= (
        {PoolTrait.ONE_END_FLAG} if adapter is DmPool and name.startswith("cartpole") else set()
    )
    build = partial(adapter, partial(make_task, task, **options), at_once=2 if is_async else None)
    return Variant(name, Role.NATIVE_POOL, build, traits, size=2 if name.startswith(_COSTLY) else 4)


def variants() -> Iterator[Variant]:
    typical, at_own_pace = _CARTPOLE | {Trait.TYPICAL}, {PoolTrait.ASYNC}
    for interface, adapter in [("", GymnasiumPool), ("-dm", DmPool)]:
        cartpole = partial(_variant, task="CartPole-v1", adapter=adapter)
        for threads in (1, 3):
            options, name = {"num_threads": threads}, f"{interface}-threads{threads}"
            traits = typical if threads > 1 else _CARTPOLE
            yield cartpole(f"cartpole{name}", options=options, traits=traits)
            # Calls out of order cost a hang and a crash, and both interfaces share that code.
            ordered = {PoolTrait.IN_ORDER} if threads == 1 and not interface else set()
            traits = traits | at_own_pace | ordered
            yield cartpole(f"cartpole-async{name}", options=options, traits=traits)
    yield _variant("cartpole-masked", "CartPole-v1", {}, typical, MaskedPool)
    for name, (task, options, traits) in _TASKS.items():
        yield _variant(name, task, options, traits)
    for name in ("hopper", "minigrid"):
        task, options, traits = _TASKS[name]
        yield _variant(f"{name}-async", task, options, traits - {Trait.TYPICAL} | at_own_pace)
    yield _variant("control-suite-dm", *_TASKS["control-suite"], DmPool)
