"""All that differs between the supported releases of cpprb."""

from importlib.metadata import version

VERSIONS = {name: version(name) for name in ("cpprb", "numpy")}
