"""TorchRL and tensordict."""

import os

# Torch's documented switch for asking about CUDA without starting it, which would spoil forks.
os.environ.setdefault("PYTORCH_NVML_BASED_CUDA_CHECK", "1")
