"""`run` with a pylink that cannot be used. These modules stand in for it, so nothing is dialled."""

import os

import pytest

from tests.support import trustgaze

UNREACHABLE = "class EyeLink:\n    def __init__(self, address):\n        raise RuntimeError('timed out')"
DUMMY = "class EyeLink:\n    def __init__(self, address): pass\n    def isConnected(self): return -1"


@pytest.mark.parametrize(
    ("module", "message"),
    [
        ("raise ModuleNotFoundError('No module named pylink')", "run `launch check` once"),
        ("raise ImportError('DLL load failed')", "Visual C++ 2008"),
        ("JLink = object", "not SR Research's"),
        (UNREACHABLE, "No tracker answers at 127.0.0.1 (timed out). Check that the Host PC is on"),
        (DUMMY, "no live connection"),
    ],
    ids=["absent", "no runtime", "another package", "no tracker", "dummy mode"],
)
def test_run_says_why_before_any_window_or_folder(tmp_path, module, message):
    (tmp_path / "pylink.py").write_text(module, encoding="utf-8")
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "TMPDIR": str(tmp_path)}
    said = trustgaze("run", "--tracker-address", "127.0.0.1", "--out", "study", status=1, env=environment)
    assert message in said and "display" not in said and not (tmp_path / "study").exists()
