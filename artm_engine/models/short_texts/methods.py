class ShortTextMethods:
    """A base class of `ARTM`."""
