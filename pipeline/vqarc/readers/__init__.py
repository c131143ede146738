"""Readers join a model to text: examples in, a loss or ranked answers out."""
