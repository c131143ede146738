"""Searching and questioning many pictures at once."""
