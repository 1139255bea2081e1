class GuideMethods:
    """A base class of `ARTM`."""
