"""The parts of the step that trains a model."""
