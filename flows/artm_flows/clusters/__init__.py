"""Dask: starting or joining a cluster, and keeping the library's objects on its workers."""
