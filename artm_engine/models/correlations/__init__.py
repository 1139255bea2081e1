"""Correlated topics: which topics occur in the same documents."""
