"""All that differs between the supported releases of EnvPool."""

import envpool
import numpy

VERSIONS = {module.__name__: str(module.__version__) for module in (envpool, numpy)}
