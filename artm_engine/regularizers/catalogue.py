"""Regularizers from their descriptions in experiment files and saved models."""

from artm_engine.regularizers.base import Regularizer

build = Regularizer.build
