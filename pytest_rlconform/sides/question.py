"""What `compare` and `bisect` ask of each side: a backend or an env, and the settings for it."""

from dataclasses import dataclass

from ..catalogue import rules_named
from ..errors import UsageError
from ..options import FOR_AN_ENV
from ..registry import expand
from ..settings import Settings
from .side import Run, Side


@dataclass
class Question:
    arguments: list[str]
    env: str | None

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
                    *(f"backend={name}" for names in settings.backends for name in expand(names)),
                ],
                None,
            )
        from ..envs.configured import plan_for

        plan = plan_for(settings, env)
        arguments += [f"backend={name}" for name in plan.backends]
        arguments += [f"arg={name}={value!r}" for name, value in plan.arguments.items()]
        arguments += [
            f"waive={name}={reason}" for name, reason in settings.pairs("waive", env).items()
        ]
        arguments += [f"ignore={key}" for key in plan.ignore]
        arguments += [
            f"{key}={given}"
            for key, given in (("policy", plan.policy), ("actions", plan.actions))
            if given
        ]
        for key, (kind, _, _) in FOR_AN_ENV.items():
            if kind in ("flag", "number", "count") and (value := settings.get(key, env)):
                arguments.append(key if kind == "flag" else f"{key}={value}")
        return Question(arguments, env)

    def put_to(self, side: Side) -> Run:
        return Run(side, self.arguments, self.env)
