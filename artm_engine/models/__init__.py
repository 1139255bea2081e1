"""The estimator and its life from settings to saved folder, with a folder for each thing built on it."""
