"""The `VTrace` module takes the current policy's log-probability of a newly chosen action, not
of the stored one, so its importance ratios are wrong.
"""

import sys

import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torchrl.modules import ProbabilisticActor
from torchrl.objectives.value import VTrace

chances = TensorDictModule(torch.nn.Identity(), ["observation"], ["probs"])
actor = ProbabilisticActor(chances, ["probs"], distribution_class=torch.distributions.Categorical)
estimator = VTrace(gamma=0.5, actor_network=actor, value_network=None)
zeros, flag = torch.zeros(2, 1), torch.ones(2, 1, dtype=torch.bool)
entries = {
    "observation": torch.tensor([[0.9, 0.1]] * 2),
    "action": torch.tensor([0, 1]),
    estimator.tensor_keys.sample_log_prob: zeros,
    "state_value": zeros,
    "next": {"state_value": zeros, "reward": zeros + 1, "done": flag, "terminated": flag},
}
ratios = estimator(TensorDict(entries, [2]))["value_target"].ravel()
print(f"the ratios of actions 0 and 1: {ratios.tolist()}, expected [0.9, 0.1]")

if not torch.allclose(ratios, torch.tensor([0.9, 0.1])):
    print("DEFECT: the stored action plays no part in the ratio")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = """
# `vtrace_advantage_estimate` documents both log-probabilities as those of the actions taken in the
# environment.
# """
# workaround = """
# Call `vtrace_advantage_estimate` with `actor.get_dist(data).log_prob(data['action'])`.
# """
# [checks]
# "wrong:target*" = ["RET-[35] vtrace-module-uneven-policy/*"]
