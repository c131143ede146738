"""Training readers, and the model folders that hold them."""
