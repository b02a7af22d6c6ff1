"""Several models' results on the same data, side by side."""
