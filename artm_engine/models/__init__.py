"""The estimator and its life from settings to saved folder, with a folder for each thing built on it."""

from pathlib import Path

# The modules of `judging/` are public under their short names too, such as `artm_engine.models.matching`.
__path__.append(str(Path(__file__).with_name("judging")))
