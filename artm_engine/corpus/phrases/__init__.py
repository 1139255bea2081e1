"""Finding phrases and n-grams, and counting them beside or in place of words."""
