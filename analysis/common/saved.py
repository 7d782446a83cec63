"""Saves the result of slow work under a key, which must change with anything that could change the result.

The files only save time: one that is missing, damaged or cannot be written means that the work is done again.
They are JSON, so that opening someone else's folder cannot run any code.
"""

import contextlib
import functools
import hashlib
import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

_LIBRARIES = ("numpy", "scipy", "pandas", "numba", "mixedlm", "matplotlib")


def key_of(*parts: str) -> str:
    """Give a hash of these texts, of this package's code, and of the libraries that it computes with."""
    return hashlib.sha256(json.dumps([*parts, _code()]).encode()).hexdigest()[:32]


def read_saved(path: Path, key: str) -> Any:
    """Give what was saved under `key`, or None. A file that holds anything else is deleted."""
    with contextlib.suppress(OSError):
        digest, _, text = path.read_bytes().partition(b"\n")
        if digest == _checksum(key, text):
            return json.loads(text)
        path.unlink()
    return None


def write_saved(path: Path, key: str, value: Any) -> None:
    text = json.dumps(value, default=np.generic.item).encode()
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_checksum(key, text) + b"\n" + text)


def _checksum(key: str, text: bytes) -> bytes:
    return hashlib.sha256(key.encode() + text).hexdigest().encode()


@functools.cache
def _code() -> str:
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    return f"{hashlib.sha256(sources).hexdigest()} {[version(name) for name in _LIBRARIES]}"
