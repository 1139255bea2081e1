"""What an `Encoder` does: counting new input over its vocabulary, and being stored."""
