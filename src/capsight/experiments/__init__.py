"""The paper's tables, with their variants and baselines."""
