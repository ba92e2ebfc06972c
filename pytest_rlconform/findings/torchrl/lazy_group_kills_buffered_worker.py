"""A lazy stack of equal agents under a group key kills a shared-memory worker in `step_mdp`."""

import sys

import torch
from tensordict import TensorDict, lazy_stack
from torchrl.data import Composite, Unbounded
from torchrl.envs import EnvBase, ParallelEnv, check_env_specs


class Team(EnvBase):
    """Two agents of equal shapes, in a lazy stack."""

    def __init__(self):
        super().__init__()
        specs = [Composite({"pos": Unbounded(size)}) for size in (2, 2)]
        self.observation_spec = Composite(agents=torch.stack(specs))
        self.reward_spec = Unbounded(1)

    def _reset(self, tensordict=None):
        agents = [TensorDict({"pos": torch.ones(size)}) for size in (2, 2)]
        return TensorDict(agents=lazy_stack(agents))

    def _step(self, tensordict):
        return self._reset().update({"reward": torch.zeros(1), "done": torch.tensor([False])})

    def _set_seed(self, seed):
        pass


if __name__ == "__main__":
    check_env_specs(Team())
    env = ParallelEnv(1, Team, use_buffers=True)
    data = env.reset()
    try:
        env.rand_step(data)
    except RuntimeError as error:
        if "dead" not in str(error) and "process failed" not in str(error):
            raise
        print(f"the step raised {error!r}, expected a transition")
        print("DEFECT: the worker dies on an env that passes check_env_specs")
        sys.exit(1)
    env.close()
    print("the step returned, as expected")

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "0.15.0"
# basis = "The env passes `check_env_specs`, and its shapes are fixed."
# workaround = "Stack the group densely, or `use_buffers=False`, or `exchange=\"queue\"`."
# [checks]
# "worker-died:AttributeError" = [
#     "NEST-6 parallel-buffers*/group-*",
#     "NEST-6 parallel-same-step/group-*",
#     "NEST-6 *-parallel/group",
# ]
# "raises:RuntimeError@_check_worker_errors" = ["NEST-6 pool-shm/group-by-hand"]
# "raises:RuntimeError@_check_worker_result" = ["NEST-6 asyncbatched-process/group"]
