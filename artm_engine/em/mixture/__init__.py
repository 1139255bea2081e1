"""The mixture model, in which a document has one topic."""
