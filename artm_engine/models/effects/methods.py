class EffectMethods:
    """A base class of `ARTM`."""
