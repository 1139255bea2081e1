"""Every error that the library raises on purpose. Each message is one line that names the cause."""


class ArtmError(Exception):
    """Something that the user can put right; the command line prints it without a traceback."""


class InputError(ArtmError, ValueError):
    """The documents cannot be read or used."""


class NoDocumentsError(InputError):
    """The input is there and is empty, as on a day without news."""


class SettingsError(ArtmError, ValueError):
    """A setting is unknown, out of range, or does not fit the data."""


class StorageError(ArtmError):
    """A saved model, corpus or checkpoint cannot be read or written."""


class ClusterError(ArtmError):
    """A cluster cannot be reached, or has lost its scheduler or all its workers."""
