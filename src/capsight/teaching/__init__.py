"""Learning from a reader's outlines and decisions."""
