"""The options of a cluster."""

import re
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from artm_engine.schema import Settings

MOST_WORKERS = 4096


def _address(text: str) -> str:
    found = re.fullmatch(r"(?:(tls|tcp)://)?([\w.-]+|\[[0-9a-f:]+\]):(\d{1,5})/?", text.strip().lower())
    if not found or int(found[3]) > 65535:
        raise ValueError("give the scheduler's address as tls://host:port")
    return f"{found[1] or 'tls'}://{found[2]}:{found[3]}"


class ClusterSettings(Settings):
    """Where the work is done. With none of these, it is done in this process."""

    workers: Annotated[int, Field(ge=1, le=MOST_WORKERS)] | None = None
    """Start a Dask cluster of this many processes on this machine; with a scheduler, wait for this many."""
    scheduler: Annotated[str, AfterValidator(_address)] | None = None
    """The address of a running Dask cluster to use, such as tls://host:8786."""
    cluster_key: Path | None = None
    """The PEM file with that cluster's certificate and key; by default those of Dask's configuration."""

    @model_validator(mode="after")
    def _key_is_used(self) -> Self:
        if self.cluster_key and (self.scheduler or "").startswith("tcp:"):
            raise ValueError("cluster_key needs a tls:// scheduler; a tcp:// one is not encrypted")
        return self

    @property
    def wanted(self) -> bool:
        return bool(self.workers or self.scheduler)
