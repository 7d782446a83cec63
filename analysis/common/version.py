"""The installed version of trustgaze."""

from importlib.metadata import version


def trustgaze_version() -> str:
    return version("trustgaze")
