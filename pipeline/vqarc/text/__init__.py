"""Words: splitting, comparing, selecting and numbering them."""
