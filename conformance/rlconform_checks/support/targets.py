"""Judge what an estimator returned against the steps that it was given."""

from collections.abc import Container
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

import numpy as np

from pytest_rlconform.core.compare import assert_same_layout, show
from pytest_rlconform.core.outcomes import Violation, require
from pytest_rlconform.core.roles.estimator import EstimatorPlan, Goal, Habit, goal_reward
from pytest_rlconform.core.rows import Array, Rows, join

from . import formulas
from .steps import last_of_episode, step_name

_COMPUTED = ("reward", "discount", "target", "advantage")


def differing(key: str, got: Array, expected: Array) -> Array:
    """By row. What a library computes may be off by what float32 loses."""
    same = np.isclose(got, expected, 1e-4, 1e-3) if key in _COMPUTED else got == expected
    return np.asarray(~same.reshape(len(same), -1).all(axis=1))


def _positions(values: Array, among: Array) -> Array:
    """Where each value is among the others, or -1."""

    def names(array: Array) -> list[bytes]:
        return [row.tobytes() for row in array.astype(np.float64).reshape(len(array), -1)]

    known = {name: position for position, name in enumerate(names(among))}
    return np.array([known.get(name, -1) for name in names(values)])


@dataclass
class Targets:
    steps: Rows
    returned: Rows
    plan: EstimatorPlan
    traits: Container[Enum]

    @cached_property
    def rows(self) -> Rows:
        require(self.returned.size, "lost:row", "the estimator returned no rows")
        return self.returned.flat()

    @cached_property
    def positions(self) -> Array:
        """Of each row's first step, among the flat steps."""
        key = join("observation", self.plan.probe.form.anchor)
        if key not in self.rows:
            message = f"the targets have shape {self.returned.shape}, not {self.steps.shape}"
            require(self.returned.shape == self.steps.shape, "wrong-shape", message)
            return np.arange(self.steps.size)
        positions = _positions(self.rows[key], self.steps.flat()[key])
        message = f"a row starts from {show(self.rows[key][positions.argmin()])}, as no step does"
        require(positions.min() >= 0, "invented:row", message)
        return positions

    def compare(self, expected: Rows, where: Array | bool = True, fault: str = "wrong") -> None:
        """`expected` has a row for each of ours. Blames the earliest step, whatever the order."""
        got = self.rows.select(*expected.columns)
        assert_same_layout(got.columns, expected.columns, "the targets", dtypes=False)
        for key, column in expected.columns.items():
            wrong = np.flatnonzero(differing(key, got[key], column) & where)
            if wrong.size:
                row = wrong[self.positions[wrong].argmin()]
                raise Violation(
                    f"{fault}:{key.partition('.')[0]}",
                    f"the row from {step_name(self.steps, self.positions[row])} has {key} "
                    f"{show(got[key][row])}, expected {show(column[row])}",
                )

    def judge_presence(self, due: Array, allowed: Array | None = None) -> None:
        """`due` and `allowed` mark flat steps."""
        counts = np.bincount(self.positions, minlength=self.steps.size)
        for signature, words, wrong in [
            ("lost:row", "has no row", due & (counts == 0)),
            (
                "stale:row",
                "was overwritten, yet has a row",
                allowed is not None and counts * ~allowed,
            ),
            ("doubled:row", "has several rows", Habit.SAMPLED not in self.traits and counts > 1),
        ]:
            if np.any(wrong):
                raise Violation(
                    signature, f"{step_name(self.steps, int(np.argmax(wrong)))} {words}"
                )

    def judge_windows(self) -> None:
        expected = formulas.windows(self.steps, self.plan, self.traits).at(self.positions)
        self.compare(self.steps.flat().at(self.positions).select("observation", "action"))
        self.compare(expected.select("reward"))
        self.compare(expected.select("terminated"), self.rows["terminated"] == 0, "unset")
        self.compare(expected.select("terminated"))
        goes_on = ~expected["terminated"]
        observed = Habit.NO_TERMINAL_OBSERVATION not in self.traits or goes_on
        self.compare(expected.select("next_observation"), observed)
        if "discount" in self.rows:
            self.compare(expected.select("discount"), goes_on)

    def judge_advantages(self) -> None:
        flat, positions = self.steps.flat(), self.positions
        kept = self.rows.select("observation", "action", "value", "log_ratio")
        self.compare(flat.at(positions).select(*kept.columns))
        valid = np.ones(flat.size, bool)
        valid[positions] = self.rows.columns.get("valid", True)
        require(valid[:: self.steps.shape[1]].all(), "lost:row", "a lane's first step is masked")
        cuts = (last_of_episode(self.steps) == np.arange(flat.size)) | ~np.roll(valid, -1)
        expected = formulas.advantages(self.steps, self.plan, self.traits, cuts).at(positions)
        require("target" in self.rows, "missing-key", "the estimator returned no target")
        for key in (key for key in expected.columns if key in self.rows):
            wrong = np.flatnonzero(differing(key, self.rows[key], expected[key]) & valid[positions])
            if wrong.size:
                # An error spreads backwards, so the latest wrong step is where it began.
                row = wrong[positions[wrong].argmax()]
                at = positions[row]
                places = {"termination": flat["terminated"], "truncation": flat["truncated"]}
                place = next((p for p, marks in (places | {"cut": cuts}).items() if marks[at]), "")
                raise Violation(
                    f"wrong:{key}" + f"-at-{place}" * bool(place),
                    f"at {step_name(self.steps, at)}, {f'a {place}' if place else 'mid-episode'}, "
                    f"the {key} is {self.rows[key][row]:.6g}, expected {expected[key][row]:.6g}",
                )

    def judge_goals(self) -> None:
        rows, positions = self.rows, self.positions
        stored, last = self.steps.flat().at(positions), last_of_episode(self.steps)[positions]
        self.compare(stored.select("observation.achieved_goal", "action"))
        self.compare(Rows({"terminated": formulas.terminal(stored, self.traits)}, rows.shape))
        self.compare(
            stored.select("next_observation.observation", "next_observation.achieved_goal"),
            Habit.DROPS_FINAL not in self.traits or positions != last,
        )
        goal = rows["observation.desired_goal"]
        self.compare(Rows({"next_observation.desired_goal": goal}, rows.shape), fault="torn")
        relabelled = differing("goal", goal, stored["observation.desired_goal"])
        require(relabelled.any(), "unchanged:goal", f"none of {rows.size} rows has a new goal")
        self._judge_sources(goal, relabelled)
        tag = stored["next_info.tag"] if Habit.READS_INFO in self.traits else 0
        reward = goal_reward(rows["next_observation.achieved_goal"], goal, tag)
        self.compare(Rows({"reward": np.where(relabelled, reward, stored["reward"])}, rows.shape))

    def _judge_sources(self, goal: Array, relabelled: Array) -> None:
        flat, lasts, own = self.steps.flat(), last_of_episode(self.steps), self.positions
        source = _positions(goal, flat["next_observation.achieved_goal"])
        if Habit.DROPS_FINAL in self.traits:  # the last step's own observation stands in
            before = _positions(goal, flat["observation.achieved_goal"])
            source = np.where((before >= 0) & (lasts[before] == before), before, source)
        faults = {
            "invented": source < 0,
            "foreign": Goal.ANYWHERE not in self.traits and lasts[source] != lasts[own],
            "past": Goal.FUTURE in self.traits and source < own,
            "early": Goal.FINAL in self.traits and source != lasts[own],
        }
        for fault, marks in faults.items():
            for row in np.flatnonzero(marks & relabelled):
                origin = "no step" if source[row] < 0 else step_name(self.steps, source[row])
                message = f"the row from {step_name(self.steps, own[row])} has the goal of {origin}"
                raise Violation(f"{fault}:goal", message)
