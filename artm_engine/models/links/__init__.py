"""Links, citations and places, which draw documents' topics together."""
