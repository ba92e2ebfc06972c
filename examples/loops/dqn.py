"""A single-file DQN-style loop with a replay ring, which audits what it stored.

python examples/loops/dqn.py
"""

import gymnasium
import numpy as np
import torch

from pytest_rlconform import audit

ENVS, STEPS = 3, 60


def make_envs(env_id):
    return gymnasium.vector.SyncVectorEnv([lambda: gymnasium.make(env_id)] * ENVS, copy=False)


def train(env_id):
    envs, random = make_envs(env_id), np.random.default_rng(0)
    torch.manual_seed(0)
    network = torch.nn.Linear(*envs.single_observation_space.shape, envs.single_action_space.n)
    optimiser = torch.optim.Adam(network.parameters())
    replay = []

    obs, _ = envs.reset(seed=0)
    restarting = np.zeros(ENVS, bool)
    for _ in range(STEPS):
        obs = obs.copy()  # the vector env reuses its array
        greedy = network(torch.as_tensor(obs)).argmax(1).numpy()
        explored = random.integers(envs.single_action_space.n, size=ENVS)
        action = np.where(random.random(ENVS) < 0.5, explored, greedy)
        next_obs, reward, terminated, truncated, _ = envs.step(action)
        # The step after an episode's end only resets that sub-env, so it is no transition.
        for env in np.flatnonzero(~restarting):
            step = obs[env].copy(), action[env], reward[env], next_obs[env].copy()
            replay.append((*step, terminated[env], truncated[env]))
        obs, restarting = next_obs, terminated | truncated
        learn(network, optimiser, sample(replay, random, 16))
    return replay


def columns(rows):
    names = ("observation", "action", "reward", "next_observation", "terminated", "truncated")
    return dict(zip(names, map(np.array, zip(*rows, strict=True)), strict=True))


def sample(replay, random, count):
    rows = [replay[row] for row in random.integers(len(replay), size=count)]
    return {name: torch.as_tensor(column) for name, column in columns(rows).items()}


def learn(network, optimiser, batch):
    with torch.no_grad():
        future = network(batch["next_observation"]).amax(1) * ~batch["terminated"]
    value = network(batch["observation"]).gather(1, batch["action"][:, None])[:, 0]
    optimiser.zero_grad()
    torch.nn.functional.smooth_l1_loss(value, batch["reward"].float() + 0.99 * future).backward()
    optimiser.step()


def main():
    replay = train("pytest_rlconform.probes:Probe-v0")
    audit(columns(replay), stream=True)  # everything that was stored
    audit(sample(replay, np.random.default_rng(1), 64))  # and what the learner is given


if __name__ == "__main__":
    main()
