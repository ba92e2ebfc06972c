from .registry import around, fault


@fault("torchrl", "WRITE-2", "tensor-rank1-array", "lost:write")
def keyed_write_goes_to_a_copy():
    from torchrl.data import ReplayBuffer

    ReplayBuffer.set_at_ = lambda buffer, key, value, index: buffer[index].set_(key, value)


@fault("tianshou", "WRITE-3", "vector-buffer-read", "misaddressed:read")
def sample_returns_its_index_reversed():
    from tianshou.data import ReplayBuffer

    @around(ReplayBuffer, "sample")
    def _(sample, buffer, count):
        batch, index = sample(buffer, count)
        return batch, index[::-1]


@fault("sb3", "NEST-4", "dict-replay-3env-nested", "wrong:observation")
def dict_buffer_leaves_observations_raw():
    from stable_baselines3.common.buffers import DictReplayBuffer

    DictReplayBuffer._normalize_obs = staticmethod(lambda observation, env=None: observation)


@fault("torchrl", "PRIO-4", "prioritised-rank1-prefill", "raises:RuntimeError@sample")
def rows_of_a_filled_storage_get_no_priority():
    from torchrl.data import ReplayBuffer

    ReplayBuffer._initialize_prioritized_sampler = lambda buffer: None


@fault("torchrl", "CKPT-1", "prioritised-rank1-fresh-files", "raises:RuntimeError@sample")
def priorities_are_not_loaded():
    from torchrl.data import PrioritizedSampler

    PrioritizedSampler.loads = lambda sampler, path: None
