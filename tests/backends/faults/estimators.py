from .registry import around, fault


@fault("sb3", "RET-6", "her-final", "wrong:reward")
def hindsight_swaps_achieved_and_desired():
    from stable_baselines3.common.vec_env import DummyVecEnv

    @around(DummyVecEnv, "env_method")
    def _(call, env, name, achieved, desired, infos, **options):
        return call(env, name, desired, achieved, infos, **options)


@fault(
    "torchrl",
    "RET-3",
    "vec-gae-function-tensor-gamma/truncations",
    "wrong:target-at-truncation",
)
def tensor_discount_takes_done_for_terminated():
    from functools import wraps

    from torchrl.objectives.value import functional

    estimate = functional.vec_generalized_advantage_estimate
    functional.vec_generalized_advantage_estimate = wraps(estimate)(
        lambda **arguments: estimate(**arguments | {"terminated": None})
    )


@fault("tianshou", "RET-2", "n-step-buffer and truncations", "wrong:terminated")
def value_mask_takes_done_for_terminated():
    from tianshou.algorithm import Algorithm

    Algorithm.value_mask = staticmethod(lambda buffer, indices: ~buffer.done[indices])


@fault("cpprb", "RET-2", "n-step-one-flag and running", "wrong:reward")
def discount_is_ignored():
    import cpprb

    buffer = cpprb.ReplayBuffer
    cpprb.ReplayBuffer = lambda *args, Nstep: buffer(*args, Nstep=Nstep | {"gamma": 1})
