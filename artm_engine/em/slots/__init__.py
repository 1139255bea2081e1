"""The collapsed E-step for many topics, in which a document counts only its largest ones."""
