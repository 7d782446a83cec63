"""The exceptions that cut a step of the session off and bring one of the operator's menus."""


class Interruption(Exception):
    """Cuts off the step in hand, and brings the operator's menu."""


class TrackerStopped(Interruption):
    """The link is up, but the tracker is not recording as it should."""


class LinkLost(Interruption):
    pass
