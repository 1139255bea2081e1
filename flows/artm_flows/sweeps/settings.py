"""The options of a sweep."""

from artm_engine.schema import Settings


class SweepSettings(Settings):
    """What is searched, for what, and for how long."""
