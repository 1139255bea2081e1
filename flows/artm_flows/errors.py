"""The platform's errors, and how any error becomes one line."""

import os
import re
from typing import Any

from artm_engine.errors import ArtmError

_SECRET = r"(?:password|passwd|pwd|secret|token|credentials?|signature|(?:api|access|private|secret)[_-]?key)"
_SECRET_NAME = re.compile(rf"{_SECRET}$", re.IGNORECASE)
_SECRET_VARIABLE = re.compile(r"(PASSWORD|SECRET|TOKEN|KEY|AUTH_STRING)$")
_SECRET_IN_QUERY = re.compile(rf"([?&;](?:[\w.-]{{0,40}}{_SECRET}|sig|key)=)[^&;\s'\")]+", re.IGNORECASE)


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
    return scrubbed(" ".join(text.split()))


def scrubbed(text: str) -> str:
    """Text that is safe to log: it has no address's credentials, and no secret of the environment's."""
    for name, value in os.environ.items():
        # A shorter value is more likely a switch, and masking it would garble the text.
        if len(value) >= 8 and _SECRET_VARIABLE.search(name):
            text = text.replace(value, "***")
    return without_credentials(text)


def without_credentials(text: str) -> str:
    """The text without the user and password of any address, or a secret in its query."""
    # A database's password may hold a slash; digits and a slash are a port and a path.
    text = re.sub(r"(?<=://)([^/\s:\[]*:(?!\d*/)\S{1,500}@|[^/\s]*@)", "", text)
    return _SECRET_IN_QUERY.sub(r"\1***", text)


def without_secrets(value: Any) -> Any:
    """Settings that are safe to record. Those of a plug-in may have a password or a key among them."""
    if isinstance(value, dict):
        return {
            key: "***" if isinstance(each, str) and _SECRET_NAME.search(str(key)) else without_secrets(each)
            for key, each in value.items()
        }
    if isinstance(value, list | tuple):
        return [without_secrets(each) for each in value]
    return without_credentials(value) if isinstance(value, str) else value
