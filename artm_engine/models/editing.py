"""The methods by which a fitted `ARTM` is named and edited."""


class Editing:
    """A base class of `ARTM`."""
