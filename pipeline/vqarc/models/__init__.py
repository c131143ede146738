"""The networks. They know tensors and nothing else."""
