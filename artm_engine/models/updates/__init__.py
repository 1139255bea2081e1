"""Teaching a model new documents, and carrying its topics through a refit."""
