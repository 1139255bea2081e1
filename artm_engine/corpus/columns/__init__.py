"""Modalities that are counted from the documents' table. The kind `x` is defined in the module `x`."""
