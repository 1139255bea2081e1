"""Numbers that the functions share with the command line, which must show them without importing NumPy."""

MAX_SEEDS = 100
CONCEPT_THRESHOLD = 0.3
