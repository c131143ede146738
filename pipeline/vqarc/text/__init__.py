"""Words, and when two answers are the same."""
