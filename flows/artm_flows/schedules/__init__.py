"""Runs, sweeps and updates on a schedule: the deployed flows, their deployments, and the worker."""
