class SequenceMethods:
    """A base class of `ARTM`."""
