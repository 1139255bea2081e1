class SupervisionMethods:
    """A base class of `ARTM`."""
