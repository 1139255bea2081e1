"""MLflow: where it stores things, what a run records, and the model as a pyfunc."""
