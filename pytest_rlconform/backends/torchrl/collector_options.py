"""What each option of a plan is called in TorchRL's collectors."""

from importlib import import_module, util
from typing import Any

import torch
from tensordict import TensorDict

from ...core.outcomes import Unsupported
from ...core.policy import Policy
from ...core.roles.collector import STEP_LIMIT, CollectorPlan, Option
from ..features import accepts, offered, optional, required
from .probe import PolicyModule


class _DoubleRewards(torch.nn.Module):
    def forward(self, batch: Any) -> Any:
        return batch.clone().set(("next", "reward"), 2 * batch["next", "reward"])


class _NotingPolicy(PolicyModule):
    def __init__(self, policy: Policy) -> None:
        super().__init__(policy)
        self.out_keys = [*self.out_keys, "note"]

    def forward(self, data: Any) -> Any:
        return super().forward(data).set("note", data["observation"][..., 3].clone())


def policy_module(plan: CollectorPlan) -> PolicyModule:
    return (_NotingPolicy if Option.NOTES in plan.options else PolicyModule)(plan.policy)


def _sync_scheme(name: str) -> dict[str, Any]:
    if not util.find_spec("torchrl.weight_update"):
        raise Unsupported("this release has no weight sync schemes")
    return {"policy": offered(import_module("torchrl.weight_update"), name)()}


def collector_options(cls: Any, plan: CollectorPlan, batch_size: int) -> dict[str, Any]:
    arguments = {
        Option.CUTS: ("set_truncated", True),
        Option.STEP_LIMIT: ("max_frames_per_traj", STEP_LIMIT),
        Option.RESTARTS: ("reset_at_each_iter", True),
        Option.POSTPROC: ("postproc", _DoubleRewards()),
        Option.WARM_UP: ("init_random_frames", batch_size),
        Option.PADDED: ("split_trajs", True),
        Option.JOINED_FIRST: ("cat_results", 0),
        Option.JOINED_LAST: ("cat_results", -1),
        Option.UNBUFFERED: ("use_buffers", False),
        Option.PULLS_WEIGHTS: ("update_at_each_batch", True),
    }
    if Option.EPISODES in plan.options:
        layout = "padded" if Option.PADDED in plan.options else "cat"
        choose = optional if Option.PADDED in plan.options else required  # padded came first
        return required(cls, trajs_per_batch=plan.steps) | choose(cls, traj_format=layout)
    options = dict(argument for option, argument in arguments.items() if option in plan.options)
    if Option.PIPES_WEIGHTS in plan.options:
        options["weight_sync_schemes"] = _sync_scheme("MultiProcessWeightSyncScheme")
    elif Option.POLICY_FACTORY in plan.options and accepts(cls, "update_at_each_batch"):
        options["weight_sync_schemes"] = _sync_scheme("SharedMemWeightSyncScheme")  # no default
    return required(cls, **options)


def new_weights(collector: Any, plan: CollectorPlan, weights: int) -> Any:
    """The argument of `update_policy_weights_`, if the plan asks for one."""
    other = policy_module(plan)
    other.weights.data.fill_(weights)
    if Option.SENDS_TENSORS in plan.options:
        return TensorDict.from_module(other).data
    if not plan.options & {Option.SENDS_MODULE, Option.SENDS_STATE_DICT}:
        return None
    if not accepts(collector.update_policy_weights_, "policy_or_weights"):
        raise Unsupported("in this release, new weights come in a tensordict")
    return other if Option.SENDS_MODULE in plan.options else dict(other.state_dict())
