"""From files to documents, and from their text to tokens."""
