"""Stops pylink from dialling, in the test process and in every Python that it starts."""

import importlib.machinery
import sys


class Dialled(BaseException):
    """Not an Exception, so that nothing in the product can catch it."""


def _guard(pylink):
    real_init = pylink.EyeLink.__init__

    def init(self, trackeraddress="its default address", *others):
        if trackeraddress is not None:
            raise Dialled(f"A test tried to dial a tracker at {trackeraddress}")
        real_init(self, None, *others)

    pylink.EyeLink.__init__ = init


class _GuardOnImport:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name != "pylink" or not (spec := importlib.machinery.PathFinder.find_spec(name, path)):
            return None
        load = spec.loader.exec_module

        def load_and_guard(module):
            load(module)
            if hasattr(module, "EyeLink"):
                _guard(module)

        spec.loader.exec_module = load_and_guard
        return spec


assert "pylink" not in sys.modules
sys.meta_path.insert(0, _GuardOnImport)
