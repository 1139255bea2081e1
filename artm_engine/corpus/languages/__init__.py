"""Collections in several languages, each a modality with its own rules and frequency limits."""
