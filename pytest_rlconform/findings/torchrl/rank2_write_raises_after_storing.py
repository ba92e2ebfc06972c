"""`TensorDictReplayBuffer` with `ndim` above 1 stores the rows and then raises on its `"index"`
entry: for one step per env, for `add`, and for a batch of three dimensions with `ndim=2`.
"""

import sys

import torch
from tensordict import TensorDict
from torchrl.data import LazyTensorStorage, ReplayBuffer, TensorDictReplayBuffer

late = []
for call, shape in [("extend", [2, 1]), ("add", [2]), ("extend", [2, 2, 3])]:
    for buffer_class in (ReplayBuffer, TensorDictReplayBuffer):
        buffer = buffer_class(storage=LazyTensorStorage(24, ndim=2))
        case, outcome = f"{buffer_class.__name__}.{call} of {shape}", "no error"
        try:
            getattr(buffer, call)(TensorDict(x=torch.ones(shape), batch_size=shape))
        except RuntimeError as error:
            outcome = repr(error)
            if len(buffer):
                late.append(case)
        print(f"{case}: {len(buffer)} rows, {outcome}; expected rows or an error, not both")

if late:
    print(f"DEFECT: raised after storing: {late}")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "0.15.0"
# basis = "Docs prescribe `ndim=2` for batched envs; `ReplayBuffer` takes the same data."
# workaround = "`ReplayBuffer`; `ndim=3` for three dimensions."
# [checks]
# "raises:RuntimeError@expand_as_right" = [
#     "COLL-7 async-parallel/batch-rank2-chunk1",
#     "COLL-7 multiasync-serial/batch-rank2-chunk1",
#     "COLL-7 multisync-parallel/batch-rank2-chunk1",
#     "COLL-7 multisync-plain/hand-rank2-chunk1",
#     "COLL-7 single-serial/*-rank2-chunk1",
#     "COLL-7 single-serial/step-rank2-chunk3",
#     "COLL-7 single-serial/step-rank3-*",
#     "CKPT-2 *rank2*/mixed-*",
#     "DATA-4 *rank2*/buffer-batch-of-one-extend",
#     "PRIO-2 *rank2*/*-add",
#     "PRIO-4 *rank2*/add",
#     "RET-1 *rank2*/add-or-extend",
#     "RING-2 *rank2*/add",
#     "RING-3 *rank2*/*-add",
#     "RING-4 *rank2*/add",
#     "RING-5 *rank2*/mixed",
# ]
# "raises:RuntimeError@_validate_value_devicefree" = ["COLL-7 multisync-parallel/hand-rank2-chunk3"]
