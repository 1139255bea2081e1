"""How many topics a collection supports."""
