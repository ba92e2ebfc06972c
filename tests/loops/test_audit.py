import pickle
from functools import partial

import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_rlconform import Mistake, UsageError, audit, probe_env

NAMES = ("observation", "action", "reward", "next_observation", "terminated", "truncated")


def episodes(number, steps, **form):
    """One probe's rows, as lists."""
    env = probe_env(number, **form)
    env.action_space.seed(number)
    rows, (obs, _) = [], env.reset()
    for _ in range(steps):
        action = env.action_space.sample()
        after, reward, terminated, truncated, _ = env.step(action)
        assert after in env.observation_space
        rows.append((obs, action, reward, after, terminated, truncated))
        obs = env.reset()[0] if terminated or truncated else after
    return dict(zip(NAMES, map(list, zip(*rows, strict=True)), strict=True))


def rollout(envs=3, steps=30, **form):
    """By (time, env)."""
    lanes = [episodes(number, steps, **form) for number in range(envs)]
    return {name: np.stack([np.array(lane[name]) for lane in lanes], 1) for name in NAMES}


def each(data, change):
    return {name: change(column) for name, column in data.items()}


def flat(data):
    return each(data, lambda column: column.reshape(-1, *column.shape[2:]))


def shuffled(data):
    rows = flat(data)
    order = np.random.default_rng(0).permutation(len(rows["reward"]))
    return each(rows, lambda column: column[order])


def without(data, *names):
    return {name: column for name, column in data.items() if name not in names}


def diagnosis(data, **options):
    with pytest.raises(Mistake) as raised:
        audit(**data, **options)
    return raised.value


LAYOUTS = {
    "time-env": (lambda data: data, True),
    "env-time": (lambda data: each(data, lambda column: column.swapaxes(0, 1)), True),
    "flat": (flat, True),
    "sample": (shuffled, False),
}
forms = st.fixed_dictionaries(
    {
        "observation": st.sampled_from(["flat", "dict", "image"]),
        "action": st.sampled_from(["discrete", "continuous"]),
    }
)


@given(
    forms,
    st.integers(1, 4),
    st.integers(1, 12),
    st.sampled_from(list(LAYOUTS.values())),
    st.sets(st.sampled_from(NAMES[1:]), max_size=3),
)
def test_true_rows_pass_in_every_form_and_layout(form, envs, steps, layout, left_out):
    arrange, stream = layout
    passed = audit(without(arrange(rollout(envs, steps, **form)), *left_out), stream=stream)
    assert (passed.rows, passed.envs) == (envs * steps, envs)


@given(st.sampled_from(NAMES), st.integers(0, 11), st.integers(0, 2), st.data())
def test_any_one_changed_value_is_found_in_its_row(name, step, env, data):
    rows = rollout(3, 12)
    cell = (step, env, *(data.draw(st.integers(0, n - 1)) for n in rows[name].shape[2:]))
    if name == "truncated" and rows["terminated"][cell] and rows[name][cell]:
        return  # which is how some libraries report both
    rows[name][cell] = ~rows[name][cell] if rows[name].dtype == bool else rows[name][cell] + 1
    assert diagnosis(rows).row == (step, env)


def ended(rows):
    return rows["terminated"] | rows["truncated"]


def reset_as_last(rows):
    rows["next_observation"][:-1] = rows["observation"][1:]


def folded(rows):
    rows["terminated"] = ended(rows)


def aliased(rows):
    rows["observation"] = rows["next_observation"]


def moved(name, by, axis, rows):
    rows[name] = np.roll(rows[name], by, axis)


MISTAKES = {
    "reset-as-last": reset_as_last,
    "truncation-as-termination": folded,
    "aliased": aliased,
    "shifted:action": partial(moved, "action", 1, 0),
    "shifted:action ": partial(moved, "action", -1, 0),
    "shifted:reward": partial(moved, "reward", 1, 0),
    "swapped": partial(moved, "next_observation", 1, 1),
    "swapped ": partial(moved, "action", 1, 1),
    "swapped  ": partial(moved, "observation", 1, 1),
    "swapped   ": partial(moved, "terminated", 1, 1),
}


@pytest.mark.parametrize("action", ["discrete", "continuous"])
@pytest.mark.parametrize("has_next", [True, False])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_mistake_is_named_in_each_layout(layout, has_next, action):
    arrange, stream = LAYOUTS[layout]
    for signature, commit in MISTAKES.items():
        commit(rows := rollout(action=action))
        rows = arrange(rows if has_next else without(rows, "next_observation"))
        if not has_next and signature in ("reset-as-last", "swapped"):
            assert audit(rows, stream=stream).unseen[0].startswith("the reset observation")
        elif layout == "sample" and signature.startswith("swapped "):
            assert diagnosis(rows).signature in ("swapped", "wrong:action", "wrong:terminated")
        else:
            assert diagnosis(rows, stream=stream).signature == signature.strip()


@given(st.integers(3, 80), st.booleans(), st.booleans())
def test_one_row_lost_or_doubled_in_a_stream(row, lost, has_next):
    index = np.delete(np.arange(90), row) if lost else np.insert(np.arange(90), row, row)
    rows = each(flat(rollout()), lambda column: column[index])
    rows = rows if has_next else without(rows, "next_observation")
    audit(rows)
    found = diagnosis(rows, stream=True)
    assert (found.signature, found.row) == (
        ("lost", (row + 2,)) if lost else ("doubled", (row + 1,))
    )


def test_lanes_that_change_places_and_a_wrapped_ring():
    rows = rollout()
    for column in rows.values():
        column[10:] = column[10:, ::-1].copy()
    found = diagnosis(rows, stream=True)
    assert (found.signature, found.row) == ("swapped", (10, 0))
    wrapped = each(flat(rollout()), lambda column: np.roll(column, 30, 0))
    assert diagnosis(wrapped, stream=True).signature == "out-of-order"


def next_step_rollout(env_id, vector=gymnasium.vector.SyncVectorEnv):
    envs = vector([partial(gymnasium.make, f"pytest_rlconform.probes:{env_id}")] * 3)
    rows, (obs, _) = [], envs.reset(seed=0)
    for _ in range(25):
        action = envs.action_space.sample()
        after, reward, terminated, truncated, _ = envs.step(action)
        rows.append((obs, action, reward, after, terminated, truncated))
        obs = after
    envs.close()
    return dict(zip(NAMES, map(list, zip(*rows, strict=True)), strict=True))


@pytest.mark.parametrize("env_id", ["Probe-v0", "ProbeDictContinuous-v0", "ProbeImage-v0"])
def test_filler_rows_are_a_mistake_unless_masked(env_id):
    rows = next_step_rollout(env_id)
    for left_out in ([], ["next_observation"], ["next_observation", "reward"]):
        assert diagnosis(without(rows, *left_out), stream=True).signature == "filler-row"
    valid = np.concatenate(
        [[[True] * 3], ~np.logical_or(rows["terminated"], rows["truncated"])[:-1]]
    )
    assert audit(rows, valid=valid, stream=True).unseen == []


def test_unnumbered_probes_differ_between_workers():
    workers = partial(gymnasium.vector.AsyncVectorEnv, context="spawn")
    assert len({*next_step_rollout("Probe-v0", workers)["observation"][0][:, 0]}) == 3


def test_legitimate_ways_to_store_pass():
    rows = rollout(action="continuous")
    audit(rows | {"action": (rows["action"] + 2) / 4 - 1}, stream=True)
    audit(rows | {"truncated": rows["truncated"] & ~rows["terminated"]})
    audit(each(rows, lambda column: column.astype(np.float64)), reward=rows["reward"][..., None])
    starts = np.concatenate([[[True] * 3], ended(rows)[:-1]])
    audit(without(rows, "terminated", "truncated"), done=ended(rows), episode_start=starts)
    starts[0] = False  # as in a loop that stores the previous step's done
    audit(rows, episode_start=starts)
    rows = rollout(observation="image")
    audit(rows, observation=np.moveaxis(rows["observation"], -1, -3) / np.float32(255))
    audit(rows, action=np.eye(101)[rows["action"]])
    audit(each(rows, lambda column: column[0, 0]))


def test_options_allow_only_what_they_name():
    rows = rollout()
    rows["truncated"][-1] = True
    assert "cuts=True" in str(diagnosis(rows))
    audit(rows, cuts=True)
    rows = rollout()
    unused = rows["terminated"][:-1]
    rows["next_observation"][:-1][unused] = rows["observation"][1:][unused]
    assert "terminal_next=False" in str(diagnosis(rows))
    audit(rows, terminal_next=False, stream=True)
    reset_as_last(rows)
    assert diagnosis(rows, terminal_next=False).signature == "reset-as-last"


def test_unwritten_and_torn_rows():
    rows = flat(rollout())
    padded = each(rows, lambda column: np.concatenate([column, np.zeros_like(column).repeat(9, 0)]))
    assert (diagnosis(padded).signature, diagnosis(padded).row) == ("blank", (90,))
    rows = episodes(0, 9, observation="dict")
    rows["observation"][4] = rows["observation"][4] | {"sensor": rows["observation"][3]["sensor"]}
    assert (diagnosis(rows).signature, diagnosis(rows).row) == ("garbled", (4,))


def test_it_says_what_the_columns_could_not_show(capsys):
    rows = without(episodes(0, 2), "next_observation", "terminated")
    unseen = audit(rows).unseen
    assert [what.partition(" (")[2] for what in unseen] == [
        "needs a row that ends an episode)",
        "needs next_observation)",
        "needs terminated)",
        "needs more than one sub-env)",
        "needs stream=True)",
    ]
    assert unseen[0] in capsys.readouterr().out


ROWS = flat(rollout())
NOISE = np.random.default_rng(0).normal(size=(90, 4))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({}, "no observation"),
        (each(ROWS, lambda column: column[:0]), "is empty"),
        (each(ROWS, lambda column: []), "is empty"),
        (ROWS | {"valid": np.zeros(90)}, "leaves out every row"),
        (each(ROWS, np.zeros_like), "nothing was stored"),
        (ROWS | {"observation": NOISE}, "not from the probe"),
        (ROWS | {"observation": NOISE * np.nan}, "not from the probe"),
        (ROWS | {"observation": np.eye(4)[np.arange(90) % 4]}, "not from the probe"),
        (ROWS | {"observation": NOISE[:, :3]}, r"has shape \(90, 3\)"),
        (ROWS | {"observation": NOISE.astype(np.float16)}, "too narrow"),
        (ROWS | {"observation": {"agent_0": NOISE}}, "has the keys"),
        (ROWS | {"observation": [NOISE, NOISE[1:]]}, "differ in shape"),
        (ROWS | {"reward": ROWS["reward"][1:]}, r"reward has shape \(89,\)"),
        (ROWS | {"next_observation": ROWS["observation"][1:]}, r"has \(89,\) rows"),
        (ROWS | {"reward": ["1"] * 90}, "must hold numbers"),
        (ROWS | {"rewards": ROWS["reward"]}, "Nearest: reward"),
        ({"observation": ROWS["observation"], "action": ROWS["action"]}, "nothing to hold"),
        (ROWS["observation"], "name each array"),
    ],
)
def test_data_that_cannot_be_judged_is_an_error(data, cause):
    with pytest.raises(UsageError, match=cause):
        audit(data)


@pytest.mark.parametrize("number", range(6))
def test_default_probe_ends_both_ways_within_20_steps(number):
    rows = each(episodes(number, 20), np.array)
    assert (rows["terminated"] & ~rows["truncated"]).any()
    assert (rows["truncated"] & ~rows["terminated"]).any()


def test_probe_options_are_checked_and_it_pickles():
    for bad in ({"number": -1}, {"api": "gym"}, {"observation": "pixels"}, {"action": "box"}):
        with pytest.raises(UsageError):
            probe_env(**bad)
    assert pickle.loads(pickle.dumps(probe_env(2))).reset()[0][0] == 2


def test_pettingzoo_form():
    from pettingzoo.test import parallel_api_test

    parallel_api_test(probe_env(1, api="pettingzoo"), num_cycles=20)
    env, rows = probe_env(api="pettingzoo", observation="dict"), []
    for _ in range(3):
        obs, _ = env.reset()
        while env.agents:
            actions = {agent: env.action_space(agent).sample() for agent in env.agents}
            after, *signals, _ = env.step(actions)
            reward, terminated, truncated = signals
            parts = (obs, actions, reward, after, terminated, truncated)
            rows += [[part[agent] for part in parts] for agent in actions]
            obs = after
    assert audit(dict(zip(NAMES, zip(*rows, strict=True), strict=True)), stream=True).envs == 3
