"""With `shifted=True`, when truncations use up the budget, the last step that is kept loses its
`terminated` flag and is bootstrapped.
"""

import sys

import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torchrl.objectives.value import GAE

critic = TensorDictModule(torch.nn.Identity(), ["observation"], ["state_value"])
done = torch.tensor([True, False, True, False]).view(4, 1)
terminated = torch.tensor([False, False, True, False]).view(4, 1)
value = torch.full((4, 1), 10.0)
later = {"observation": value, "reward": value * 0, "done": done, "terminated": terminated}
data = TensorDict({"observation": value, "next": later}, [4], names=["time"])
GAE(gamma=0.5, lmbda=1.0, value_network=critic, shifted=True)(data)
target, kept = data["value_target"][2].item(), data["shifted_valid"][2].item()
print(f"the terminal step, with no reward, is kept: {kept}; its target is {target}, expected 0")

if kept and target:
    print("DEFECT: a termination is bootstrapped")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = "The option is documented to mask the displaced steps and keep the others exact."
# workaround = "A `shifted_budget` above the number of truncations, or `shifted=False`."
# [checks]
# "wrong:target-at-termination" = ["RET-3 *-module-shifted/*", "RET-3 *-module-[abn]*-shifted/*"]
