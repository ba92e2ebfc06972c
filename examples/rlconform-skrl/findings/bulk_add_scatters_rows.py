"""Given several samples for one env, `add_samples` moves its index once for each tensor."""

import torch
from skrl.memories.torch import RandomMemory

memory = RandomMemory(memory_size=6, device="cpu")
for name in ("actions", "rewards"):
    memory.create_tensor(name, size=1)
values = torch.tensor([[1.0], [2.0]])
memory.add_samples(actions=values, rewards=values)

got = memory.get_tensor_by_name("rewards").flatten().tolist()
assert got[:2] == [1, 2], f"after 2 samples, the rewards are {got} and the length is {len(memory)}"
