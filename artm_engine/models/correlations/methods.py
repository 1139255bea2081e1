class CorrelationMethods:
    """A base class of `ARTM`."""
