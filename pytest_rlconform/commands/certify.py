"""`rlconform certify`."""

from argparse import Namespace

from ..envs.configured import certify_as_set, is_env_rule, plan_for
from ..errors import UsageError
from ..results import report_of, write_reports
from . import CLEAN, FINDINGS, settings_from


def run(arguments: Namespace) -> int:
    settings = settings_from(arguments)
    if not settings.envs:
        raise UsageError("name an env, such as CartPole-v1 or my_env.py:make")
    if "rule" in settings.typed and not all(map(is_env_rule, settings.rules)):
        raise UsageError("an env's rules are ENV-1 and its family; pytest runs the others")
    for env in settings.envs:
        plan_for(settings, env)  # a bad setting is named before any work is done
    certificates, problems = [], []
    for env in settings.envs:
        try:
            certificates.append(certify_as_set(settings, env, echo=arguments.show_output))
        except UsageError as error:
            problems.append(str(error))
            continue
        print(certificates[-1], end="\n\n" if env != settings.envs[-1] else "\n", flush=True)
        if not certificates[-1].checked_anything:
            problems.append(f"nothing was checked of {env}: each check was unsupported or blocked")
    if certificates:
        results = [result for certificate in certificates for result in certificate.results]
        versions = {
            name: v for certificate in certificates for name, v in certificate.versions.items()
        }
        entries = [certificate.as_entry() for certificate in certificates]
        report = report_of(results, versions, entries, complete=len(entries) == len(settings.envs))
        problems += write_reports(report, settings.reports)
    if problems:
        raise UsageError("\n".join(problems))
    return CLEAN if all(certificates) else FINDINGS
