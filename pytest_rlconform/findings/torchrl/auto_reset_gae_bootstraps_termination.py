"""`GAE(auto_reset_env=True)` bootstraps a step that is both terminated and truncated."""

import sys

import torch
from tensordict import TensorDict
from torchrl.objectives.value import GAE

value, flag = torch.full((1, 1), 10.0), torch.ones(1, 1, dtype=torch.bool)
later = {
    "state_value": value,
    "reward": value * 0,
    "done": flag,
    "terminated": flag,
    "truncated": flag,
}
data = TensorDict({"state_value": value, "next": later}, [1])
target = GAE(gamma=0.5, lmbda=1.0, value_network=None, auto_reset_env=True)(data)["value_target"]
print(f"the target of a terminal step with no reward is {target.item()}, expected 0")

if target.item():
    print("DEFECT: a termination is bootstrapped")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = """
# The option is documented to change which value a truncation is bootstrapped from; without it, this
# step is not bootstrapped.
# """
# workaround = "Clear `truncated` where `terminated` is set."
# [checks]
# "wrong:target-at-termination" = ["RET-3 gae-module-auto-reset-env/both-flags"]
