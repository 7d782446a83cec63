"""Holds Ctrl-C back until the next frame, so that it cannot land in the middle of a write."""

import contextlib
import os
import signal
import threading
from collections.abc import Iterator

from experiment.rig import windows

_FROZEN_AFTER_S = 10
_asked = threading.Event()
_console_is_closing = threading.Event()


@contextlib.contextmanager
def deferring_interrupts() -> Iterator[None]:
    """Within the block, Ctrl-C or a closed terminal stops the session at the next frame.

    A second Ctrl-C acts at once.
    """
    numbers = [
        getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
    ]
    earlier = [signal.signal(number, _on_signal) for number in numbers]
    is_over = threading.Event()

    def wait_for_saving() -> None:
        _console_is_closing.set()
        _asked.set()
        is_over.wait()

    # This comes after the signals, since Windows calls the newest handler first.
    with windows.when_console_closes(wait_for_saving):
        try:
            yield
        finally:
            is_over.set()
            _asked.clear()
            for number, handler in zip(numbers, earlier, strict=True):
                signal.signal(number, handler)


@contextlib.contextmanager
def holding_ctrl_c() -> Iterator[None]:
    """Hold Ctrl-C back until the block ends, because pylink dies if a KeyboardInterrupt is raised in one of
    its hooks.
    """
    earlier = signal.signal(signal.SIGINT, _on_held_ctrl_c)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, earlier)
    if earlier is signal.default_int_handler:  # No frame loop is there to raise it later.
        raise_if_interrupted()


def is_interrupted() -> bool:
    return _asked.is_set()


def is_out_of_time() -> bool:
    """Whether the console was closed on Windows, which leaves about five seconds."""
    return _console_is_closing.is_set()


def raise_if_interrupted() -> None:
    if _asked.is_set():
        _asked.clear()
        raise KeyboardInterrupt


def _on_signal(number: int, _frame: object) -> None:
    if number == signal.SIGINT:
        raise_if_interrupted()
    else:
        _exit_if_frozen()  # With the terminal gone, there will be no second Ctrl-C.
    _asked.set()


def _on_held_ctrl_c(_number: int, _frame: object) -> None:
    if _asked.is_set():
        _exit_if_frozen()
    _asked.set()


def _exit_if_frozen() -> None:
    """End the program if it does not react in time, since a frozen one would keep the session locked."""
    watchdog = threading.Timer(_FROZEN_AFTER_S, lambda: os._exit(1) if is_interrupted() else None)
    watchdog.daemon = True
    watchdog.start()
