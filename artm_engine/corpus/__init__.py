"""From counted terms to a vocabulary and batches, and the corpus that holds them."""
