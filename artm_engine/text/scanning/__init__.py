"""The kernels that find words, sentences and markup in raw text."""
