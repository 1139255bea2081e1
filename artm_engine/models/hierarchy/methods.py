class HierarchyMethods:
    """A base class of `ARTM`."""
