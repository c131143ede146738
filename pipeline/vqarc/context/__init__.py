"""From a question to the sentences that a reader sees, and on to tensors."""
