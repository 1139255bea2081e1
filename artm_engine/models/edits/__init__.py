"""Merging, splitting and hiding topics, and banning words."""
