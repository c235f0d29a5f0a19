"""Private: renderings of a record."""
