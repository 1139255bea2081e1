"""Sparse word vectors, whose coordinates are topics."""
