"""Uses the last report's tests and figures again, if everything that they were made from is the same."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from analysis.common.saved import key_of, read_saved, write_saved
from analysis.report.verdicts import records

SAVED_NAME = ".trustgaze-report-saved"

Source: TypeAlias = pd.DataFrame | str


def reused(path: Path, sources: Sequence[Source], make: Callable[[], Any]) -> Any:
    """Give the result of `make`, which must fit in JSON and depend on nothing but `sources`."""
    key = key_of(*map(_fingerprint, sources))
    if (value := read_saved(path, key)) is None:
        write_saved(path, key, value := make())
    return value


def reused_table(path: Path, sources: Sequence[Source], make: Callable[[], pd.DataFrame]) -> pd.DataFrame:
    def as_json() -> dict[str, Any]:
        table = make()
        return {"rows": records(table), "types": {name: str(kind) for name, kind in table.dtypes.items()}}

    saved = reused(path, sources, as_json)
    return pd.DataFrame(saved["rows"], columns=list(saved["types"])).astype(saved["types"])


def _fingerprint(source: Source) -> str:
    if isinstance(source, str):
        return source
    rows = pd.util.hash_pandas_object(source).to_numpy().tobytes() if source.size else b""
    return f"{list(source.columns)} {hashlib.sha256(rows).hexdigest()}"
