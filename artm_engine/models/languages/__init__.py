"""Topics that span languages, through parallel texts or a dictionary."""
