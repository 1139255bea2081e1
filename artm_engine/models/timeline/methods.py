class TimeMethods:
    """A base class of `ARTM`."""
