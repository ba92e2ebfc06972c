from .registry import around, fault


@fault("torchrl", "COLL-6", "multisync-plain", "doubled:row")
def worker_extends_twice():
    from torchrl.data import TensorDictReplayBuffer

    @around(TensorDictReplayBuffer, "extend")
    def _(extend, buffer, data, **options):
        extend(buffer, data, **options)
        return extend(buffer, data, **options)


@fault("torchrl", "COLL-9", "single-plain and all-cpu and yielded", "blank:observation")
def copy_to_the_storing_device_has_not_finished():
    from torchrl.collectors import Collector

    @around(Collector, "rollout")
    def _(rollout, collector):
        batch = rollout(collector)
        if collector.storing_device is not None:
            batch["observation"][-1] = 0
        return batch


@fault("tianshou", "COLL-1", "collector-dummy and not async", "wrong:policy-input")
def collector_drops_the_reset_info():
    import numpy as np
    from tianshou.env import BaseVectorEnv

    @around(BaseVectorEnv, "reset")
    def _(reset, env, *args, **options):
        observations, _ = reset(env, *args, **options)
        return observations, np.array([{"tag": 0} for _ in observations])


@fault("sb3", "RET-3", "ppo-dummy/collected-truncations", "wrong:target-at-truncation")
def time_limit_is_not_bootstrapped():
    from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm

    @around(OnPolicyAlgorithm, "collect_rollouts")
    def _(collect, model, *args, **options):
        model.gamma = 0  # the buffer has its own, so only the bootstrap uses this one
        return collect(model, *args, **options)


@fault("sb3", "COLL-1", "dqn-td3-normalised", "wrong:policy-input")
def policy_keeps_seeing_the_first_normalised_observation():
    from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm

    @around(OffPolicyAlgorithm, "_store_transition")
    def _(store, model, *arguments):
        first = model._last_obs
        store(model, *arguments)
        model._last_obs = first
