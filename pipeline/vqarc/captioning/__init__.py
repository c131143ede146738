"""Caption sources: pictures in, sentences out."""
