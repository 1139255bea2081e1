"""The steps of `build`: counting an input's terms, then choosing the vocabulary among them."""
