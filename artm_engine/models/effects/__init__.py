"""How the topics' shares of the documents depend on the documents' columns."""
