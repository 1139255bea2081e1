"""Clusters of documents, from which a fit starts."""
