"""Regularizers that draw the topics of neighbours together: linked documents, groups or places."""
