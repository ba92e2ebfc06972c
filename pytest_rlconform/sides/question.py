"""What `compare` and `bisect` ask of each side: a backend or an env, and the settings for it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..catalogue import rules_named
from ..envs.configured import plan_for
from ..errors import UsageError
from ..options import FOR_AN_ENV
from ..registry import LIBRARIES, expand
from ..settings import Settings
from .side import Run, Side

_BENEATH = ["gymnasium", "numpy", "tensordict", "torch"]  # a checkout may be of one of these


@dataclass
class Question:
    arguments: list[str]
    env: str | None
    root: Path  # which an env's file is named from

    @staticmethod
    def of(settings: Settings, *, observe: bool) -> "Question":
        """Bad names are refused here, so that they are not taken for a side that is broken."""
        envs = settings.envs if "env" in settings.typed or "backend" not in settings.typed else []
        if envs[1:] or not (envs or settings.backends):
            raise UsageError("name a backend, as in --backend torchrl, or one env with --env")
        env = envs[0] if envs else ""
        rules = settings.names("rule", env)
        if "rule" not in settings.typed:
            rules = [name for name in rules if name.upper().startswith("ENV") == bool(env)]
        for rule in rules_named(rules):
            if (rule.family == "ENV") != bool(env):
                raise UsageError(f"{rule.id} is not a rule for {'an env' if env else 'a backend'}")
        arguments = [f"rule={name}" for name in rules] + ["observe"] * observe
        arguments += [
            f"{key}={value}"
            for key in ("start-method", "hang-seconds")
            if (value := settings.get(key, env))
        ]
        if not env:
            return Question(
                [
                    *arguments,
                    *["thorough"] * settings.thorough,
                    *(f"backend={name}" for names in settings.backends for name in expand(names)),
                ],
                None,
                settings.root,
            )
        plan = plan_for(settings, env)
        arguments += [f"backend={name}" for name in plan.backends]
        arguments += [f"arg={name}={value!r}" for name, value in plan.arguments.items()]
        arguments += [
            f"waive={name}={reason}" for name, reason in settings.pairs("waive", env).items()
        ]
        arguments += [f"ignore={key}" for key in plan.ignore]
        arguments += [f"not-a-mask={name}" for name in plan.not_masks]
        arguments += [
            f"{key}={given}"
            for key, given in (("policy", plan.policy), ("actions", plan.actions))
            if given
        ]
        for key, (kind, _, _) in FOR_AN_ENV.items():
            if kind in ("flag", "number", "count") and (value := settings.get(key, env)):
                arguments.append(key if kind == "flag" else f"{key}={value}")
        return Question(
            arguments,
            env,
            settings.folder_of("env") if env == settings.as_typed[env] else settings.root,
        )

    def require_in_both(self, *sides: Side) -> None:
        """Or a checkout that lacks the env would quietly be given the working folder's."""
        place = (self.env or "").rpartition(":")[0]
        top = place.partition(".")[0]
        names = (
            [place] if place.endswith(".py") else [top, f"{top}.py", f"src/{top}", f"src/{top}.py"]
        )
        has = {
            side.label: any((folder / name).exists() for folder in side.checkouts for name in names)
            for side in sides
            if side.checkouts and place
        }
        if any(has.values()) and not all(has.values()):
            raise UsageError(
                f"{min(has, key=has.__getitem__)} has no {place}, but the other side has"
            )

    def _require_the_library(self, side: Side) -> None:
        """Or the installed release would quietly be compared with itself."""
        names = [a.removeprefix("backend=") for a in self.arguments if a.startswith("backend=")]
        if self.env or not side.checkouts or not set(names) <= LIBRARIES.keys():
            return
        packages = [LIBRARIES[name] for name in names]
        if not any(
            (f / p / "__init__.py").exists() for f in side.sources for p in packages + _BENEATH
        ):
            places = " or ".join(map(str, side.sources))
            raise UsageError(f"there is no package {' or '.join(packages)} in {places}")

    def put_to(self, side: Side) -> Run:
        self._require_the_library(side)
        return Run(side, self.arguments, self.env, self.root)

    def answers_of(self, old: Side, new: Side) -> tuple[dict[str, Any], dict[str, Any]]:
        """The two reports, from runs side by side."""
        with self.put_to(old) as first:
            if "single-instance" in self.arguments:
                first.report()  # there may be only one at a time
            with self.put_to(new) as second:
                return first.report(), second.report()
