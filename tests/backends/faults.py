"""Faults to patch into the real libraries, beneath the adapters, which must not hide them.

As a plugin (`-p tests.backends.faults`), this applies the one named in RLCONFORM_FAULT.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class Fault:
    backend: str
    rule: str
    checks: str  # a -k expression for checks that pass without the fault
    signature: str
    apply: Callable[[], None]


FAULTS = {}


def fault(backend, rule, checks, signature):
    def register(apply):
        FAULTS[apply.__name__] = Fault(backend, rule, checks, signature, apply)

    return register


def around(owner, name):
    """Replace a method by a function that gets the original as its first argument."""

    def patch(replacement):
        original = getattr(owner, name)
        setattr(owner, name, lambda *args, **kwargs: replacement(original, *args, **kwargs))

    return patch


@fault("torchrl", "STEP-2", "parallel-nobuffers-box and not transformed", "diverged:observation")
def parallel_env_swaps_actions():
    from torchrl.envs import ParallelEnv

    @around(ParallelEnv, "_step")
    def _(step, env, data):
        return step(env, data.copy().set("action", data["action"].flip(0)))


@fault("torchrl", "STEP-1", "serial-buffers-box and not transformed", "wrong-dtype")
def serial_env_widens_observations():
    from torchrl.envs import SerialEnv

    @around(SerialEnv, "_step")
    def _(step, env, data):
        output = step(env, data)
        return output.set("observation", output["observation"].double())


@fault("torchrl", "ASYNC-4", "async-pool-thread", "swapped:observation")
def pool_misnumbers_results():
    from tensordict import NonTensorStack
    from torchrl.envs import ThreadingAsyncEnvPool

    @around(ThreadingAsyncEnvPool, "async_step_recv")
    def _(receive, pool, **options):
        results = receive(pool, **options)
        return results.set(
            "env_index", NonTensorStack(*((n + 1) % 4 for n in results["env_index"]))
        )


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


@fault("torchrl", "WRITE-2", "tensor-rank1-array", "lost:write")
def keyed_write_goes_to_a_copy():
    from torchrl.data import ReplayBuffer

    ReplayBuffer.set_at_ = lambda buffer, key, value, index: buffer[index].set_(key, value)


@fault("torchrl", "NEST-5", "lazy-stack-densify", "missing-key")
def contiguous_drops_text():
    from tensordict import LazyStackedTensorDict

    @around(LazyStackedTensorDict, "contiguous")
    def _(contiguous, stack, **options):
        return contiguous(stack, **options).exclude("name")


@fault("tianshou", "STEP-1", "shmem-box", "stale:observation")
def shared_memory_keeps_the_reset_observation():
    from tianshou.env.worker.subproc import ShArray

    @around(ShArray, "save")
    def _(save, memory, observation):
        if observation[2] == 0:
            save(memory, observation)


@fault("tianshou", "ASYNC-1", "async-subproc-in-flight-1", "stale:observation")
def reset_ignores_steps_in_flight():
    from tianshou.env import BaseVectorEnv

    BaseVectorEnv._assert_id = lambda env, ids: None


@fault("tianshou", "COLL-1", "collector-dummy and not async", "wrong:policy-input")
def collector_drops_the_reset_info():
    import numpy as np
    from tianshou.env import BaseVectorEnv

    @around(BaseVectorEnv, "reset")
    def _(reset, env, *args, **options):
        observations, _ = reset(env, *args, **options)
        return observations, np.array([{"tag": 0} for _ in observations])


@fault("tianshou", "WRITE-3", "vector-buffer-read", "misaddressed:read")
def sample_returns_its_index_reversed():
    from tianshou.data import ReplayBuffer

    @around(ReplayBuffer, "sample")
    def _(sample, buffer, count):
        batch, index = sample(buffer, count)
        return batch, index[::-1]


@fault("tianshou", "NEST-1", "empty-rows", "wrong-count")
def stack_skips_empty_rows():
    from tianshou.data import Batch

    @around(Batch, "stack_")
    def _(stack, batch, rows, axis=0):
        stack(batch, [row for row in rows if len(row.keys())], axis)


def pytest_configure():
    FAULTS[os.environ["RLCONFORM_FAULT"]].apply()
