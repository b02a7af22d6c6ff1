"""Finding what would make a dataset's figures too good: copies, leaks and shortcuts."""
