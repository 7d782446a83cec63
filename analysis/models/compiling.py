"""Compiles a function on its first call, and keeps the result on disk.

numba's cache notices edits to a function's own file only. So no compiled function calls one in another file.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Python's checks for division by zero would keep loops from being vectorised.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"contract"}}


def compiled(function: Function) -> Function:
    try:
        # Where the package's folder is read-only, numba turns to the user's cache folder.
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # Neither can be written.
        return cast(Function, numba.njit(**_OPTIONS)(function))


def inlined(function: Function, *, check_indices: bool = False) -> Function:
    """For a part of a compiled loop: a call would keep the loop from being vectorised."""
    return cast(Function, numba.njit(forceinline=True, boundscheck=check_indices, **_OPTIONS)(function))
