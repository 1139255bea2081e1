"""The arithmetic of translation probabilities, over the listed pairs of words alone."""
