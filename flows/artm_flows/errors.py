"""The platform's errors, and how any error becomes one line."""

import re

from artm_engine.errors import ArtmError


class TrackingError(ArtmError):
    """Prefect or MLflow cannot be reached, or refuses a request."""


class ServerError(ArtmError):
    """A local server cannot be started."""


def one_line(error: BaseException) -> str:
    """What went wrong, without line breaks or the password of any address in it."""
    if isinstance(error, OSError) and error.strerror:
        text = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    else:
        text = str(error) or type(error).__name__
    return without_credentials(" ".join(text.split()))


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)
