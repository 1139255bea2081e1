"""Levels of topics, each tied to the one above it."""
