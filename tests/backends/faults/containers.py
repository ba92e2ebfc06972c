from .registry import around, fault


@fault("torchrl", "NEST-5", "lazy-stack-densify", "missing-key")
def contiguous_drops_text():
    from tensordict import LazyStackedTensorDict

    @around(LazyStackedTensorDict, "contiguous")
    def _(contiguous, stack, **options):
        return contiguous(stack, **options).exclude("name")


@fault("tianshou", "NEST-1", "batch/empty-rows", "wrong-count")
def stack_skips_empty_rows():
    from tianshou.data import Batch

    @around(Batch, "stack_")
    def _(stack, batch, rows, axis=0):
        stack(batch, [row for row in rows if len(row.keys())], axis)


@fault("gymnasium", "DATA-3", "concatenate/bounds-multi-discrete", "too-wide")
def batched_space_admits_one_more():
    from gymnasium.spaces import Box, MultiDiscrete
    from gymnasium.vector import utils

    exact = utils.batch_space.dispatch(MultiDiscrete)

    @utils.batch_space.register(MultiDiscrete)
    def _(space, n=1):
        box = exact(space, n)
        return Box(box.low, box.high + 1, dtype=box.dtype)
