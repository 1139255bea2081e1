"""Titles, queries and messages, which are too short for the usual fit."""
