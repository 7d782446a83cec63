"""Holds Ctrl-C back until the next frame, so that it cannot land in the middle of a write."""

import contextlib
import os
import signal
import threading
from collections.abc import Iterator

_FROZEN_AFTER_S = 10
_asked = threading.Event()


@contextlib.contextmanager
def deferring_interrupts() -> Iterator[None]:
    """Closing the terminal counts as Ctrl-C. A second Ctrl-C acts at once."""
    numbers = [
        getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
    ]
    earlier = [signal.signal(number, _on_signal) for number in numbers]
    try:
        yield
    finally:
        _asked.clear()
        for number, handler in zip(numbers, earlier, strict=True):
            signal.signal(number, handler)


def is_interrupted() -> bool:
    return _asked.is_set()


def raise_if_interrupted() -> None:
    if _asked.is_set():
        _asked.clear()
        raise KeyboardInterrupt


def _on_signal(number: int, _frame: object) -> None:
    if number == signal.SIGINT:
        raise_if_interrupted()
    else:
        # With the terminal gone there is no second Ctrl-C, and a frozen program would keep the session locked.
        watchdog = threading.Timer(_FROZEN_AFTER_S, lambda: os._exit(1) if is_interrupted() else None)
        watchdog.daemon = True
        watchdog.start()
    _asked.set()
