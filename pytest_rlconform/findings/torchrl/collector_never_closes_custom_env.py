"""A collector's `shutdown` never closes an `EnvBase` subclass of your own: it skips an env whose
`is_closed` is set, and that is set from the start.
"""

import sys

from torchrl.collectors import Collector
from torchrl.envs import PendulumEnv

closes = []


class Closing(PendulumEnv):
    def close(self, **options):
        closes.append(self)
        super().close(**options)


collector = Collector(Closing(), frames_per_batch=2)
next(iter(collector))
collector.shutdown()
print(f"close was called {len(closes)} times, expected 1")

if not closes:
    print("DEFECT: the env is left open")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = """
# `shutdown` is documented to close the environment by default, and it does for wrapped envs.
# """
# workaround = "Set `self.is_closed = False` at the end of the env's `__init__`."
# [checks]
# "left:env" = ["LIFE-3 *-plain/collector"]
