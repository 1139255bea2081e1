"""Word order: bigram and sentence models, and cutting texts into segments."""
