"""Private: the HTTP API and the live page."""
