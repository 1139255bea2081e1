"""Topic names: automatic, typed, or from a namer of the user."""
