"""`torchrl.envs.EnvBase`, stepped as its collectors do. Frames hold "reset", "next" or both."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch

from ..columns import Column
from ..dials import Dial, Group
from ..faults import Fault, fault_for
from ..frozen import Path, View, dotted, first_true, freeze, subscript, thaw
from ..routes import Lane
from ..routes.torchrl_stand_in import TorchRLStandIn
from ..source import expression
from .driver import Driver, Frame
from .torchrl_specs import Layout, as_data, as_tree, data_source, dial_for, judge_layout, parts_of


def _view(data: Any, layout: Layout) -> View:
    """An env may reuse the tensordict itself, with new tensors in it."""
    return View(partial(as_tree, data, layout))


def _within(tree: Any, layout: Layout) -> Any:
    if layout.is_leaf:
        return tree
    return {key: _within(tree[key], part) for key, part in layout.parts.items()}


class TorchRLDriver(Driver):
    api = "a TorchRL env"
    library = "torchrl"
    observation_path = ("data",)
    returns = ("reset", "next")
    imports = ("import torch", "from tensordict import TensorDict, lazy_stack")

    def declare(self) -> None:
        env = self.env
        self.rows = env.batch_size[0] if env.batch_size else 0
        self.resets_rows = self.rows > 1
        # With no flag at the root, groups end one by one, as the rows of a batch do.
        self.carries_on = bool(self.rows) or "done" not in env.done_keys
        self.is_over = "False" if self.carries_on else "next['done'].any()"
        common = {"observation": env.full_observation_spec, "done": env.full_done_spec}
        self.after_reset = Layout(**common, state=env.full_state_spec)
        self.after_step = Layout(**common, reward=env.full_reward_spec, state=env.full_state_spec)
        self.observed = Layout(observation=env.full_observation_spec)
        self.action_keys = env.action_keys
        self.actions = Layout(action=env.full_action_spec)
        self.given = Layout(**common, action=env.full_action_spec, state=env.full_state_spec)
        self.dial = dial_for(self.actions)

    def reset_source(self, arguments: str, seed: object) -> str:
        return f"env.set_seed({seed})\n" * (seed is not None) + "data = reset = env.reset()"

    def reset_rows_source(self, rows: list[int]) -> str:
        return (
            f"mask = torch.zeros_like(data[env.done_keys[0]])\nmask[{rows}] = True\n"
            "data = reset = env.reset(data.clone().set(env.reset_keys[0], mask))"
        )

    def step_source(self, before: str) -> str:
        restart = (
            "\nif env.any_done(data.clone()):\n    data = reset = env.maybe_reset(data.clone())"
        )
        return (
            f"given = data.clone().update(action)\n{before}next = env.step(given)['next']\n"
            f"data = env.step_mdp(given){restart if self.carries_on else ''}"
        )

    def seed_generators_source(self, seed: int) -> str:
        return (
            super().seed_generators_source(seed) if self.generators() else f"env.set_seed({seed})"
        )

    def snapshot_source(self, code: str) -> str:
        return f"{code}.clone().cpu().numpy()"

    def action_source(self, action: Any) -> str:
        return data_source(action, self.actions)

    def reset(self, seed: int | None) -> Frame:
        if seed is not None:
            self.env.set_seed(seed)
        self.data = self.env.reset()
        return self._began({"reset": _view(self.data, self.after_reset)})

    def reset_rows(self, rows: list[int]) -> Frame:
        mask = torch.zeros_like(self.data[self.env.done_keys[0]])
        mask[rows] = True
        self.data = self.env.reset(self.data.clone().set(self.env.reset_keys[0], mask))
        return {"reset": _view(self.data, self.after_reset)}

    def step(self, action: Any) -> Frame:
        # A clone, so that a changed input is told apart from a returned value that changes later.
        given = self.data.clone().update(as_data(action, self.actions))
        before = freeze(as_tree(given, self.given))
        stepped = self.env.step(given)
        after = stepped.get("next")
        if after is given:
            message = "_step returns its input, so the observation and the next one are the same"
            raise Fault("ENV-20", "returns-input", message, check="next is not given")
        kept = as_tree(given.exclude("next"), self.given)
        kept = {key: v for key, v in kept.items() if key in before or key not in self.given.parts}
        self.loan = ("given",), kept, before
        frame = {"next": _view(after, self.after_step)}
        self.data = self.env.step_mdp(stepped).exclude(*self.action_keys)
        if self._count_ends(frame["next"].read()):
            self.over = not self.carries_on
            if self.carries_on:
                self.data = self._reset_ended_rows()
                frame["reset"] = _view(self.data, self.after_reset)
        return frame

    def _reset_ended_rows(self) -> Any:
        try:
            # The library merges a partial reset into its input, which holds returned tensors.
            return self.env.maybe_reset(self.data.clone())
        except Exception as error:
            fault = fault_for(error, "the reset of the rows that had ended")
            raise replace(
                fault, fix="Let _reset take a `_reset` mask that picks only some rows."
            ) from None

    def is_its_own(self, path: Path) -> bool:
        """A partial reset also hands back the rest of its input, which the library may blank."""
        layout = self.after_reset
        for key in path[1:] if path[0] == "reset" else ():
            if key not in layout.parts or not (layout := layout.parts[key]).required:
                return False
        return True

    def _count_ends(self, tree: dict[str, Any]) -> bool:
        if "done" not in tree:
            return (
                sum(self._count_ends(part) for part in tree.values() if isinstance(part, dict)) > 0
            )
        flags = {
            name: tree[name].bool() for name in ("done", "terminated", "truncated") if name in tree
        }
        if not any(flag.any() for flag in flags.values()):
            return False
        names = {"done": "episodes", "terminated": "terminations", "truncated": "truncations"}
        self.ends.update({names[name]: int(flag.sum()) for name, flag in flags.items()})
        return True

    def mask(self) -> Any:
        if not self.dial.maskable:
            return None
        return self._masks(self.dial, self.env.full_action_spec, as_tree(self.data, self.given))

    def _masks(self, dial: Dial, spec: Any, beside: dict[Any, Any]) -> Any:
        """A spec's own mask, or else one that lies beside the action."""
        if isinstance(dial, Group):
            masks = {}
            for key, part in (parts_of(spec) or {}).items():
                inner = beside.get(key) if isinstance(dial.parts[key], Group) else None
                masks[key] = self._masks(dial.parts[key], part, inner or beside)
            return {key: mask for key, mask in masks.items() if mask is not None} or None
        if getattr(spec, "mask", None) is not None:
            return self._mask_in(dial, {"spec_action_mask": spec.mask})
        return self._mask_in(dial, beside)

    def consult(self, policy: Callable[..., Any]) -> Any:
        with torch.no_grad():
            return as_tree(policy(self.data.clone()), self.actions)

    def seed_generators(self, seed: int) -> Frame:
        if not self.generators():
            self.env.set_seed(seed)
        return super().seed_generators(seed)

    def judge(self, frames: Column) -> Iterator[Fault]:
        resets, steps = frames["reset"], frames["next"]
        for fault in judge_layout(resets, self.after_reset):
            # A partial reset hands back the rest of its input.
            if not (fault.kind == "extra-key" and self._is_declared(fault.path[1:])):
                yield fault
        yield from judge_layout(steps, self.after_step)
        yield from _judge_done(steps, self.after_step)

    def _is_declared(self, path: Path) -> bool:
        return self.after_step.has(path) or self.actions.has(path)

    def transition(self, before: Frame, after: Frame) -> dict[str, Any]:
        observed = before.get("reset") or before["next"]
        return {"root": _within(observed, self.observed), "next": after["next"]}

    def tap(self) -> None:
        step = self.env._step

        def tapped(given: Any) -> Any:
            returned = step(given)
            self.raw = freeze(as_tree(returned, self.after_step))
            return returned

        self.env.__dict__.setdefault("_step", tapped)

    def for_playback(self, frame: Frame) -> Frame:
        """What `_step` itself returned, before the library filled in the flags that it left out."""
        return frame | ({"next": thaw(self.raw)} if "next" in frame else {})

    def stand_in(self, lane: Lane) -> Callable[[], Any]:
        roles = ("observation", "action", "reward", "done", "state")
        specs = {role: getattr(self.env, f"full_{role}_spec") for role in roles}
        return partial(TorchRLStandIn, specs, self.env.device, lane)

    def label(self, path: Path) -> str:
        return super().label(path[1:])

    @property
    def nondeterministic(self) -> bool:
        wrapped = getattr(self.env, "_env", None)
        return bool(getattr(getattr(wrapped, "spec", None), "nondeterministic", False))

    @property
    def render_mode(self) -> None:
        return None

    @property
    def render_modes(self) -> Sequence[str]:
        return ()


def _judge_done(column: Column, layout: Layout) -> Iterator[Fault]:
    column = column.where(lambda value: type(value) is dict)
    for key, part in layout.parts.items():
        if not part.is_leaf:
            yield from _judge_done(column[key], part)
    if "done" not in layout.parts or "terminated" not in layout.parts:
        return
    causes = [name for name in ("terminated", "truncated") if name in layout.parts]
    seen: set[Any] = set()
    for at, value in zip(column.at, column.values, strict=True):
        flags = tuple(value.get(name) for name in ("done", *causes))
        if None in flags or flags in seen:
            continue
        seen.add(flags)
        done, *others = (np.asarray(thaw(flag), bool) for flag in flags)
        if (
            all(flag.shape == done.shape for flag in others)
            and (wrong := done != np.logical_or.reduce(others)).any()
        ):
            index, path = first_true(wrong), (*column.path, "done")
            told = " and ".join(f"{n} is {f[index]}" for n, f in zip(causes, others, strict=True))
            message = f"{dotted(path)}{subscript(index)} is {done[index]}, but {told}"
            either = " | ".join(expression((*column.path, name)) for name in causes)
            check = f"({expression(path)} == ({either})).all()"
            yield Fault("ENV-6", "inconsistent", message, at, path, check=check)
            return
