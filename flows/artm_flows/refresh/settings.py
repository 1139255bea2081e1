"""The options of updates and quality gates."""

from artm_engine.schema import Settings


class RefreshSettings(Settings):
    """How a model takes in new documents, and when a version becomes the champion."""
