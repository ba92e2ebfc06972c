"""The algorithms' own collection loops in the collector role. Each batch is one call to `learn`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.noise import NormalActionNoise
from stable_baselines3.common.vec_env import VecMonitor

from ...core.outcomes import Unsupported
from ...core.probe import Probe
from ...core.roles.collector import GAMMA, TRACE, CollectorPlan, EpisodeStatistic, Option
from ...core.rows import Array, Rows, flatten
from ..gym_probe import GymProbe
from . import algorithm
from .policy import policy_class


@dataclass(frozen=True)
class Setup:
    discrete: Any  # the algorithm for discrete actions
    continuous: Any
    vector_env: Callable[..., Any]
    monitors_batch: bool = False  # one VecMonitor in the place of a Monitor on each env
    normalised: bool = False


def _monitored(probe: Probe) -> Any:
    return Monitor(GymProbe(probe))


class _OnStep(BaseCallback):
    def __init__(self, notice: Callable[[dict[str, Any]], bool]) -> None:
        super().__init__()
        self.notice = notice

    def _on_step(self) -> bool:
        return self.notice(self.locals)


class _Learner:
    overshoot = 0

    def __init__(self, setup: Setup, plan: CollectorPlan) -> None:
        if plan.rank not in (None, 2):
            raise Unsupported("SB3's buffers store by time and sub-env")
        self.plan, self.probe = plan, plan.policy.probe
        self.batch_size, self.stepped = plan.steps * len(plan.probes), 0
        make = GymProbe if setup.monitors_batch else _monitored
        env = setup.vector_env([partial(make, probe) for probe in plan.probes])
        self.env = VecMonitor(env) if setup.monitors_batch else env
        if setup.normalised or Option.CLIPS in plan.options:
            anchor = {"norm_obs_keys": [self.probe.form.anchor]} if self.probe.form.anchor else {}
            clip = 10 if Option.CLIPS in plan.options else np.inf
            self.env = algorithm.halving(self.env, clip, **anchor)
        cls = setup.continuous if self.probe.action.kind == "box" else setup.discrete
        self.model = algorithm.build(
            cls,
            policy_class(cls, plan.policy),
            self.env,
            seed=plan.seed if Option.SEEDED in plan.options else None,
            **self._options(cls),
        )
        self.model.set_logger(Logger(None, []))
        self.model.policy.register_buffer("weights", torch.zeros(()))
        self.model.policy.normaliser = self.model.get_vec_normalize_env()

    def _options(self, cls: Any) -> dict[str, Any]:
        raise NotImplementedError

    def _notice(self, step: dict[str, Any]) -> bool:
        self.stepped += 1
        return Option.INTERRUPTED not in self.plan.options or self.stepped != 2

    def _learn(self, steps: int, *, reset: bool = False) -> None:
        self.model.learn(steps, _OnStep(self._notice), None, reset_num_timesteps=reset)

    def env_action(self, stored: Array) -> Array:
        rescaled = self.plan.policy.normalised
        return np.asarray(self.model.policy.unscale_action(stored)) if rescaled else stored

    def set_weights(self, weights: int) -> None:
        self.model.set_parameters({"policy": {"weights": torch.tensor(weights)}}, exact_match=False)

    def reset(self) -> None:
        self._learn(0, reset=True)

    def reset_envs(self) -> None:
        self.model.set_env(self.env, force_reset=True)

    def episodes(self) -> list[EpisodeStatistic]:
        return [EpisodeStatistic(int(e["l"]), float(e["r"])) for e in self.model.ep_info_buffer]

    def close(self) -> None:
        self.env.close()


class OffPolicyAdapter(_Learner):
    def _options(self, cls: Any) -> dict[str, Any]:
        plan, shape = self.plan, self.probe.action.shape
        warm_up = self.batch_size * (Option.WARM_UP in plan.options)
        options: dict[str, Any] = {
            "buffer_size": plan.capacity,
            "gradient_steps": 0,
            "learning_starts": plan.capacity if plan.random else warm_up,
            "train_freq": (plan.steps, "episode" if Option.EPISODES in plan.options else "step"),
        }
        if self.probe.action.kind != "box":
            options |= {"exploration_initial_eps": 0, "exploration_final_eps": 0}
        if Option.NOISE in plan.options:
            options["action_noise"] = NormalActionNoise(np.full(shape, 0.25), np.zeros(shape))
        return options

    def collect(self) -> None:
        self._learn(1)

    def stored(self) -> Rows:
        buffer = self.model.replay_buffer
        done, limited = buffer.dones > 0, buffer.timeouts > 0
        native = {
            **flatten(buffer.observations, "observation"),
            **flatten(buffer.next_observations, "next_observation"),
            "action": buffer.actions.reshape(*done.shape, *self.probe.action.shape),
            "reward": buffer.rewards,
            "terminated": done & ~limited,
            "truncated": limited,
        }
        rows = Rows(native, done.shape).at(slice(buffer.size())).flat()
        if self.probe.action.kind == "box" and not self.plan.policy.normalised:
            rows |= {"action": self.model.policy.unscale_action(rows["action"])}
        return rows


class OnPolicyAdapter(_Learner):
    """A rollout buffer lacks a step's outcome, so that comes from what a callback is shown."""

    def __init__(self, setup: Setup, plan: CollectorPlan) -> None:
        super().__init__(setup, plan)
        self.model.train = lambda: None

    def _options(self, cls: Any) -> dict[str, Any]:
        options = {"n_steps": self.plan.steps, "gamma": GAMMA, "gae_lambda": TRACE}
        squashed = {"use_sde": True, "policy_options": {"squash_output": True}}
        return options | (squashed if self.plan.policy.normalised else {})

    def _notice(self, step: dict[str, Any]) -> bool:
        latest = Rows(flatten(step["new_obs"], "next_observation"), step["dones"].shape).each()
        for row, reward, done, info in zip(
            latest, step["rewards"], step["dones"], step["infos"], strict=True
        ):
            row |= flatten(info["terminal_observation"], "next_observation") if done else {}
            limited = info["TimeLimit.truncated"]
            row |= {"reward": reward, "terminated": done and not limited, "truncated": limited}
        self.outcomes.append(Rows.of(latest))
        return super()._notice(step)

    def collect(self) -> Rows:
        self.outcomes: list[Rows] = []
        self._learn(1)
        buffer = self.model.rollout_buffer
        native = flatten(buffer.observations, "observation") | {
            "action": buffer.actions.reshape(*buffer.rewards.shape, *self.probe.action.shape),
            "advantage": buffer.advantages,
            "target": buffer.returns,
        }
        # A rollout that a callback stopped lacks its last step.
        stored = Rows(native, buffer.rewards.shape).at(slice(buffer.size()))
        return (Rows.stack(self.outcomes[: buffer.size()]) | stored).flat()
