"""The options that name and edit topics."""

from artm_engine.schema import Settings


class EditSettings(Settings):
    """How topics are named, and what is changed in them after training."""
