"""Scanning a recording into a study folder, and reading that folder."""
