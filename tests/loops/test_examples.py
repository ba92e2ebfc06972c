"""The example loops pass, and each mistake, written into their source alone, is named."""

import pytest

from pytest_rlconform import Mistake

from ..harness import ROOT

pytestmark = pytest.mark.libraries

STORE = "replay.append((*step, terminated[env], truncated[env]))"
FINAL = 'next_observations[t, env] = torch.as_tensor(info["final_obs"][env])'
STEP = "envs.step(action.numpy())"
MISTAKES = [
    ("dqn", "filler-row", "np.flatnonzero(~restarting)", "range(ENVS)"),
    ("dqn", "aliased", "obs = obs.copy()", "pass"),
    (
        "dqn",
        "truncation-as-termination",
        "*step, terminated[env]",
        "*step, (terminated | truncated)[env]",
    ),
    ("dqn", "swapped", "next_obs[env].copy()", "next_obs[env - 1].copy()"),
    ("dqn", "swapped", "envs.step(action)", "envs.step(action[::-1])"),
    ("dqn", "lost", "np.flatnonzero(~restarting)", "np.flatnonzero(~restarting & ~truncated)"),
    ("dqn", "doubled", STORE, f"{STORE}; replay += replay[-1:] * int(terminated[env])"),
    ("ppo", "reset-as-last", FINAL, "pass"),
    ("ppo", "shifted:action", "actions[t] = obs, action", "actions[t - 1] = obs, action"),
    ("ppo", "shifted:reward", "rewards[t] =", "rewards[(t + 1) % STEPS] ="),
    ("ppo", "shifted:terminated", "terminations[t] =", "terminations[(t + 1) % STEPS] ="),
    (
        "ppo",
        "aliased",
        "next_observations[t] = obs",
        "observations[t] = next_observations[t] = obs",
    ),
    ("ppo", "truncation-as-termination", "tensor(terminated)", "tensor(terminated | truncated)"),
    ("ppo", "swapped", STEP, "envs.step(action.numpy()[[1, 0, 2, 3]])"),
    ("ppo", "swapped", "as_tensor(reward)", "as_tensor(reward).roll(1)"),
]


def run(example, old="", new=""):
    source = (ROOT / "examples" / "loops" / f"{example}.py").read_text()
    assert not old or source.count(old) == 1
    exec(source.replace(old, new), {"__name__": "__main__"})


@pytest.mark.parametrize("example", ["dqn", "ppo"])
def test_right_loop_passes(example, capsys):
    run(example)
    assert capsys.readouterr().out.count("no mistake") == 2


@pytest.mark.parametrize(("example", "signature", "old", "new"), MISTAKES)
def test_mistake_gets_its_own_diagnosis(example, signature, old, new):
    with pytest.raises(Mistake) as raised:
        run(example, old, new)
    assert raised.value.signature == signature, raised.value
