"""The search index and the explorer among the results, and their server."""
