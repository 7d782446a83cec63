"""Scores, exports, fits and reports the data of the trust game. It needs no display and no tracker.

The main functions can be imported from here. Each is loaded when it is first used, because pandas and the
like are slow to import and most commands do not need them.
"""

import importlib
from typing import Any

_MODULE_OF = {
    "UserError": "errors",
    "export_study": "export",
    "fit_study": "models.fitting",
    "fit_trials": "models.fitting",
    "load_study": "study",
    "open_session": "session.folder",
    "read_recording": "eyelink.files",
    "write_fits": "models.fitting",
    "write_power": "report.power.build",
    "write_report": "report.build",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'analysis' has no attribute {name!r}")
    return getattr(importlib.import_module(f"analysis.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
