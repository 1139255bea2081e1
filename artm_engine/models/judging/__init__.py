"""Judging trained models: against each other, across seeds, against known concepts, and by people."""
