class LinkMethods:
    """A base class of `ARTM`."""
