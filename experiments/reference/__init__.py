"""The manual's reference pages, made from the command line, the settings' schema and the docstrings."""
