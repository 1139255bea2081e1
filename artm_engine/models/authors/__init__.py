"""The author-topic model: each author or tag has topics, and a document mixes its authors'."""
