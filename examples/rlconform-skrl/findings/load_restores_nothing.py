"""`Memory.load` binds the file's tensors to attributes that no other method reads."""

import tempfile
from pathlib import Path

import torch
from skrl.memories.torch import RandomMemory

saved, loaded = (RandomMemory(memory_size=2, device="cpu") for _ in range(2))
for memory in (saved, loaded):
    memory.create_tensor("rewards", size=1)
for reward in (1.0, 2.0):
    saved.add_samples(rewards=torch.tensor([[reward]]))
with tempfile.TemporaryDirectory() as folder:
    saved.save(folder)
    loaded.load(str(next(Path(folder).rglob("*.pt"))))

got = loaded.get_tensor_by_name("rewards").flatten().tolist()
assert got == [1, 2], f"after load, the rewards are {got} and the length is {len(loaded)}"
