"""Analyses that end in the user's files: judged topics, segments, and the number of topics."""
