"""A PPO-style rollout into tensors by (time, env), which audits what it stored.

python examples/loops/ppo.py
"""

from functools import partial

import gymnasium
import torch

from pytest_rlconform import audit, probe_env

ENVS, STEPS = 4, 32


def rollouts(envs, actor):
    obs = torch.as_tensor(envs.reset(seed=0)[0])
    while True:
        observations, next_observations = torch.zeros(2, STEPS, *obs.shape)
        actions = torch.zeros(STEPS, *envs.action_space.shape)
        rewards, terminations, truncations = torch.zeros(3, STEPS, ENVS)
        for t in range(STEPS):
            with torch.no_grad():
                action = torch.distributions.Normal(actor(obs.log1p()), 1.0).sample()
            observations[t], actions[t] = obs, action
            next_obs, reward, terminated, truncated, info = envs.step(action.numpy())
            obs = torch.as_tensor(next_obs)
            next_observations[t] = obs
            # A sub-env that ended has been reset already. Its last observation is in the info.
            for env in (terminated | truncated).nonzero()[0]:
                next_observations[t, env] = torch.as_tensor(info["final_obs"][env])
            rewards[t] = torch.as_tensor(reward)
            terminations[t] = torch.as_tensor(terminated)
            truncations[t] = torch.as_tensor(truncated)
        yield {
            "observation": observations,
            "action": actions,
            "reward": rewards,
            "next_observation": next_observations,
            "terminated": terminations,
            "truncated": truncations,
        }


def main():
    torch.manual_seed(0)
    envs = gymnasium.vector.SyncVectorEnv(
        [partial(probe_env, number, action="continuous") for number in range(ENVS)],
        autoreset_mode=gymnasium.vector.AutoresetMode.SAME_STEP,
    )
    collected = rollouts(envs, torch.nn.Linear(4, 2))
    for _ in range(2):
        audit(next(collected), stream=True)


if __name__ == "__main__":
    main()
