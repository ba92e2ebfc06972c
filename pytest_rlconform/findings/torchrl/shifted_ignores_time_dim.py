"""With `shifted=True`, the estimators ignore `time_dim` and shift along the last dimension, so a
step is bootstrapped from another env's value.
"""

import sys

import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torchrl.objectives.value import GAE

critic = TensorDictModule(torch.nn.Identity(), ["observation"], ["state_value"])
value = torch.tensor([[1.0, 100.0], [2.0, 200.0], [3.0, 300.0]]).unsqueeze(-1)  # by time and env
later = {"observation": value[1:], "reward": value[1:] * 0, "done": value[1:] < 0}
data = TensorDict({"observation": value[:-1], "next": later}, [2, 2])
targets = []
for shifted in (False, True):
    estimator = GAE(gamma=1.0, lmbda=0.5, value_network=critic, time_dim=0, shifted=shifted)
    targets.append(estimator(data.clone())["value_target"][:, 0, 0].tolist())
print(f"the first env's targets: {targets[0]} unshifted, {targets[1]} shifted")

if targets[0] != targets[1]:
    print("DEFECT: the shift is along the envs")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = """
# `time_dim` is documented as the time dimension of the input. A logged warning says only that no
# dimension is named.
# """
# workaround = "Name the dimension: `data.names = [\"time\", None]`."
# [checks]
# "*" = ["RET-[345] *-module-time-first-shifted*"]
