"""The one place that imports pylink, and the handle on an open link."""

import contextlib
import io
from collections.abc import Iterator
from typing import Any

from analysis.errors import UserError
from experiment.interruptions import LinkLost, TrackerStopped
from experiment.rig.eyelink.hooks import Hooks
from experiment.rig.signals import holding_ctrl_c

_LIVE = 1  # isConnected: 0 is closed, and -1 is dummy mode.


def load_pylink() -> Any:
    try:
        with contextlib.redirect_stdout(io.StringIO()):  # It announces its version.
            import pylink
    except ModuleNotFoundError as error:
        raise UserError(
            f"SR Research's pylink cannot be loaded ({error}). In trustgaze's folder, run `launch check` once; "
            'or, in a Python environment of your own: pip install ".[eyelink]"'
        ) from None
    except (ImportError, OSError) as error:
        raise UserError(
            f"SR Research's pylink cannot be loaded ({error}). On Windows it needs Microsoft's "
            "Visual C++ 2008 Redistributable (x64). Install that, or else reinstall sr-research-pylink."
        ) from None
    if not hasattr(pylink, "EyeLink"):
        raise UserError(
            "The pylink that is installed is not SR Research's, but another package of that name. "
            "Uninstall it (pylink or pylink-square), and then reinstall sr-research-pylink."
        )
    return pylink


class Link:
    """An open link to the Host PC.

    Any call on a closed pylink object sends packets, so the object is dropped when the link closes.
    """

    def __init__(self, address: str) -> None:
        self.pylink = load_pylink()
        self._address = address
        try:
            with holding_ctrl_c():
                self._tracker = self.pylink.EyeLink(address)
        except RuntimeError as error:
            raise self._unreachable(str(error).strip()) from None
        if self._tracker.isConnected() != _LIVE:
            raise self._unreachable("it gave no live connection")
        self.hooks = Hooks(self.pylink)

    @property
    def is_open(self) -> bool:
        if self._tracker is not None and self._tracker.isConnected() != _LIVE:
            self._tracker = None
        return self._tracker is not None

    @contextlib.contextmanager
    def tracker(self) -> Iterator[Any]:
        """The live pylink object, for a few calls in a row."""
        if not self.is_open:
            raise LinkLost(
                f"The tracker at {self._address} no longer answers. Check its cable and its Host PC."
            )
        try:
            with holding_ctrl_c():
                yield self._tracker
        except RuntimeError as error:
            if self.is_open:
                raise TrackerStopped(
                    f"The Host PC refused a request ({str(error).strip()}). Look at its screen."
                ) from None
            raise LinkLost(f"The tracker at {self._address} failed: {str(error).strip()}.") from None

    def close(self) -> None:
        with contextlib.suppress(LinkLost, TrackerStopped), self.tracker() as tracker:
            self._tracker = None
            tracker.close()

    def _unreachable(self, cause: str) -> LinkLost:
        return LinkLost(
            f"No tracker answers at {self._address} ({cause}). Check that the Host PC is on and shows the EyeLink "
            "screen, that the network cable is in, and that this computer's port has an address on the same "
            "network (usually 100.1.1.2, mask 255.255.255.0)."
        )
