"""The lesion-map network: running it, and training it."""
