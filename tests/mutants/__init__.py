"""One-method subclasses of the reference, each of which must fail one rule in a known way."""

from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from rlconform_reference.backend import assemble


@dataclass
class Mutant:
    name: str
    rule: str
    signature: str
    target: str  # the module:object that names its backend


MUTANTS = []


@dataclass
class _AllRulesBut:
    rule: str

    def __contains__(self, rule):
        return rule != self.rule


def backend_with(subclass, variants="*"):
    """The reference with `subclass` in the place of its base."""
    backend = assemble(subclass.__name__, {subclass.__base__: subclass})
    return replace(backend, variants=[v for v in backend.variants if fnmatchcase(v.name, variants)])


def mutant(rule, signature, variants):
    """Exempt from every other rule, so that one run can hold all mutants."""

    def register(subclass):
        subclass.backend = replace(backend_with(subclass, variants), exempt=_AllRulesBut(rule))
        target = f"{subclass.__module__}:{subclass.__name__}.backend"
        MUTANTS.append(Mutant(subclass.__name__, rule, signature, target))
        return subclass

    return register
