"""With `prefetch`, a buffer that was emptied and refilled still samples rows from before."""

import sys
from concurrent.futures import wait

import torch
from torchrl.data import LazyTensorStorage, ReplayBuffer

buffer = ReplayBuffer(storage=LazyTensorStorage(8), batch_size=2, prefetch=2)
buffer.extend(torch.zeros(4))
buffer.sample()
wait(buffer._prefetch_queue)
buffer.empty()
buffer.extend(torch.ones(4))
sample = buffer.sample().tolist()
print(f"sampled {sample} from a buffer that holds {buffer[:].tolist()}")
if 0 in sample:
    print("DEFECT: the sample is from before `empty()`")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = """
# `empty` is documented to empty the buffer; `loads` and `load_state_dict` do replace the prefetched
# batches.
# """
# workaround = "Build a new buffer, or discard `prefetch` samples after refilling."
# [checks]
# "cleared:row" = ["RING-5 prefetch*/cleared-*", "RING-5 prefetch*/mixed"]
