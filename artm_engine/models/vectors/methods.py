class VectorMethods:
    """A base class of `ARTM`."""
