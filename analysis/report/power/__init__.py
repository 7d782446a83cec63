"""How many participants each test needs, worked out from a pilot or an earlier study."""
