"""The reading page and its server."""
