"""A fit from its settings to its end: the recipe, the start, the passes, the scores and checkpoints."""
