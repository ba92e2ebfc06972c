"""A small RL pipeline in NumPy that keeps every rule of the suite."""

from .async_env import AsyncEnv, InFlightError
from .background import BackgroundCollector
from .buffer import RingBuffer
from .collector import AsyncCollector, Collector
from .lazy_stack import LazyStack
from .vector_env import VectorEnv
from .workers import PipeWorker, SharedMemoryWorker, Worker

__all__ = [
    "AsyncCollector",
    "AsyncEnv",
    "BackgroundCollector",
    "Collector",
    "InFlightError",
    "LazyStack",
    "PipeWorker",
    "RingBuffer",
    "SharedMemoryWorker",
    "VectorEnv",
    "Worker",
]
