"""Dataset loaders, and the ingest step that writes them as tables."""
