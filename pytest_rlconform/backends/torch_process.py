"""What torch needs of a process that forks. Nothing here imports it."""

import os
import sys


def ask_about_cuda_without_starting_it() -> None:
    """Torch's documented switch. Starting CUDA would spoil it for forks."""
    os.environ.setdefault("PYTORCH_NVML_BASED_CUDA_CHECK", "1")


def has_started_cuda() -> bool:
    return "torch" in sys.modules and sys.modules["torch"].cuda.is_initialized()


def survived_fork() -> bool:
    """Not if CUDA was started before it, as a host's conftest or tests may do on import."""
    torch = sys.modules.get("torch")
    return not (torch and torch.cuda._is_in_bad_fork() and torch.cuda.device_count())


def use_one_thread() -> None:
    """A pool does not survive a fork, and would cost a new runner after each check that uses it."""
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
    if torchrl := sys.modules.get("torchrl"):
        vars(torchrl)["_THREAD_POOL_INIT"] = 1  # to which closing a parallel env goes back
