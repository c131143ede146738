"""Answering questions about a user's own pictures."""
