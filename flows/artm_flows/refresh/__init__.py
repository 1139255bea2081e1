"""Keeping a model fresh: updates, quality gates, the champion and drift reports."""
