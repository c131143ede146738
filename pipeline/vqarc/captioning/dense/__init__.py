"""The `dense` source: propose, then verify. docs/captions.md describes the steps."""
