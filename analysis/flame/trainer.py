"""One process for TensorFlow, whose import would otherwise stall every thread for seconds."""

import os
import threading
from concurrent.futures import BrokenExecutor, Executor
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any

from loky import ProcessPoolExecutor

IDLE_SECONDS = 1800

_lock = threading.Lock()


def _quiet() -> None:
    """Drop TensorFlow's start-up chatter. Its errors come back as exceptions."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


@cache
def _pool() -> Executor:
    return ProcessPoolExecutor(1, timeout=IDLE_SECONDS, initializer=_quiet)


def _descend(*arguments: Any) -> list:
    from regimescope.analysis.flame.backprop import descend

    return descend(*arguments)


def _load() -> None:
    import_module("regimescope.analysis.flame.backprop")


def start_trainer() -> None:
    """Have TensorFlow load while other work goes on. Training needs no call of this."""
    with _lock, suppress(BrokenExecutor):
        _pool().submit(_load)


def descend_elsewhere(*arguments: Any) -> list:
    """`backprop.descend` in that process. If the process has died, the next call starts another."""
    try:
        with _lock:
            future = _pool().submit(_descend, *arguments)
        return future.result()
    except BrokenExecutor:
        _pool.cache_clear()
        raise
