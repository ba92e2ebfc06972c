"""A transformed `ParallelEnv` with buffers raises `IndexError` when it restarts agents of different
shapes.
"""

import sys

import torch
from tensordict import TensorDict, lazy_stack
from torchrl.data import Composite, Unbounded
from torchrl.envs import EnvBase, ParallelEnv, StepCounter, TransformedEnv, check_env_specs


class Team(EnvBase):
    """Two agents with observations of different lengths, in episodes of one step."""

    def __init__(self):
        super().__init__()
        specs = [Composite({"pos": Unbounded(size)}) for size in (2, 3)]
        self.observation_spec = Composite(agents=torch.stack(specs))
        self.reward_spec = Unbounded(1)

    def _reset(self, tensordict=None):
        agents = [TensorDict({"pos": torch.ones(size)}) for size in (2, 3)]
        return TensorDict(agents=lazy_stack(agents))

    def _step(self, tensordict):
        return self._reset().update({"reward": torch.zeros(1), "done": torch.tensor([True])})

    def _set_seed(self, seed):
        pass


if __name__ == "__main__":
    check_env_specs(Team())
    env = TransformedEnv(ParallelEnv(1, Team, use_buffers=True), StepCounter())
    try:
        env.step_and_maybe_reset(env.rand_action(env.reset()))
        print("the env restarted, as expected")
    except IndexError as error:
        if "Incompatible dim" not in str(error):
            raise
        print(f"the reset raised {error!r}, expected a new episode")
        print("DEFECT: the env cannot restart after an episode")
        sys.exit(1)
    finally:
        env.close()

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "0.15.0"
# basis = "The env passes `check_env_specs`."
# workaround = "`use_buffers=False`."
# [checks]
# "raises:IndexError@_maybe_correct_neg_dim" = [
#     "NEST-7 parallel-buffers-transformed/group-shapes-by-hand",
# ]
# "worker-died:IndexError" = ["NEST-7 *-parallel/group-shapes"]
