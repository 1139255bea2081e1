"""What a model remembers of its documents, and how its vocabulary grows with new ones."""
