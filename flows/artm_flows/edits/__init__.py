"""Edits of a model, in a run or afterwards."""
