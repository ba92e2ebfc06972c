"""`rlconform certify`."""

from argparse import Namespace

from ..envs.configured import certify_as_set, is_env_rule, plan_for
from ..errors import UsageError
from ..gate.baseline import Baseline
from ..gate.changes import has_blocking_change
from ..gate.wording import describe_baseline
from ..reports import write_reports
from ..results import report_of
from . import CLEAN, FINDINGS, settings_from


def run(arguments: Namespace) -> int:
    settings = settings_from(arguments)
    if not settings.envs:
        raise UsageError("name an env, such as CartPole-v1 or my_env.py:make")
    if "rule" in settings.typed and not all(map(is_env_rule, settings.rules)):
        raise UsageError("an env's rules are ENV-1 and its family; pytest runs the others")
    for env in settings.envs:
        plan_for(settings, env)  # a bad setting is named before any work is done
    baseline = Baseline.of(settings)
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
    results = [result for certificate in certificates for result in certificate.results]
    if baseline:
        for result in results:
            baseline.mark(result)
    report = report_of(
        results,
        {name: v for certificate in certificates for name, v in certificate.versions.items()},
        complete=len(certificates) == len(settings.envs),
        certificates=[certificate.as_entry() for certificate in certificates],
        fingerprints=[c.fingerprint for c in certificates if c.fingerprint],
    )
    if baseline and certificates:
        problems += baseline.conclude(report, lambda _: False, whole=False)
        print("", *describe_baseline(report), sep="\n")
    problems += write_reports(report, settings.reports)
    if problems:
        raise UsageError("\n".join(problems))
    return CLEAN if all(certificates) and not has_blocking_change(report) else FINDINGS
