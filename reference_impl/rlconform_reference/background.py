"""Collection in a thread."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor

from .collector import Collector


class BackgroundCollector:
    """Keeps a collector filling its buffer between `start` and `stop`."""

    def __init__(self, collector: Collector) -> None:
        if collector.buffer is None:
            raise ValueError("background collection needs a collector that owns a buffer")
        self.collector = collector
        self.stopping = threading.Event()
        self.running: Future[None] | None = None

    def start(self) -> None:
        if self.running:
            raise RuntimeError("the collector is running already")
        self.stopping.clear()
        self.thread = ThreadPoolExecutor(1)
        self.running = self.thread.submit(self.work)

    def work(self) -> None:
        while not self.stopping.is_set():
            self.collector.collect()

    def stop(self) -> None:
        """Return once the batch in hand is written, or raise what ended the collection."""
        self.stopping.set()
        if running := self.running:
            self.running = None
            self.thread.shutdown()
            running.result()
