"""What Windows needs beyond the other systems. Elsewhere these functions do nothing."""

import contextlib
import ctypes
import sys
from collections.abc import Callable, Iterator

_STANDARD_INPUT = -10
_QUICK_EDIT, _EXTENDED_FLAGS = 0x0040, 0x0080
_CTRL_CLOSE = 2  # Logging off and shutting down have the numbers above this.


@contextlib.contextmanager
def clicks_ignored_by_console() -> Iterator[None]:
    """In the classic console a click starts a selection, and whoever prints next waits until it ends."""
    with contextlib.ExitStack() as undo:
        if sys.platform == "win32":
            kernel32 = ctypes.WinDLL("kernel32")
            kernel32.GetStdHandle.restype = ctypes.c_void_p
            console, mode = ctypes.c_void_p(kernel32.GetStdHandle(_STANDARD_INPUT)), ctypes.c_uint32()
            if kernel32.GetConsoleMode(console, ctypes.byref(mode)):
                kernel32.SetConsoleMode(console, (mode.value | _EXTENDED_FLAGS) & ~_QUICK_EDIT)
                undo.callback(kernel32.SetConsoleMode, console, mode.value | _EXTENDED_FLAGS)
        yield


@contextlib.contextmanager
def when_console_closes(act: Callable[[], None]) -> Iterator[None]:
    """`act` runs on a thread of its own. Windows ends the program when it returns, or after five seconds."""
    with contextlib.ExitStack() as undo:
        if sys.platform == "win32":

            def handle(event: int) -> bool:
                if event >= _CTRL_CLOSE:
                    act()
                return event >= _CTRL_CLOSE

            handler = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint32)(handle)
            set_handler = ctypes.WinDLL("kernel32").SetConsoleCtrlHandler
            set_handler(handler, True)
            undo.callback(set_handler, handler, False)
        yield


@contextlib.contextmanager
def allowed_to_take_focus() -> Iterator[None]:
    """Windows lets a program take the focus only while it shares its input with the one that has it."""
    with contextlib.ExitStack() as undo:
        if sys.platform == "win32":
            user32 = ctypes.WinDLL("user32")
            user32.GetForegroundWindow.restype = ctypes.c_void_p
            theirs = user32.GetWindowThreadProcessId(ctypes.c_void_p(user32.GetForegroundWindow()), None)
            ours = ctypes.WinDLL("kernel32").GetCurrentThreadId()
            if user32.AttachThreadInput(ours, theirs, True):
                undo.callback(user32.AttachThreadInput, ours, theirs, False)
        yield
