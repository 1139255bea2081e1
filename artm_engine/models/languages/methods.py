class LanguageMethods:
    """A base class of `ARTM`."""
