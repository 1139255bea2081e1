"""Guided topics: what the user wants some topics to be about."""
