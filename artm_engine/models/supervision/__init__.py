"""Labels, targets and suggested tags: what a model predicts from θ."""
