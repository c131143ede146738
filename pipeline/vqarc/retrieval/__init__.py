"""Finding the facts that a question needs."""
