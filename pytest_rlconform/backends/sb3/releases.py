"""All that differs between the supported releases of Stable-Baselines3."""

import gymnasium
import numpy
import stable_baselines3
import torch

VERSIONS = {
    module.__name__.replace("_", "-"): str(module.__version__)
    for module in (stable_baselines3, gymnasium, numpy, torch)
}
