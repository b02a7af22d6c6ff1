"""Speed, memory and accuracy, each beside its target."""
