"""The libraries' own containers and loops, handed to `audit` as they come."""

from functools import partial

import pytest

from pytest_rlconform import Mistake, audit, probe_env

pytestmark = pytest.mark.libraries


@pytest.mark.parametrize(
    "form",
    [{}, {"observation": "dict", "action": "continuous"}, {"observation": "image"}],
    ids=["flat", "dict", "image"],
)
def test_tensordict_of_a_rollout(form):
    from torchrl.envs import SerialEnv, check_env_specs

    check_env_specs(probe_env(api="torchrl", **form))
    env = SerialEnv(2, [partial(probe_env, number, api="torchrl", **form) for number in (0, 1)])
    data = env.rollout(20, break_when_any_done=False)
    assert audit(data, stream=True).unseen == []
    data["next", "terminated"] = data["next", "done"]
    with pytest.raises(Mistake, match="Truncation is stored as termination"):
        audit(data)


@pytest.mark.parametrize("observation", ["flat", "dict"])
def test_batch_of_a_tianshou_buffer(observation):
    from tianshou.data import Batch, ReplayBuffer

    env, buffer = probe_env(observation=observation), ReplayBuffer(50)
    obs, _ = env.reset()
    for act in range(20):
        obs_next, rew, terminated, truncated, _ = env.step(act)
        flags = {"terminated": terminated, "truncated": truncated}
        buffer.add(Batch(obs=obs, act=act, rew=rew, obs_next=obs_next, **flags))
        obs = env.reset()[0] if terminated or truncated else obs_next
    assert audit(buffer[:], stream=True).rows == 20
    assert audit(buffer.sample(8)[0]).rows == 8
    with pytest.raises(Mistake, match="off by one step"):
        audit(buffer[:], action=buffer[:].act + 1)


def test_sb3_sac_stores_rescaled_actions():
    from stable_baselines3 import SAC

    model = SAC("MlpPolicy", probe_env(action="continuous"), buffer_size=99, learning_starts=99)
    batch = model.learn(60).replay_buffer.sample(200)
    passed = audit(
        observation=batch.observations.requires_grad_(),
        action=list(batch.actions),
        reward=batch.rewards.bfloat16(),
        next_observation=batch.next_observations,
        terminated=batch.dones,
    )
    assert passed.rows == 200
    assert audit(batch).rows == 200


def test_sb3_rollout_adds_a_value_at_time_limits():
    from stable_baselines3 import A2C

    buffer = A2C("MlpPolicy", probe_env(), n_steps=40, seed=0).learn(40).rollout_buffer
    columns = {"observation": buffer.observations, "action": buffer.actions, "stream": True}
    assert (buffer.rewards % 1).any()
    assert audit(**columns, reward=buffer.rewards, episode_start=buffer.episode_starts).rows == 40
    with pytest.raises(Mistake, match="rewards are"):
        audit(**columns, reward=buffer.rewards + 0.5)
