"""Work within a cluster. Dask is imported only if one is asked for."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from artm_engine.schema import validate
from artm_flows.clusters.settings import ClusterSettings


def cluster(
    workers: int | None = None,
    *,
    scheduler: str | None = None,
    cluster_key: str | os.PathLike[str] | None = None,
    n_jobs: int | None = None,
) -> AbstractContextManager[None]:
    """Within, `ARTM` trains and infers on Dask workers. Local ones share `n_jobs` threads between them."""
    values = {"workers": workers, "scheduler": scheduler, "cluster_key": cluster_key}
    return using(validate(ClusterSettings, values), n_jobs)


@contextmanager
def using(
    settings: ClusterSettings, n_jobs: int | None, *, in_flow: bool = False, insists: bool = True
) -> Iterator[None]:
    """A cluster that is in use already goes on being used."""
    from artm_engine.em.remote.crew import current_cluster, distributed_on

    if not settings.wanted or current_cluster():
        yield
        return
    from artm_flows.clusters.connection import connected, plain_client, prefect_client

    connect = prefect_client if in_flow else plain_client
    with connected(settings, n_jobs, insists, connect) as found, distributed_on(found):
        yield
