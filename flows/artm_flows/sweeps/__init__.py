"""Sweeps: a search over the settings of a model, on several criteria."""
