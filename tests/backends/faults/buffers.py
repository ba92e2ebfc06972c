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
