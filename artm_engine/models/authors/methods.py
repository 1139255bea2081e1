class AuthorMethods:
    """A base class of `ARTM`."""
