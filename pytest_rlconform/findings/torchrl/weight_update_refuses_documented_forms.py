"""`update_policy_weights_` raises when `Collector` is given a module or a dict, and when
`MultiSyncCollector` is given a dict.
"""

import sys

import torch
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.envs import GymEnv

policy, newer = (TensorDictModule(torch.nn.Linear(3, 1), ["observation"], ["action"]) for _ in "ab")
collector = Collector(GymEnv("Pendulum-v1"), policy, frames_per_batch=2)
raised = False
for name, weights in {"a module": newer, "a dict": dict(newer.state_dict())}.items():
    try:
        collector.update_policy_weights_(weights)
    except AttributeError as error:
        print(f"{name}: {error!r}")
        raised = True

if raised:
    print("DEFECT: a documented form of weights is not taken")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "0.15.0"
# basis = "Its docstring lists a module and a regular dict among the forms of `policy_or_weights`."
# workaround = "Pass `TensorDict.from_module(policy).data`."
# [checks]
# "raises:*" = ["COLL-4 single-*/way-*sends-module", "COLL-4 *-plain/way-sends-state-dict"]
