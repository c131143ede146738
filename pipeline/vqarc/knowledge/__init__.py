"""Fact retrieval by top-3 QQ-mapping."""
