"""Certify an env as the command line and pyproject.toml say."""

import shlex
import sys
from difflib import get_close_matches
from importlib.util import find_spec
from typing import TYPE_CHECKING

from ..errors import UsageError
from ..options import FOR_AN_ENV
from ..settings import Settings
from .plan import Plan, Waiver
from .routes import MODULES, ROUTES

if TYPE_CHECKING:
    from .certificate import Certificate


def is_env_rule(name: str) -> bool:
    return name.upper().partition("-")[0] == "ENV"


def _backends(settings: Settings, env: str) -> list[str]:
    names = [name.lower() for name in settings.names("backend", env)]
    if "installed" in names:
        names += [name for name in ROUTES if find_spec(MODULES.get(name, name))]
    # Others are the suite's, if they are in the file or the suite's rules were asked for too.
    for_suite = "backend" not in settings.typed or not all(map(is_env_rule, settings.rules))
    return [n for n in names if n != "installed" and (n in ROUTES or not for_suite)]


def plan_for(settings: Settings, env: str) -> Plan:
    # Settings such as `gentle` protect hardware, so a misspelt table must not pass unseen.
    listed = settings.table.get("env", [])
    strays = settings.own.keys() - {
        *settings.envs,
        *([listed] if isinstance(listed, str) else listed),
    }
    if env not in settings.own and (near := get_close_matches(env, strays, 1, 0.9)):
        raise UsageError(
            f'pyproject.toml has settings for "{near[0]}", but none for "{env}". '
            f"If these are two envs, give each a table, even an empty one."
        )
    waivers = []
    for name, reason in settings.pairs("waive", env).items():
        rule, _, signature = name.partition("/")
        if not isinstance(reason, str):
            raise UsageError(f"the waiver of {name} needs a reason in words, not {reason!r}")
        waivers.append(Waiver(rule, reason, signature))
    policy, actions = settings.get("policy", env), settings.get("actions", env)
    if policy and ".py:" in policy:
        policy = str(settings.path("policy", policy))
    return Plan(
        arguments=settings.pairs("arg", env),
        steps=settings.get("steps", env),
        max_seconds=settings.get("max-seconds", env),
        deep=bool(settings.get("deep", env)),
        single_instance=bool(settings.get("single-instance", env)),
        gentle=bool(settings.get("gentle", env)),
        tolerance=settings.get("tolerance", env) or 0.0,
        ignore=settings.names("ignore", env),
        not_masks=settings.names("not-a-mask", env),
        policy=policy,
        actions=settings.path("actions", actions) if actions else None,
        backends=_backends(settings, env),
        rules=list(filter(is_env_rule, settings.names("rule", env))),
        waivers=waivers,
        strict=settings.strict,
        hang_seconds=settings.get("hang-seconds", env),
        start_method=settings.start_method,
        fingerprint=settings.observes,
    )


def _rerun(settings: Settings, env: str, rule: str) -> str:
    words = [
        "rlconform",
        "certify",
        settings.as_typed[env] if "env" in settings.typed else env,
        f"--rule={rule}",
    ]
    for key, value in settings.typed.items():
        if key in (*FOR_AN_ENV, "backend", "hang-seconds", "start-method"):
            values = value if isinstance(value, list) else [value]
            words += [f"--{key}" if item is True else f"--{key}={item}" for item in values]
    return shlex.join(words)


def certify_as_set(settings: Settings, env: str, *, echo: bool = False) -> "Certificate":
    # Not at the top: a run of the backends' rules has no use for the engine.
    from .certify import run
    from .target import Target

    plan = plan_for(settings, env)
    certificate = run(
        Target(settings.as_typed[env], settings.folder_of("env"), plan.arguments, title=env),
        plan,
        echo=echo,
    )
    for result in certificate.results:
        result.rerun = _rerun(settings, env, result.rule)
    folder = settings.path("replays", settings.get("replays") or ".rlconform")
    try:
        certificate.save_scripts(folder)
    except OSError as error:
        print(
            f"The replay scripts cannot be saved in {folder}: {error.strerror}. "
            "A JSON report holds them too.",
            file=sys.stderr,
        )
    return certificate
