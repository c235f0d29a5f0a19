"""Private: the command line, a thin surface over the public API."""
