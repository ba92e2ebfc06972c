"""The entry point. Every pytest run loads it, so it imports only pytest until it is wanted.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import sys
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING, Any

import pytest

from .options import OPTIONS, add_options

if TYPE_CHECKING:
    from .core.maker import Maker
    from .core.roles import (
        AsyncEnv,
        Buffer,
        Collector,
        Container,
        Estimator,
        NativePool,
        VectorEnv,
        Wrapper,
    )
    from .selection import Selection

_MAKERS = {
    "rl_make_vector_env",
    "rl_make_async_env",
    "rl_make_collector",
    "rl_make_buffer",
    "rl_make_container",
    "rl_make_wrapper",
    "rl_make_estimator",
    "rl_make_native_pool",
}
_MARKERS = (
    "rlconform: a test that runs on each variant of the chosen backends",
    "rl_processes: its variant starts worker processes",
    "rl_needs(*traits, without=()): run only on variants with these traits",
)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("rlconform", "RL conformance (the suite runs with -p rlconform)")
    add_options(group.addoption, "--rl-", OPTIONS)


def pytest_configure(config: pytest.Config) -> None:
    for marker in _MARKERS:
        config.addinivalue_line("markers", marker)
    with_suite = "rlconform" in [name.strip() for name in config.option.plugins]
    asked = any(
        value is not None for name, value in vars(config.option).items() if name[:3] == "rl_"
    )
    if (with_suite or asked) and not config.option.help:
        _start(config, with_suite=with_suite)


@pytest.hookimpl(tryfirst=True)
def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if fixtures := [name for name in metafunc.fixturenames if name in _MAKERS]:
        _start(metafunc.config, with_suite=False).parametrize(metafunc, fixtures)


@pytest.hookimpl(wrapper=True)
def pytest_pycollect_makeitem(
    collector: pytest.Collector, name: str, obj: object
) -> Generator[None, Any, Any]:
    collected = yield
    if hasattr(type(obj), "rl_added"):
        _start(collector.config, with_suite=False)
        from .suite import AddedChecks

        return AddedChecks.from_parent(collector, name=name, added=obj)
    if isinstance(collected, list) and collector.config.pluginmanager.has_plugin("rlconform-scope"):
        from .selection import fitting

        return fitting(collected)
    return collected


def _start(config: pytest.Config, *, with_suite: bool) -> Selection:
    # Pytest would rewrite the asserts of our modules and of Hypothesis, since both are plugins.
    # That gains nothing, and takes a second wherever the result cannot be cached.
    hook: object = config.pluginmanager.rewrite_hook
    rewriters = [finder for finder in sys.meta_path if finder is hook]
    sys.meta_path[:] = [finder for finder in sys.meta_path if finder not in rewriters]
    try:
        import hypothesis.stateful  # noqa: F401

        from .engine import start

        return start(config, with_suite=with_suite)
    finally:
        sys.meta_path[:0] = rewriters


def _maker(request: pytest.FixtureRequest) -> Iterator[Any]:
    from .selection import maker_for

    maker = maker_for(request)
    yield maker
    maker.close()


@pytest.fixture
def rl_make_vector_env(request: pytest.FixtureRequest) -> Iterator[Maker[VectorEnv]]:
    """Builds each vector env variant, from a list of probes."""
    yield from _maker(request)


@pytest.fixture
def rl_make_async_env(request: pytest.FixtureRequest) -> Iterator[Maker[AsyncEnv]]:
    """Builds each async env variant, from a list of probes."""
    yield from _maker(request)


@pytest.fixture
def rl_make_collector(request: pytest.FixtureRequest) -> Iterator[Maker[Collector]]:
    """Builds each collector variant, from a CollectorPlan."""
    yield from _maker(request)


@pytest.fixture
def rl_make_buffer(request: pytest.FixtureRequest) -> Iterator[Maker[Buffer]]:
    """Builds each buffer variant, from a BufferPlan."""
    yield from _maker(request)


@pytest.fixture
def rl_make_container(request: pytest.FixtureRequest) -> Iterator[Maker[Container]]:
    """Builds each container variant."""
    yield from _maker(request)


@pytest.fixture
def rl_make_wrapper(request: pytest.FixtureRequest) -> Iterator[Maker[Wrapper]]:
    """Builds each wrapper variant."""
    yield from _maker(request)


@pytest.fixture
def rl_make_estimator(request: pytest.FixtureRequest) -> Iterator[Maker[Estimator]]:
    """Builds each estimator variant."""
    yield from _maker(request)


@pytest.fixture
def rl_make_native_pool(request: pytest.FixtureRequest) -> Iterator[Maker[NativePool]]:
    """Builds each native pool variant."""
    yield from _maker(request)


@pytest.fixture
def rl_vector_env(rl_make_vector_env: Maker[VectorEnv]) -> VectorEnv:
    """Each vector env variant, over default probes."""
    from .core.probe import Probe

    return rl_make_vector_env(Probe().times(rl_make_vector_env.size))


@pytest.fixture
def rl_async_env(rl_make_async_env: Maker[AsyncEnv]) -> AsyncEnv:
    """Each async env variant, over default probes."""
    from .core.probe import Probe

    return rl_make_async_env(Probe().times(rl_make_async_env.size))


@pytest.fixture
def rl_collector(rl_make_collector: Maker[Collector]) -> Collector:
    """Each collector variant, over default probes and the suite's policy."""
    from .api import CollectorPlan, Policy, Probe

    return rl_make_collector(CollectorPlan(Probe().times(rl_make_collector.size), Policy(Probe())))


@pytest.fixture
def rl_buffer(rl_make_buffer: Maker[Buffer]) -> Buffer:
    """Each buffer variant, empty."""
    from .core.roles import BufferPlan

    return rl_make_buffer(BufferPlan())


@pytest.fixture
def rl_container(rl_make_container: Maker[Container]) -> Container:
    """Each container variant."""
    return rl_make_container()
